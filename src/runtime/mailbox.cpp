#include "runtime/mailbox.hpp"

#include <algorithm>

namespace clcoll::detail::runtime {
namespace {

constexpr std::size_t slots = 1024;
constexpr std::size_t bytes = slots * 2 * sizeof(std::uint64_t);
constexpr std::uint64_t low_half = 0xffffffff;

} // namespace

Mailbox::Mailbox(const boost::compute::context& context, cl_command_queue queue)
    : memory_(context, queue, bytes), words_(static_cast<std::uint64_t*>(memory_.data())) {
    std::fill_n(words_, 2 * slots, 0);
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
