#include "runtime/process/shutdown.hpp"

#include "runtime/devices/quirks.hpp"
#include "runtime/engine.hpp"
#include "runtime/process/fork.hpp"
#include "runtime/process/lasting_statics.hpp"
#include "timeline/trace_file.hpp"

#include <clcoll/errors.hpp>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <set>
#include <vector>

namespace clcoll::detail::runtime {
namespace {

struct Registry {
    std::mutex mutex;
    std::vector<std::weak_ptr<Engine>> engines;
    /// Kept for ever, since their destructors would call the driver.
    std::set<std::shared_ptr<Engine>> abandoned;
};

Registry& registry() {
    static Registry& instance = *new Registry; // Needed after statics are destroyed.
    return instance;
}

void drain(const std::shared_ptr<Engine>& engine) {
    if (!breaks_after_main(engine->info())) return engine->finish();
    engine->abandon();
    const std::lock_guard lock(registry().mutex);
    registry().abandoned.insert(engine);
}

std::vector<std::weak_ptr<Engine>> all_engines() {
    const std::lock_guard lock(registry().mutex);
    return registry().engines;
}

constinit std::atomic<bool> is_exiting{false};

void drain_all() {
    if (is_forked_child()) return;
    is_exiting = true;
    // These waits are not the program's, and would have each call write the trace again.
    const timeline::OnBehalfOf muted({.is_muted = true});
    for (const std::weak_ptr<Engine>& entry : all_engines()) {
        try {
            if (const std::shared_ptr<Engine> engine = entry.lock()) drain(engine);
        } catch (const Error&) {
            continue; // No one is left to tell.
        }
    }
    timeline::write_trace();
}

// `atexit` alone is too late: the driver's compiler makes statics while it runs, and those are destroyed first.
// The exiting thread's thread-locals go before any static.
struct DrainWithThread {
    ~DrainWithThread() { drain_all(); }
};

[[maybe_unused]] const bool main_thread_drains = [] {
    thread_local const DrainWithThread guard;
    return true;
}();

struct AwaitBuildsWithThread {
    ~AwaitBuildsWithThread() {
        if (is_forked_child()) return;
        for (const std::weak_ptr<Engine>& entry : all_engines()) {
            if (const std::shared_ptr<Engine> engine = entry.lock()) engine->wait_for_builds();
        }
    }
};

constinit std::atomic<bool> are_drivers_exiting{false};

/// Registered after the first driver's own handlers, and so run before them.
void before_drivers_exit() {
    are_drivers_exiting = true;
    drain_all(); // For an exit from another thread.
}

} // namespace

void refuse_too_late(const DeviceInfo& device) {
    if (!are_drivers_exiting || !needs_statics_to_build(device) || have_drivers_lasting_statics()) return;
    throw UsageError(
        "the driver has shut down, so a global's destructor can neither make a context nor build a kernel; "
        "do this before main returns, or link clcoll to a program that does not link LLVM");
}

bool has_exit_begun() { return is_exiting; }

void await_builds_when_thread_ends() { thread_local const AwaitBuildsWithThread guard; }

void drain_at_exit(const std::shared_ptr<Engine>& engine) {
    [[maybe_unused]] static const int registered = std::atexit(before_drivers_exit);
    const std::lock_guard lock(registry().mutex);
    std::erase_if(registry().engines, [](const std::weak_ptr<Engine>& entry) { return entry.expired(); });
    registry().engines.push_back(engine);
}

} // namespace clcoll::detail::runtime
