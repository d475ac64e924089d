// A program that calls OpenCL itself, beside clcoll.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <clcoll/device.hpp>

#include <cstdlib>

int main() {
    cl_uint platforms = 0;
    clGetPlatformIDs(0, nullptr, &platforms);
    return platforms > 0 && !clcoll::device_list().empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}
