#include "runtime/devices/device_info.hpp"
#include "runtime/devices/discovery.hpp"

#include <clcoll/device.hpp>
#include <clcoll/errors.hpp>

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <iterator>
#include <ostream>

namespace clcoll {

const std::string& Device::name() const { return info_->name; }
const std::string& Device::vendor() const { return info_->vendor; }
const std::string& Device::platform() const { return info_->platform; }
const std::string& Device::driver_version() const { return info_->driver_version; }
bool Device::is_gpu() const { return info_->is_gpu; }
bool Device::is_cpu() const { return info_->is_cpu; }
bool Device::has_fp64() const { return info_->has_fp64; }
int Device::compute_units() const { return info_->compute_units; }
std::int64_t Device::memory_bytes() const { return info_->memory_bytes; }

bool operator==(const Device& a, const Device& b) { return a.info_->id == b.info_->id; }

std::ostream& operator<<(std::ostream& out, const Device& device) {
    const char* kind = device.is_gpu() ? "GPU" : device.is_cpu() ? "CPU" : "accelerator";
    return out << device.name() << " (" << kind << ", " << device.platform() << ")";
}

namespace detail {

struct FilterAccess {
    static DeviceFilter make(DeviceFilter::Selector selector, bool counts) { return {std::move(selector), counts}; }
    static bool counts(const DeviceFilter& filter) { return filter.counts_; }
};

} // namespace detail

namespace {

using Devices = std::vector<Device>;
using detail::FilterAccess;

Devices keep_if(Devices devices, const std::function<bool(const Device&)>& keep) {
    std::erase_if(devices, std::not_fn(keep));
    return devices;
}

bool contains(const Devices& devices, const Device& device) { return std::ranges::count(devices, device) > 0; }

} // namespace

DeviceFilter DeviceFilter::where(std::function<bool(const Device&)> predicate) {
    return {[predicate = std::move(predicate)](const Devices& devices) { return keep_if(devices, predicate); }, false};
}

DeviceFilter operator&&(const DeviceFilter& a, const DeviceFilter& b) {
    if (FilterAccess::counts(a) && !FilterAccess::counts(b)) return b && a;
    return FilterAccess::make([a, b](const Devices& devices) { return b.select(a.select(devices)); },
                              FilterAccess::counts(b));
}

DeviceFilter operator||(const DeviceFilter& a, const DeviceFilter& b) {
    const auto either = [a, b](const Devices& devices) {
        const Devices first = a.select(devices);
        const Devices second = b.select(devices);
        return keep_if(devices, [&](const Device& d) { return contains(first, d) || contains(second, d); });
    };
    return FilterAccess::make(either, FilterAccess::counts(a) || FilterAccess::counts(b));
}

DeviceFilter operator!(const DeviceFilter& filter) {
    const auto others = [filter](const Devices& devices) {
        const Devices matches = filter.select(devices);
        return keep_if(devices, [&](const Device& d) { return !contains(matches, d); });
    };
    return FilterAccess::make(others, FilterAccess::counts(filter));
}

DeviceFilter device::name(std::string part) {
    return [part = std::move(part)](const Device& d) { return boost::algorithm::icontains(d.name(), part); };
}

DeviceFilter device::platform(std::string part) {
    return [part = std::move(part)](const Device& d) { return boost::algorithm::icontains(d.platform(), part); };
}

DeviceFilter device::count(std::int64_t n) {
    if (n < 0) throw UsageError("device::count: the count must not be negative, but is " + std::to_string(n));
    const auto first = [n](const Devices& devices) {
        return Devices(devices.begin(), devices.begin() + std::min<std::ptrdiff_t>(n, std::ssize(devices)));
    };
    return FilterAccess::make(first, true);
}

std::vector<Device> device_list(const DeviceFilter& filter) { return filter.select(detail::runtime::all_devices()); }

} // namespace clcoll
