#pragma once
// Gives each thread of a CPU's driver a core of its own.

#include "runtime/devices/device_info.hpp"

#include <boost/compute/context.hpp>

namespace clcoll::detail::runtime {

/// Acts once in a process, and only if the device has a thread for each core that the process may use. With fewer,
/// several processes would all choose the same cores.
void pin_worker_threads(const boost::compute::context& context, const DeviceInfo& device);

} // namespace clcoll::detail::runtime
