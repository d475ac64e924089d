#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace clcoll {

namespace detail {
struct FilterAccess;
}
namespace detail::runtime {
struct DeviceInfo;
}

/// One OpenCL device, as `device_list` reports it.
class Device {
public:
    explicit Device(std::shared_ptr<const detail::runtime::DeviceInfo> info) : info_(std::move(info)) {}

    const std::string& name() const;
    const std::string& vendor() const;
    const std::string& platform() const;
    const std::string& driver_version() const;
    bool is_gpu() const;
    bool is_cpu() const;
    bool has_fp64() const;
    int compute_units() const;
    std::int64_t memory_bytes() const;

    friend bool operator==(const Device& a, const Device& b);
    friend std::ostream& operator<<(std::ostream& out, const Device& device);
    friend const detail::runtime::DeviceInfo& clcoll_info(const Device& device) { return *device.info_; }

private:
    std::shared_ptr<const detail::runtime::DeviceInfo> info_;
};

/// Chooses among devices. Made from any predicate on `Device`, and joined with `&&`, `||` and `!`.
class DeviceFilter {
public:
    template <std::predicate<const Device&> Predicate>
    DeviceFilter(Predicate predicate) : DeviceFilter(where(std::move(predicate))) {}

    /// The matching devices, in their given order.
    std::vector<Device> select(const std::vector<Device>& devices) const { return select_(devices); }

private:
    using Selector = std::function<std::vector<Device>(const std::vector<Device>&)>;

    DeviceFilter(Selector selector, bool counts) : select_(std::move(selector)), counts_(counts) {}
    static DeviceFilter where(std::function<bool(const Device&)> predicate);

    friend struct detail::FilterAccess;

    Selector select_;
    bool counts_; // A count applies after the predicates it is joined with, wherever it is written.
};

DeviceFilter operator&&(const DeviceFilter& a, const DeviceFilter& b);
DeviceFilter operator||(const DeviceFilter& a, const DeviceFilter& b);
DeviceFilter operator!(const DeviceFilter& filter);

/// The type of the fixed filters below; constant, so they can be used while statics are initialised.
struct DeviceProperty {
    bool (Device::*test)() const;
    bool operator()(const Device& device) const { return test == nullptr || (device.*test)(); }
};

namespace device {

inline constexpr DeviceProperty any{nullptr};
inline constexpr DeviceProperty gpu{&Device::is_gpu};
inline constexpr DeviceProperty cpu{&Device::is_cpu};
inline constexpr DeviceProperty fp64{&Device::has_fp64};

/// Devices whose name contains `part`, ignoring case.
DeviceFilter name(std::string part);
/// Devices whose platform's name contains `part`, ignoring case.
DeviceFilter platform(std::string part);
/// The first `n` devices that match the rest of the filter.
DeviceFilter count(std::int64_t n);

} // namespace device

/// Every matching device of every platform. Empty if there is none.
std::vector<Device> device_list(const DeviceFilter& filter = device::any);

} // namespace clcoll
