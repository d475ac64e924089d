#include "timeline/timeline.hpp"

#include <execinfo.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

namespace clcoll::detail::timeline {
namespace {

struct Unsettled {
    std::shared_ptr<Span> span;
    Settle settle;
};

struct Recordings {
    /// Taken inside an engine's lock, never around one.
    std::mutex mutex;
    std::vector<Recording*> running;
    std::deque<Unsettled> unsettled;
    /// A loop's spans share one stack.
    std::map<Stack, std::shared_ptr<const Stack>> stacks;
    std::uint64_t last_id = 0;

    void settle(bool may_wait) {
        while (!unsettled.empty() && unsettled.front().settle(*unsettled.front().span, may_wait)) unsettled.pop_front();
    }
};

Recordings& recordings() {
    static Recordings& instance = *new Recordings; // A static's destructor may still launch.
    return instance;
}

thread_local const Caller* thread_caller = nullptr;

Stack own_stack() {
    constexpr int deepest = 128;
    Stack frames(deepest);
    frames.resize(static_cast<std::size_t>(backtrace(frames.data(), deepest)));
    return frames;
}

int thread_row() {
    static std::atomic<int> next{0};
    thread_local const int row = next++;
    return row;
}

} // namespace

constinit std::atomic<int> running_recordings{0};

std::int64_t now() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

std::shared_ptr<const Device> new_device(std::string name) {
    static std::atomic<std::int64_t> last{0};
    return std::make_shared<const Device>(Device{++last, std::move(name)});
}

std::shared_ptr<const Kernel> new_kernel(std::string name, std::string source) {
    static std::atomic<std::int64_t> last{0};
    return std::make_shared<const Kernel>(Kernel{++last, std::move(name), std::move(source)});
}

std::string_view name_of(Kind kind) {
    constexpr std::array<std::string_view, 9> names{"launch", "copy",       "fill", "upload", "download",
                                                    "build",  "cache load", "wait", "report"};
    return names[static_cast<std::size_t>(kind)];
}

std::uint64_t add(Span span, Settle settle) {
    if (thread_caller != nullptr && thread_caller->is_muted) return 0;
    Recordings& all = recordings();
    const std::lock_guard lock(all.mutex);
    const auto shared = std::make_shared<Span>(std::move(span));
    for (Recording* recording : all.running) {
        if (std::ssize(recording->kept_.spans) < recording->limit_) {
            recording->kept_.spans.push_back(shared);
        } else {
            ++recording->kept_.dropped;
        }
    }
    if (shared.use_count() == 1) return 0;

    const Stack stack = thread_caller != nullptr && thread_caller->stack ? *thread_caller->stack : own_stack();
    std::shared_ptr<const Stack>& known = all.stacks[stack];
    if (!known) known = std::make_shared<const Stack>(stack);
    shared->stack = known;
    std::erase(shared->after, 0);
    if (settle) all.unsettled.push_back({shared, std::move(settle)});
    all.settle(false); // This span too: Oclgrind has run its command, and must not be asked at exit.
    return shared->id = ++all.last_id;
}

HostSpan::HostSpan(Span given) : span(std::move(given)) {
    span.row = thread_row();
    span.start = now();
}

HostSpan::~HostSpan() {
    span.end = now();
    if (is_on()) add(std::move(span));
}

Caller Caller::current() {
    Caller caller = thread_caller != nullptr ? *thread_caller : Caller{};
    if (!caller.stack && is_on()) caller.stack = std::make_shared<const Stack>(own_stack());
    return caller;
}

OnBehalfOf::OnBehalfOf(Caller caller) : caller_(std::move(caller)), previous_(std::exchange(thread_caller, &caller_)) {}

OnBehalfOf::~OnBehalfOf() { thread_caller = previous_; }

Recording::Recording(std::int64_t limit) : limit_(limit) {
    const std::lock_guard lock(recordings().mutex);
    kept_.start = now();
    recordings().running.push_back(this);
    ++running_recordings;
}

Recording::~Recording() {
    stop();
    const std::lock_guard lock(recordings().mutex);
    kept_.spans.clear();
    // What no one will look at must not keep a driver's event alive.
    std::erase_if(recordings().unsettled, [](const Unsettled& one) { return one.span.use_count() == 1; });
}

void Recording::stop() {
    Recordings& all = recordings();
    const std::lock_guard lock(all.mutex);
    if (std::erase(all.running, this) > 0) --running_recordings;
    if (all.running.empty()) all.stacks.clear();
    all.settle(false);
}

Snapshot Recording::snapshot() const {
    const std::lock_guard lock(recordings().mutex);
    recordings().settle(true);
    return kept_;
}

} // namespace clcoll::detail::timeline
