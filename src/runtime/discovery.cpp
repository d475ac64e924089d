#include "runtime/discovery.hpp"

#include "runtime/quirks.hpp"

#include <boost/compute/device.hpp>
#include <boost/compute/platform.hpp>

#include <algorithm>
#include <filesystem>
#include <memory>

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

Device describe(const compute::platform& platform, const compute::device& device) {
    auto info = std::make_shared<DeviceInfo>();
    info->id = device.id();
    info->name = device.name();
    info->vendor = device.vendor();
    info->platform = platform.name();
    info->driver_version = device.driver_version();
    info->is_gpu = (device.type() & CL_DEVICE_TYPE_GPU) != 0;
    info->is_cpu = (device.type() & CL_DEVICE_TYPE_CPU) != 0;
    info->overlaps_kernels = !(info->is_gpu && info->is_cpu);
    info->has_fp64 = device.supports_extension("cl_khr_fp64");
    info->rounds_divide_and_sqrt =
        (device.get_info<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    info->ptx_level = ptx_level_of(device);
    info->compute_units = static_cast<int>(device.compute_units());
    info->float_lanes = static_cast<int>(device.get_info<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT));
    info->max_group_size = static_cast<std::int64_t>(
        std::min(device.max_work_group_size(), device.get_info<CL_DEVICE_MAX_WORK_ITEM_SIZES>().front()));
    info->max_argument_bytes = static_cast<std::int64_t>(device.get_info<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE));
    info->local_memory_bytes = static_cast<std::int64_t>(device.local_memory_size());
    info->cache_bytes = static_cast<std::int64_t>(device.get_info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE));
    info->memory_bytes = static_cast<std::int64_t>(device.global_memory_size());
    info->max_allocation_bytes = static_cast<std::int64_t>(device.max_memory_alloc_size());
    return Device(std::move(info));
}

std::vector<Device> discover() {
    const KeepDivisionTrap keep;
    cl_uint count = 0;
    if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
    std::vector<cl_platform_id> ids(count);
    if (clGetPlatformIDs(count, ids.data(), nullptr) != CL_SUCCESS) return {};
    std::vector<Device> devices;
    for (cl_platform_id id : ids) {
        try {
            const compute::platform platform(id);
            for (const compute::device& device : platform.devices()) {
                if (device.get_info<bool>(CL_DEVICE_AVAILABLE) && device.get_info<bool>(CL_DEVICE_COMPILER_AVAILABLE)) {
                    devices.push_back(describe(platform, device));
                }
            }
        } catch (const compute::opencl_error&) {
            continue; // One broken driver must not hide the others.
        }
    }
    return devices;
}

} // namespace

Device describe_device(cl_device_id id) {
    const compute::device device(id);
    return describe(device.platform(), device);
}

const std::vector<Device>& all_devices() {
    static const std::vector<Device>& devices = *new std::vector<Device>(discover()); // Outlives every static.
    return devices;
}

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
        text = "no OpenCL platform is installed; install your GPU's OpenCL driver, or PoCL to run on the CPU "
               "(apt install pocl-opencl-icd)";
    }
    if (const std::string advice = unlisted_driver_advice(); !advice.empty()) text += "; " + advice;
    return text;
}

} // namespace clcoll::detail::runtime
