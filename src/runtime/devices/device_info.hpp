#pragma once
// What the rest of the library may know about a device.

#include <cstdint>
#include <string>

struct _cl_device_id;

namespace clcoll::detail::runtime {

inline constexpr std::int64_t most_groups_anywhere = 0x7fffffff;

/// Sub-groups are used only if they can shuffle, and their size is known before a kernel is built.
struct SubGroups {
    /// 0 if they are not used.
    int size = 0;
    /// Whether a kernel must ask for that size.
    bool takes_a_size = false;
    /// Intel's extension works in OpenCL C 1.2. Those of Khronos need a later language.
    bool are_intels = false;
    bool can_vote = false;
};

struct CompilerFaults {
    /// Of several copies from one struct variable, only the last gets its value.
    bool loses_struct_copies = false;
    /// A work-item's loops silently end once they have made 65,535 passes in all.
    bool ends_loops_early = false;
};

struct DeviceInfo {
    _cl_device_id* id = nullptr;
    std::string name;
    std::string vendor;
    std::string platform;
    std::string driver_version;
    /// That of OpenCL C times ten, or the device's own if that is older.
    int language_level = 12;

    /// A simulator may claim both; it then gets the GPU skeletons.
    bool is_gpu = false;
    bool is_cpu = false;
    /// A GPU that works in the host's memory.
    bool is_integrated = false;
    bool is_little_endian = true;
    bool has_fp64 = false;
    bool has_int64 = true;
    bool has_int64_atomics = true;
    /// Whether to spread independent work over several queues. A simulator runs one kernel at a time anyway.
    bool overlaps_kernels = true;
    /// False where work starts unflushed, and a failure fails all later waits, so that a command can do without one.
    bool needs_events = true;
    bool rounds_divide_and_sqrt = false;
    /// NVIDIA's compute capability times ten, or 0.
    int ptx_level = 0;
    SubGroups sub_groups;
    CompilerFaults faults;
    /// The version of OpenCL itself, times ten.
    int version_level = 12;

    int compute_units = 1;
    /// The work-items that one unit of a GPU computes at once, by which those of different vendors compare.
    int unit_width = 1;
    int float_lanes = 1; ///< Of the native vector.
    std::int64_t max_group_size = 1;
    /// Of one launch.
    std::int64_t max_groups = most_groups_anywhere;
    std::int64_t max_argument_bytes = 0;
    std::int64_t local_memory_bytes = 0;
    std::int64_t cache_bytes = 0;
    std::int64_t memory_bytes = 0;
    std::int64_t max_allocation_bytes = 0;
};

} // namespace clcoll::detail::runtime
