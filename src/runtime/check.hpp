#pragma once

#include <CL/cl.h>

namespace clcoll::detail::runtime {

/// Throws `OutOfMemory` or `DeviceError`, naming the call.
[[noreturn]] void throw_driver_error(cl_int code, const char* call);

/// For a command that has ended badly. What it was to write is lost, so this is a `DeviceError` whatever the code.
[[noreturn]] void throw_failed_command(cl_int status);

/// Drivers differ in which of these they say when memory runs out.
inline bool may_mean_no_room(cl_int code) {
    return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES || code == CL_OUT_OF_HOST_MEMORY;
}

/// For a call that needs no resource but memory.
void check_allocation(cl_int code, const char* call);

inline void check(cl_int code, const char* call) {
    if (code != CL_SUCCESS) throw_driver_error(code, call);
}

} // namespace clcoll::detail::runtime
