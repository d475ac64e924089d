#pragma once
// VkFFT's kernels read and write interleaved complex numbers, and an array has a fiber for each part. Rearranging them
// would take as long as a short transform. So VkFFT makes its OpenCL calls through these two, which give each kernel
// two more parameters in front: the imaginary parts of its input and output. Where those
// parts are null, as in VkFFT's own scratch memory, the numbers are interleaved.

#include <CL/cl.h>

#include <cstddef>

namespace clcoll::detail::fourier {

struct SplitNumbers {
    cl_mem real = nullptr;
    cl_mem imaginary = nullptr;
};

struct SplitTransform {
    SplitNumbers input = {};
    SplitNumbers output = {};
    bool has_doubles = false;
};

/// What this thread has VkFFT plan or enqueue.
inline thread_local SplitTransform current_transform;

cl_program create_split_program(cl_context context, cl_uint count, const char** texts, const std::size_t* lengths,
                                cl_int* code);
cl_int set_split_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value);

} // namespace clcoll::detail::fourier
