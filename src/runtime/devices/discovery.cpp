#include "runtime/devices/discovery.hpp"

#include "runtime/devices/compiler_probe.hpp"
#include "runtime/devices/quirks.hpp"
#include "runtime/process/fork.hpp"

#include <fmt/core.h>

#include <boost/compute/device.hpp>
#include <boost/compute/platform.hpp>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string_view>
#include <utility>

namespace clcoll::detail::runtime {
namespace {

namespace compute = boost::compute;

int ptx_level_of(const compute::device& device) {
    if (!device.supports_extension("cl_nv_device_attribute_query")) return 0;
    constexpr cl_device_info capability_major = 0x4000;
    constexpr cl_device_info capability_minor = 0x4001;
    return static_cast<int>(10 * device.get_info<cl_uint>(capability_major) +
                            device.get_info<cl_uint>(capability_minor));
}

/// Of a text such as "OpenCL C 1.2 PoCL", whose form the standard fixes.
int level_in(std::string_view version) {
    const std::size_t dot = version.find('.');
    if (dot == 0 || dot == std::string_view::npos || dot + 1 == version.size()) return 0;
    return 10 * (version[dot - 1] - '0') + (version[dot + 1] - '0');
}

int language_level_of(const compute::device& device) {
    const int own = level_in(device.version());
    return own < 12 ? own : level_in(device.get_info<std::string>(CL_DEVICE_OPENCL_C_VERSION));
}

/// Intel counts each of a core's 16 execution units, where the others count cores.
int unit_width_of(const compute::device& gpu) {
    constexpr cl_uint intel = 0x8086;
    constexpr cl_uint nvidia = 0x10de;
    const auto vendor = gpu.get_info<cl_uint>(CL_DEVICE_VENDOR_ID);
    return vendor == intel ? 8 : vendor == nvidia ? 128 : 64;
}

SubGroups sub_groups_of(const compute::device& device) {
    constexpr cl_device_info sizes_at_intel = 0x4108;
    constexpr cl_device_info wavefront_at_amd = 0x4043;
    // Every Intel GPU has it, and wider sub-groups leave each work-item too few registers.
    constexpr int usual_size = 16;
    SubGroups found{.takes_a_size = device.supports_extension("cl_intel_required_subgroup_size"),
                    .are_intels = device.supports_extension("cl_intel_subgroups")};
    const bool has_khronos = level_in(device.version()) >= 20 && device.supports_extension("cl_khr_subgroups") &&
                             device.supports_extension("cl_khr_subgroup_shuffle");
    if (!found.are_intels && !has_khronos) return {};
    found.can_vote = !found.are_intels && device.supports_extension("cl_khr_subgroup_ballot");
    if (found.takes_a_size) {
        if (std::ranges::count(device.get_info<std::vector<std::size_t>>(sizes_at_intel), usual_size) > 0)
            found.size = usual_size;
    } else if (device.supports_extension("cl_amd_device_attribute_query") &&
               (device.type() & CL_DEVICE_TYPE_GPU) != 0) {
        found.size = static_cast<int>(device.get_info<cl_uint>(wavefront_at_amd));
    }
    return found;
}

Device describe(const compute::platform& platform, const compute::device& device) {
    auto info = std::make_shared<DeviceInfo>();
    info->id = device.id();
    info->name = device.name();
    info->vendor = device.vendor();
    info->platform = platform.name();
    info->driver_version = device.driver_version();
    info->language_level = language_level_of(device);
    info->is_little_endian = device.get_info<bool>(CL_DEVICE_ENDIAN_LITTLE);
    info->has_int64 = device.profile() == "FULL_PROFILE" || device.supports_extension("cles_khr_int64");
    if (info->language_level < 12) return Device(std::move(info)); // It may not know the questions below.
    info->is_gpu = (device.type() & CL_DEVICE_TYPE_GPU) != 0;
    info->is_cpu = (device.type() & CL_DEVICE_TYPE_CPU) != 0;
    info->is_integrated = info->is_gpu && !info->is_cpu && device.get_info<bool>(CL_DEVICE_HOST_UNIFIED_MEMORY);
    info->overlaps_kernels = !(info->is_gpu && info->is_cpu);
    info->has_fp64 = device.supports_extension("cl_khr_fp64");
    info->has_int64_atomics = device.supports_extension("cl_khr_int64_base_atomics");
    info->rounds_divide_and_sqrt =
        (device.get_info<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    info->ptx_level = ptx_level_of(device);
    info->sub_groups = sub_groups_of(device);
    info->version_level = level_in(device.version());
    info->needs_events = info->ptx_level == 0;
    info->compute_units = static_cast<int>(device.compute_units());
    info->unit_width = info->is_gpu ? unit_width_of(device) : 1;
    info->float_lanes = static_cast<int>(device.get_info<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT));
    info->max_group_size = static_cast<std::int64_t>(
        std::min(device.max_work_group_size(), device.get_info<CL_DEVICE_MAX_WORK_ITEM_SIZES>().front()));
    if (counts_work_items_in_32_bits(*info)) info->max_groups = (std::int64_t{1} << 31) / info->max_group_size;
    info->max_argument_bytes = static_cast<std::int64_t>(device.get_info<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE));
    info->local_memory_bytes = static_cast<std::int64_t>(device.local_memory_size());
    info->cache_bytes = static_cast<std::int64_t>(device.get_info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE));
    info->memory_bytes = static_cast<std::int64_t>(device.global_memory_size());
    info->max_allocation_bytes = static_cast<std::int64_t>(device.max_memory_alloc_size());
    if (may_miscompile(*info)) info->faults = probe_compiler(info->id);
    return Device(std::move(info));
}

