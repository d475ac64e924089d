#pragma once

#include <CL/cl.h>

namespace clcoll::detail::runtime {

/// Throws `OutOfMemory` or `DeviceError`, naming the call.
[[noreturn]] void throw_driver_error(cl_int code, const char* call);

/// For a command that has ended badly. What it was to write is lost, so this is a `DeviceError` whatever the code.
[[noreturn]] void throw_failed_command(cl_int status);

inline void check(cl_int code, const char* call) {
    if (code != CL_SUCCESS) throw_driver_error(code, call);
}

} // namespace clcoll::detail::runtime
