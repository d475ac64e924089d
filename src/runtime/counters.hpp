#pragma once

#include <atomic>
#include <cstdint>

namespace clcoll::detail::runtime {

/// The parts of `Stats` that change outside the engine's lock.
struct Counters {
    std::atomic<std::int64_t> builds{0};
    std::atomic<std::int64_t> cache_loads{0};
    std::atomic<std::int64_t> host_waits{0};
    std::atomic<std::int64_t> bytes_uploaded{0};
    std::atomic<std::int64_t> bytes_downloaded{0};
    std::atomic<std::int64_t> live_events{0};
    std::atomic<std::int64_t> host_functions{0};
};

} // namespace clcoll::detail::runtime
