#include "runtime/pinned_memory.hpp"

#include "runtime/check.hpp"
#include "runtime/devices/device_memory.hpp"

namespace clcoll::detail::runtime {

PinnedMemory::PinnedMemory(const boost::compute::context& context, cl_command_queue queue, std::size_t bytes)
    : queue_(queue), buffer_(create_buffer(context, CL_MEM_ALLOC_HOST_PTR, bytes)) {
    cl_int code = CL_SUCCESS;
    data_ = clEnqueueMapBuffer(queue, buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr,
                               &code);
    check_allocation(code, "clEnqueueMapBuffer");
}

PinnedMemory::~PinnedMemory() {
    clEnqueueUnmapMemObject(queue_.get(), buffer_.get(), data_, 0, nullptr, nullptr);
    clFinish(queue_.get());
}

} // namespace clcoll::detail::runtime
