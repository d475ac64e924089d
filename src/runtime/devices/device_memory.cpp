#include "runtime/devices/device_memory.hpp"

#include "base/rounding.hpp"
#include "runtime/check.hpp"
#include "runtime/devices/quirks.hpp"

#include <clcoll/errors.hpp>

#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <string>

namespace clcoll::detail::runtime {
namespace {

constexpr std::size_t huge_page = 2 << 20;

/// First touching small pages costs ten times what writing them does.
boost::compute::buffer create_on_huge_pages(const boost::compute::context& context, std::size_t bytes) {
    const std::size_t padded = round_up(bytes, huge_page);
    std::unique_ptr<void, void (*)(void*)> host(std::aligned_alloc(huge_page, padded), std::free);
    if (!host) throw OutOfMemory("cannot allocate " + std::to_string(bytes) + " bytes: the host is out of memory");
    madvise(host.get(), padded, MADV_HUGEPAGE);
    boost::compute::buffer buffer = create_buffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, host.get());
    const auto free_host = [](cl_mem /*memory*/, void* pointer) { std::free(pointer); };
    check(clSetMemObjectDestructorCallback(buffer.get(), free_host, host.get()), "clSetMemObjectDestructorCallback");
    [[maybe_unused]] const void* freed_by_callback = host.release();
    return buffer;
}

} // namespace

boost::compute::buffer create_buffer(const boost::compute::context& context, cl_mem_flags flags, std::size_t bytes,
                                     void* host) {
    cl_int code = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(context.get(), flags, bytes, host, &code);
    check_allocation(code, "clCreateBuffer");
    return boost::compute::buffer(memory, false);
}

boost::compute::buffer create_device_memory(const boost::compute::context& context, const DeviceInfo& device,
                                            std::int64_t bytes) {
    const auto size = static_cast<std::size_t>(bytes);
    if (!needs_host_allocation(device)) return create_buffer(context, CL_MEM_READ_WRITE, size);
    return size >= 2 * huge_page ? create_on_huge_pages(context, size)
                                 : create_buffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size);
}

} // namespace clcoll::detail::runtime
