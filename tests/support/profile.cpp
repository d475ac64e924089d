#include "profile.hpp"

#include "ranks.hpp"
#include "runtime/devices/device_info.hpp"
#include "runtime/devices/discovery.hpp"

#include <CL/cl.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <set>
#include <stdexcept>

namespace test {

namespace {

using clcoll::Device;
using clcoll::detail::runtime::DeviceInfo;

template <class Change>
Device changed(const Device& device, const Change& change) {
    const auto info = std::make_shared<DeviceInfo>(clcoll_info(device));
    change(*info);
    return Device(info);
}

Device as_gpu(const Device& device) {
    return changed(device, [](DeviceInfo& info) {
        info.is_gpu = true;
        info.is_cpu = false;
        info.overlaps_kernels = false; // PoCL 3.1 aborts if a kernel overlaps itself on a larger grid.
    });
}

Device as_integrated_gpu(const Device& device) {
    return changed(as_gpu(device), [](DeviceInfo& info) { info.is_integrated = true; });
}

/// CLCOLL_TEST_SUB_GROUPS is "intel", "khronos" or "ballot", and CLCOLL_TEST_SUB_GROUP_SIZE their size.
Device with_chosen_sub_groups(const Device& device) {
    const char* const variable = std::getenv("CLCOLL_TEST_SUB_GROUPS");
    if (variable == nullptr) return device;
    if (!clcoll_info(device).sub_groups.takes_a_size)
        throw std::invalid_argument("CLCOLL_TEST_SUB_GROUPS needs a device whose sub-groups take a size");
    return changed(device, [form = std::string_view(variable)](DeviceInfo& info) {
        info.sub_groups = {static_cast<int>(number_from("CLCOLL_TEST_SUB_GROUP_SIZE", 16)), true, form == "intel",
                           form == "ballot"};
    });
}

/// clcoll refuses llvmpipe, but most kernels stay clear of its faults.
Device llvmpipe_despite_its_faults() {
    cl_platform_id platform = nullptr;
    cl_device_id id = nullptr;
    if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &id, nullptr) != CL_SUCCESS)
        throw std::invalid_argument("the rusticl profile needs a GPU on the first platform");
    return changed(clcoll::detail::runtime::describe_device(id), [](DeviceInfo& info) { info.faults = {}; });
}

std::string read_profile_name() {
    const char* const variable = std::getenv("CLCOLL_TEST_PROFILE");
    std::string name = variable != nullptr ? variable : "default";
    const std::set<std::string> names{"default",        "rusticl",  "portable",    "gpu_skeletons",
                                      "integrated_gpu", "oclgrind", "two_devices", "three_devices",
                                      "gpu_and_cpu",    "ranks",    "no_device"};
    if (!names.contains(name))
        throw std::invalid_argument("CLCOLL_TEST_PROFILE must be one of those in tests/support/profile.hpp");
    return name;
}

} // namespace

const std::string& profile_name() {
    static const std::string name = read_profile_name();
    return name;
}

bool is_simulated() { return profile_name() == "oclgrind"; }

int device_count() { return profile_name() == "ranks" ? rank_count() : local_device_count(); }

int local_device_count() {
    return profile_name() == "three_devices"                                    ? 3
           : profile_name() == "two_devices" || profile_name() == "gpu_and_cpu" ? 2
                                                                                : 1;
}

bool has_real_gpu() {
    return !is_simulated() && profile_name() != "rusticl" && clcoll::Context::best().devices().front().is_gpu();
}

Device profile_device() {
    if (is_simulated()) return clcoll::Context::best(clcoll::device::platform("Oclgrind")).devices().front();
    if (profile_name() == "rusticl") return llvmpipe_despite_its_faults();
    Device device = clcoll::Context::best().devices().front();
    if (profile_name() == "integrated_gpu") return as_integrated_gpu(device);
    return profile_name() == "gpu_skeletons" ? with_chosen_sub_groups(as_gpu(device)) : device;
}

Device device_posing_as_gpu() { return as_gpu(profile_device()); }

Device gpu_with_local_memory(std::int64_t bytes) { return as_gpu(device_with_local_memory(bytes)); }

Device device_that_needs_no_events() {
    return changed(profile_device(), [](DeviceInfo& info) { info.needs_events = false; });
}

Device device_without_fp64() {
    return changed(profile_device(), [](DeviceInfo& info) { info.has_fp64 = false; });
}

Device device_with_argument_bytes(std::int64_t bytes) {
    return changed(profile_device(), [bytes](DeviceInfo& info) { info.max_argument_bytes = bytes; });
}

Device device_with_local_memory(std::int64_t bytes) {
    return changed(profile_device(), [bytes](DeviceInfo& info) { info.local_memory_bytes = bytes; });
}

Device device_with_float_lanes(int lanes) {
    return changed(profile_device(), [lanes](DeviceInfo& info) { info.float_lanes = lanes; });
}

Device device_without_cache() {
    return changed(profile_device(), [](DeviceInfo& info) { info.cache_bytes = 0; });
}

Device device_posing_as_cpu() {
    return changed(profile_device(), [](DeviceInfo& info) {
        info.is_gpu = false;
        info.is_cpu = true;
    });
}

clcoll::Context new_context(clcoll::ContextOptions options, const Device& device) {
    if (profile_name() == "portable") options.portable_kernels = true;
    if (profile_name() == "ranks") return context_of_ranks(device, options);
    std::vector devices(static_cast<std::size_t>(device_count()), device);
    if (profile_name() == "gpu_and_cpu") devices[1] = clcoll::Context::best(clcoll::device::cpu).devices().front();
    if (options.weights.empty() && profile_name() == "three_devices") options.weights = {2, 1, 4};
    if (options.weights.empty() && profile_name() == "gpu_and_cpu") options.weights = {3, 1};
    return clcoll::Context(devices, options);
}

std::int64_t affordable(std::int64_t n) { return is_simulated() ? std::min<std::int64_t>(n, 5003) : n; }

std::vector<std::int64_t> edge_sizes() {
    if (is_simulated()) return {0, 1, 67, 1025};
    std::set<std::int64_t> sizes;
    for (std::int64_t tile = 1; tile <= 1 << 17; tile *= 2) sizes.insert({tile - 1, tile, tile + 1});
    return {sizes.begin(), sizes.end()};
}

std::vector<std::int64_t> large_sizes() {
    if (is_simulated()) return {};
    return {1'000'003, 4'325'377, 9'999'991};
}

unsigned number_from(const char* name, unsigned usual) {
    const char* const variable = std::getenv(name);
    if (variable == nullptr) return usual;
    const std::string_view text = variable;
    unsigned number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error == std::errc() && end == text.end()) return number;
    throw std::invalid_argument(std::string(name) + " must be a whole number below 2^32, but is '" + variable + "'");
}

} // namespace test
