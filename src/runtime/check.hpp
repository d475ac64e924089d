#pragma once

#include <CL/cl.h>

namespace clcoll::detail::runtime {

/// Throws `OutOfMemory` or `DeviceError`, naming the call.
[[noreturn]] void throw_driver_error(cl_int code, const char* call);

inline void check(cl_int code, const char* call) {
    if (code != CL_SUCCESS) throw_driver_error(code, call);
}

} // namespace clcoll::detail::runtime
