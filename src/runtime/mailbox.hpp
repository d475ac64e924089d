#pragma once
// Host memory that a kernel posts small results to, so that reading one takes no transfer after the kernel.
// Slots are reused, so each word carries its ticket, and a reader that finds another downloads the result as usual.
// skeletons/reduce/mailbox.cl is the other end.

#include "runtime/pinned_memory.hpp"

#include <atomic>
#include <cstdint>
#include <optional>

namespace clcoll::detail::runtime {

class Mailbox {
public:
    Mailbox(const boost::compute::context& context, cl_command_queue queue);

    const void* address() const { return words_; }
    /// The first of `count` consecutive tickets, never 0.
    std::uint64_t take_tickets(std::uint64_t count) { return next_ticket_.fetch_add(count); }
    std::optional<std::uint64_t> collect(std::uint64_t ticket) const;

private:
    PinnedMemory memory_;
    std::uint64_t* words_;
    std::atomic<std::uint64_t> next_ticket_{1};
};

} // namespace clcoll::detail::runtime
