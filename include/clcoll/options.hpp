#pragma once

#include <cstdint>
#include <vector>

namespace clcoll {

struct ContextOptions {
    /// Bytes of device memory the context may hold. 0 is all that the device has.
    std::int64_t memory_limit = 0;
    /// The most work-items in a group. 0 leaves the choice to clcoll.
    std::int64_t max_group_size = 0;
    /// Use only standard OpenCL 1.2 kernels, with no vendor code.
    bool portable_kernels = false;
    /// Check indices and integer divisors.
    bool checks = true;
    /// Lets algorithms over host memory run on the host while their kernel builds. Collections ignore it.
    bool start_on_host = false;
    /// Each device's share of an array: empty, or one positive number per device.
    std::vector<double> weights = {};
    /// Runs every function on the device at any length, and throws `TraceError` for one that cannot run there.
    bool require_device = false;
};

/// Counters since the context was made.
struct Stats {
    std::int64_t builds = 0;      ///< Kernels compiled from source.
    std::int64_t cache_loads = 0; ///< Kernels loaded from the disk cache.
    std::int64_t launches = 0;
    std::int64_t host_waits = 0;
    std::int64_t bytes_in_use = 0; ///< Held by arrays and scratch; idle pooled buffers are not counted.
    std::int64_t peak_bytes = 0;   ///< The highest `bytes_in_use`.
    std::int64_t bytes_uploaded = 0;
    std::int64_t bytes_downloaded = 0;
    std::int64_t live_events = 0;
    std::int64_t host_functions = 0; ///< Calls whose compiled function could not run on the device.
};

} // namespace clcoll
