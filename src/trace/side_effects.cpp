#include "trace/side_effects.hpp"

#include "trace/watched_memory.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace clcoll::detail {
namespace tracing {
namespace {

/// A function whose captures lie beside another thread's work costs no more forks than this.
constexpr int most_false_alarms = 4;
/// A lock that another thread held at the fork is never released in the copy.
constexpr unsigned longest_rehearsal_seconds = 1;

/// What a later call may spend on comparing the elements of vectors, on average.
constexpr std::int64_t vector_bytes_per_call = 64 << 10;

thread_local unsigned excused_changes = 0;
bool is_forked_copy = false;

/// The copy must leave no output and no core file, and must end.
void isolate_copy() {
    is_forked_copy = true;
    closefrom(0);
    sigset_t fatal;
    sigemptyset(&fatal);
    for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGALRM}) {
        std::signal(number, [](int /*number*/) { _exit(0); });
        sigaddset(&fatal, number);
    }
    sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
}

bool changes(WatchedMemory memory, Body call) {
    memory.remember();
    alarm(longest_rehearsal_seconds);
    try {
        call(nullptr, nullptr);
    } catch (...) { // NOLINT(bugprone-empty-catch): what it changed before it threw still counts
    }
    alarm(0);
    return memory.has_changed();
}

/// A counter changes at every call, but a flag only if it has its old value back.
bool changes_with_no_other_thread(const WatchedMemory& memory, Body call) {
    void* const shared = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return false;
    // Not the exit status, which a program that reaps all its children would take.
    volatile bool& verdict = *static_cast<bool*>(shared);
    const pid_t copy = fork();
    if (copy == 0) {
        isolate_copy();
        verdict = changes(memory, call);
        if (!verdict) memory.restore();
        if (!verdict) verdict = changes(memory, call);
        _exit(0);
    }
    while (copy > 0 && waitpid(copy, nullptr, 0) < 0 && errno == EINTR) continue;
    const bool has_changed = verdict;
    munmap(shared, 1);
    return has_changed;
}

bool is_turn_of_vectors(LambdaSite& site) {
    const std::int64_t bytes = site.vector_bytes.load(std::memory_order_relaxed);
    return bytes >= 0 && site.calls_with_vectors++ % (1 + bytes / vector_bytes_per_call) == 0;
}

} // namespace

bool changes_captures(std::span<const std::byte> closure, Body call, const Scrutiny& scrutiny, const void* frame) {
    if (scrutiny.site == nullptr || is_forked_copy ||
        scrutiny.site->false_alarms.load(std::memory_order_relaxed) >= most_false_alarms) {
        call(nullptr, nullptr);
        return false;
    }
    WatchedMemory memory(closure, frame, scrutiny.is_first);
    if (scrutiny.is_first || is_turn_of_vectors(*scrutiny.site)) {
        if (const std::int64_t bytes = memory.watch_vectors(closure); bytes > 0) scrutiny.site->vector_bytes = bytes;
    }
    const unsigned excused_before = excused_changes;
    memory.remember();
    call(nullptr, nullptr);
    if (excused_changes != excused_before || !memory.has_changed()) return false;
    if (changes_with_no_other_thread(memory, call)) return true;
    ++scrutiny.site->false_alarms;
    return false;
}

bool is_rehearsing() { return is_forked_copy; }

} // namespace tracing

void excuse_side_effect() { ++tracing::excused_changes; }

} // namespace clcoll::detail
