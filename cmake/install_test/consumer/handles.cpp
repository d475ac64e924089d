// A program that calls OpenCL itself, beside clcoll.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <clcoll/clcoll.hpp>

#include <cstdlib>

int main() {
    clcoll::CLArray<int> a{7};
    int read = 0;
    clEnqueueReadBuffer(a.context().native(), a.native(), CL_TRUE, 0, sizeof read, &read, 0, nullptr, nullptr);
    return read == 7 ? EXIT_SUCCESS : EXIT_FAILURE;
}
