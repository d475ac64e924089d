// Whether the host waits for a flag, or enqueues every method that the flag might choose. Waiting ends once it has cost
// what building the other methods would, so a short job builds only what runs, and a long one soon stops waiting.

#include "runtime/engine_parts.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace clcoll::detail::runtime {

bool Engine::is_written_soon(const Buffer& buffer, std::uint64_t ticket) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::microseconds time_of_enqueuing(60);
    const std::chrono::nanoseconds patience = parts_->patience;
    if (patience > time_of_enqueuing) wait_for_builds();
    const Clock::time_point start = Clock::now();
    while (!is_written(buffer, ticket)) {
        const std::chrono::nanoseconds waited = Clock::now() - start;
        if (waited <= time_of_enqueuing) continue;
        parts_->patience = patience - waited;
        if (waited > patience) return false;
        // A CPU device needs this core.
        if (!device_.is_gpu()) std::this_thread::sleep_for(time_of_enqueuing);
    }
    return true;
}

} // namespace clcoll::detail::runtime
