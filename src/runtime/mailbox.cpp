#include "runtime/mailbox.hpp"

#include "runtime/check.hpp"

#include <algorithm>

namespace clcoll::detail::runtime {
namespace {

constexpr std::size_t slots = 1024;
constexpr std::size_t bytes = slots * 2 * sizeof(std::uint64_t);
constexpr std::uint64_t low_half = 0xffffffff;

} // namespace

Mailbox::Mailbox(const boost::compute::context& context, cl_command_queue queue) : queue_(queue) {
    cl_int code = CL_SUCCESS;
    buffer_ =
        boost::compute::buffer(clCreateBuffer(context.get(), CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &code), false);
    check(code, "clCreateBuffer");
    words_ = static_cast<std::uint64_t*>(clEnqueueMapBuffer(queue, buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                                            0, bytes, 0, nullptr, nullptr, &code));
    check(code, "clEnqueueMapBuffer");
    std::fill_n(words_, 2 * slots, 0);
}

Mailbox::~Mailbox() {
    clEnqueueUnmapMemObject(queue_.get(), buffer_.get(), words_, 0, nullptr, nullptr);
    clFinish(queue_.get());
}

std::optional<std::uint64_t> Mailbox::collect(std::uint64_t ticket) const {
    // A word has room for 32 bits of the ticket, which must not have come round since.
    if (next_ticket_ - ticket > low_half / 2 || (ticket & low_half) == 0) return std::nullopt;
    const std::uint64_t low = std::atomic_ref(words_[ticket % slots * 2]).load();
    const std::uint64_t high = std::atomic_ref(words_[ticket % slots * 2 + 1]).load();
    if (low >> 32U != (ticket & low_half) || high >> 32U != (ticket & low_half)) return std::nullopt;
    return high << 32U | (low & low_half);
}

} // namespace clcoll::detail::runtime
