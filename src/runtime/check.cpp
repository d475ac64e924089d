#include "runtime/check.hpp"

#include <clcoll/errors.hpp>

#include <boost/compute/exception/opencl_error.hpp>

#include <string>

namespace clcoll::detail::runtime {

void throw_driver_error(cl_int code, const char* call) {
    const std::string message = std::string(call) + " failed: " + boost::compute::opencl_error::to_string(code) + " (" +
                                std::to_string(code) + ")";
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY) throw OutOfMemory(message);
    throw DeviceError(message);
}

} // namespace clcoll::detail::runtime