struct Discovery {
    std::vector<Device> devices;
    /// Why each of the others was left out.
    std::vector<std::string> flaws;

    void add(const compute::platform& platform, const compute::device& device) {
        if (!device.get_info<bool>(CL_DEVICE_AVAILABLE) || !device.get_info<bool>(CL_DEVICE_COMPILER_AVAILABLE)) return;
        Device described = describe(platform, device);
        std::string flaw = flaw_of(clcoll_info(described));
        flaw.empty() ? devices.push_back(std::move(described)) : flaws.push_back(std::move(flaw));
    }
};

Discovery discover() {
    watch_for_fork();
    const KeepDivisionTrap keep;
    cl_uint count = 0;
    if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
    std::vector<cl_platform_id> ids(count);
    if (clGetPlatformIDs(count, ids.data(), nullptr) != CL_SUCCESS) return {};
    Discovery found;
    for (cl_platform_id id : ids) {
        try {
            const compute::platform platform(id);
            for (const compute::device& device : platform.devices()) found.add(platform, device);
        } catch (const compute::opencl_error&) {
            continue; // One broken driver must not hide the others.
        }
    }
    return found;
}

const Discovery& discovery() {
    static const Discovery& found = *new Discovery(discover()); // Outlives every static.
    return found;
}

} // namespace

std::string flaw_of(const DeviceInfo& device) {
    if (device.language_level < 12) {
        return fmt::format("{} has only OpenCL {}.{}, and clcoll needs 1.2", device.name, device.language_level / 10,
                           device.language_level % 10);
    }
    if (!device.has_int64) return device.name + " has no 64-bit integers, which clcoll needs";
    if (device.faults.loses_struct_copies)
        return device.name + " has a driver that miscompiles copies of structs, which would give wrong results";
    if (device.faults.ends_loops_early)
        return device.name + " ends loops after 65,535 passes, which would give wrong results";
    return device.is_little_endian ? "" : device.name + " is big-endian, which clcoll does not support";
}

Device describe_device(cl_device_id id) {
    const compute::device device(id);
    return describe(device.platform(), device);
}

const std::vector<Device>& all_devices() { return discovery().devices; }

const std::vector<std::string>& flaws_of_unlisted_devices() { return discovery().flaws; }

std::string unlisted_driver_advice() {
    std::error_code ignored;
    const auto is_nvidia = [](const Device& device) { return clcoll_info(device).ptx_level > 0; };
    if (!std::filesystem::exists("/dev/nvidiactl", ignored) || std::ranges::any_of(all_devices(), is_nvidia)) return {};
    return "an NVIDIA driver is loaded but not listed: write libnvidia-opencl.so.1 into /etc/OpenCL/vendors/nvidia.icd";
}

std::string describe_available_devices() {
    std::string text;
    for (const Device& device : all_devices()) text += (text.empty() ? "available: " : ", ") + device.name();
    if (text.empty()) {
        text = fmt::format(
            "{}; install your GPU's OpenCL driver, or PoCL to run on the CPU (apt install pocl-opencl-icd)",
            flaws_of_unlisted_devices().empty() ? "no OpenCL platform is installed" : "no device can be used");
    }
    for (const std::string& flaw : flaws_of_unlisted_devices()) text += "; " + flaw;
    if (const std::string advice = unlisted_driver_advice(); !advice.empty()) text += "; " + advice;
    return text;
}

} // namespace clcoll::detail::runtime
