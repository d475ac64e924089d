#pragma once
// What the rest of the library may know about a device.

#include <cstdint>
#include <string>

struct _cl_device_id;

namespace clcoll::detail::runtime {

struct DeviceInfo {
    _cl_device_id* id = nullptr;
    std::string name;
    std::string vendor;
    std::string platform;
    std::string driver_version;

    /// A simulator may claim both; it then gets the GPU skeletons.
    bool is_gpu = false;
    bool is_cpu = false;
    bool has_fp64 = false;
    /// Whether to spread independent work over several queues. A simulator runs one kernel at a time anyway.
    bool overlaps_kernels = true;
    bool rounds_divide_and_sqrt = false;
    /// NVIDIA's compute capability times ten, or 0.
    int ptx_level = 0;

    int compute_units = 1;
    int float_lanes = 1; ///< Of the native vector.
    std::int64_t max_group_size = 1;
    std::int64_t max_argument_bytes = 0;
    std::int64_t local_memory_bytes = 0;
    std::int64_t cache_bytes = 0;
    std::int64_t memory_bytes = 0;
    std::int64_t max_allocation_bytes = 0;
};

} // namespace clcoll::detail::runtime
