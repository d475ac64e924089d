#pragma once
// Tries a driver's compiler on the code that some are known to get wrong.

#include "runtime/devices/device_info.hpp"

namespace clcoll::detail::runtime {

/// Builds and runs one small kernel. Throws `boost::compute::opencl_error` if the driver cannot.
CompilerFaults probe_compiler(_cl_device_id* id);

} // namespace clcoll::detail::runtime
