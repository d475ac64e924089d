#pragma once

#include "runtime/devices/device_info.hpp"

#include <clcoll/device.hpp>

#include <string>
#include <vector>

namespace clcoll::detail::runtime {

/// The usable devices of every platform, found once.
const std::vector<Device>& all_devices();

/// Why clcoll's kernels cannot run on a device, or empty if they can.
std::string flaw_of(const DeviceInfo& device);
const std::vector<std::string>& flaws_of_unlisted_devices();

/// What to do about an NVIDIA driver that OpenCL does not list; empty if there is none.
std::string unlisted_driver_advice();
/// Any device, a sub-device too.
Device describe_device(_cl_device_id* id);

/// The devices there are, or what to install if there is none; for error messages.
std::string describe_available_devices();

} // namespace clcoll::detail::runtime
