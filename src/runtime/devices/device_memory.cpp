#include "runtime/devices/device_memory.hpp"

#include "base/rounding.hpp"
#include "runtime/check.hpp"
#include "runtime/devices/quirks.hpp"

#include <clcoll/errors.hpp>

#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <utility>

namespace clcoll::detail::runtime {
namespace {

constexpr std::size_t huge_page = 2 << 20;
/// That of OpenCL's widest vector.
constexpr std::size_t least_alignment = 128;

DeviceMemory create_over_host_memory(const boost::compute::context& context, std::size_t bytes) {
    // First touching small pages costs ten times what writing them does.
    const std::size_t alignment = bytes >= 2 * huge_page ? huge_page : least_alignment;
    const std::size_t padded = round_up(bytes, alignment);
    std::unique_ptr<void, void (*)(void*)> host(std::aligned_alloc(alignment, padded), std::free);
    if (!host) throw OutOfMemory("cannot allocate " + std::to_string(bytes) + " bytes: the host is out of memory");
    if (alignment == huge_page) madvise(host.get(), padded, MADV_HUGEPAGE);
    boost::compute::buffer buffer = create_buffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, host.get());
    const auto free_host = [](cl_mem /*memory*/, void* pointer) { std::free(pointer); };
    check(clSetMemObjectDestructorCallback(buffer.get(), free_host, host.get()), "clSetMemObjectDestructorCallback");
    return {std::move(buffer), static_cast<std::byte*>(host.release())};
}

} // namespace

boost::compute::buffer create_buffer(const boost::compute::context& context, cl_mem_flags flags, std::size_t bytes,
                                     void* host) {
    cl_int code = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(context.get(), flags, bytes, host, &code);
    check_allocation(code, "clCreateBuffer");
    return boost::compute::buffer(memory, false);
}

DeviceMemory create_device_memory(const boost::compute::context& context, const DeviceInfo& device,
                                  std::int64_t bytes) {
    const auto size = static_cast<std::size_t>(bytes);
    if (works_in_host_memory(device)) return create_over_host_memory(context, size);
    if (!needs_host_allocation(device)) return {create_buffer(context, CL_MEM_READ_WRITE, size)};
    if (size >= 2 * huge_page) return {create_over_host_memory(context, size).buffer};
    return {create_buffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size)};
}

} // namespace clcoll::detail::runtime
