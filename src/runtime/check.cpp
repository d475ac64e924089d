#include "runtime/check.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <boost/compute/exception/opencl_error.hpp>

#include <string>

namespace clcoll::detail::runtime {
namespace {

std::string failure_text(cl_int code, const char* call) {
    return fmt::format("{} failed: {} ({})", call, boost::compute::opencl_error::to_string(code), code);
}

} // namespace

void throw_driver_error(cl_int code, const char* call) {
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY)
        throw OutOfMemory(failure_text(code, call));
    throw DeviceError(failure_text(code, call));
}

void check_allocation(cl_int code, const char* call) {
    if (may_mean_no_room(code)) throw OutOfMemory(failure_text(code, call));
    check(code, call);
}

void throw_failed_command(cl_int status) { throw DeviceError(failure_text(status, "a kernel")); }

} // namespace clcoll::detail::runtime
