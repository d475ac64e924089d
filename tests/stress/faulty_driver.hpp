#pragma once
// An OpenCL layer that fails on request, and counts references. The loader finds it through OPENCL_LAYERS.

#include <cstddef>
#include <cstdint>

namespace faulty_driver {

enum class Fault {
    /// No more buffers are made.
    allocation,
    /// No more commands find memory for their buffers.
    late_allocation,
    /// No more programs build.
    build,
    /// One command is refused.
    enqueue,
    /// One buffer, or one command, is refused with CL_OUT_OF_RESOURCES, as if others were in its way.
    crowded_buffer,
    crowded_command,
    /// One kernel is accepted, does nothing, and ends with an error.
    execution
};

/// Whether the loader has put the layer in front of the driver. It decides that at the first OpenCL call.
bool is_loaded();
inline constexpr const char* why_not_loaded =
    "the OpenCL loader did not load the layer that OPENCL_LAYERS should name; CUDA's loader ignores that variable";

/// Lets `spared` calls of that kind pass first.
void arm(Fault fault, int spared);
/// Says whether any call has failed since `arm`.
bool disarm();

/// Kernels then run in groups of at most this size, whatever the device claims. 0 lifts that.
void limit_groups(std::size_t size);

/// Every device then gives this text for a `cl_device_info`. Call it before OpenCL starts.
void answer_with(unsigned question, const char* text);

/// Whether a kernel has been given two buffers over the same host memory, since this was last asked.
bool met_overlapping_buffers();

struct Builds {
    std::int64_t all;
    /// By the driver itself.
    std::int64_t refused;
};

/// Of programs, so far.
Builds builds();

/// Those held on buffers, events, programs, kernels and queues.
std::int64_t references();

} // namespace faulty_driver
