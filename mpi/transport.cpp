#include "transport.hpp"

#include "session.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <new>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

namespace clcoll::detail {
namespace {

using runtime::Bytes;

/// MPI counts in `int`, so messages go in blocks, of which 2^31 are more than any device holds.
constexpr std::size_t block_bytes = 256;

std::size_t rank_in(MPI_Comm ranks) {
    int rank = 0;
    check_mpi(MPI_Comm_rank(ranks, &rank));
    return static_cast<std::size_t>(rank);
}

/// Messages of these sizes, one after another and each on whole blocks.
struct Packing {
    explicit Packing(std::span<const std::uint64_t> message_sizes) : sizes(message_sizes) {
        int total = 0;
        for (const std::uint64_t size : sizes) {
            starts.push_back(total);
            total += counts.emplace_back(static_cast<int>((size + block_bytes - 1) / block_bytes));
        }
        bytes.resize(static_cast<std::size_t>(total) * block_bytes);
    }

    std::span<std::byte> message(std::size_t k) {
        return std::span(bytes).subspan(static_cast<std::size_t>(starts[k]) * block_bytes, sizes[k]);
    }

    std::vector<Bytes> room_for_messages() const {
        std::vector<Bytes> all(sizes.size());
        for (std::size_t k = 0; k < all.size(); ++k) all[k].reserve(sizes[k]);
        return all;
    }

    /// Allocates nothing, given `room_for_messages`.
    void unpack(std::vector<Bytes>& all) {
        for (std::size_t k = 0; k < all.size(); ++k) all[k].assign(message(k).begin(), message(k).end());
    }

    std::span<const std::uint64_t> sizes;
    std::vector<int> counts;
    std::vector<int> starts;
    Bytes bytes;
};

} // namespace

MpiTransport::MpiTransport(MPI_Comm ranks) : channel_(Channel::open(ranks)), rank_(rank_in(channel_->ranks())) {
    check_mpi(MPI_Type_contiguous(block_bytes, MPI_BYTE, &block_));
    check_mpi(MPI_Type_commit(&block_));
}

MpiTransport::~MpiTransport() {
    if (may_call_mpi()) MPI_Type_free(&block_);
}

std::size_t MpiTransport::local_rank() const {
    MPI_Comm machine = MPI_COMM_NULL;
    check_mpi(MPI_Comm_split_type(channel_->ranks(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
    const std::size_t rank = rank_in(machine);
    MPI_Comm_free(&machine);
    return rank;
}

void MpiTransport::allocate_on_all(std::uint64_t bytes, const std::function<void()>& allocate) const {
    if (bytes < runtime::least_agreed_bytes) return allocate();
    const auto nobody = static_cast<int>(size());
    int lacking = nobody;
    try {
        allocate();
    } catch (const std::bad_alloc&) {
        lacking = static_cast<int>(rank_);
    }
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, &lacking, 1, MPI_INT, MPI_MIN, channel_->ranks()));
    if (lacking != nobody)
        throw OutOfMemory(
            fmt::format("cannot exchange {} bytes: the host is out of memory (reported by rank {})", bytes, lacking));
}

std::vector<Bytes> MpiTransport::all_gather(const Bytes& own) {
    Notice notice{own.size()};
    std::copy_n(own.begin(), std::min(own.size(), notice.start.size()), notice.start.begin());
    const std::span<const Notice> notices = channel_->exchange(notice);
    std::vector<Bytes> messages;
    if (std::ranges::max(notices, {}, &Notice::bytes).bytes <= notice.start.size()) {
        messages.reserve(size());
        for (const Notice& one : notices) messages.emplace_back(one.start.data(), one.start.data() + one.bytes);
        return messages;
    }
    std::vector<std::uint64_t> sizes(size());
    std::ranges::transform(notices, sizes.begin(), &Notice::bytes);
    std::optional<Packing> all;
    allocate_on_all(std::reduce(sizes.begin(), sizes.end()),
                    [&] { messages = all.emplace(sizes).room_for_messages(); });
    std::ranges::copy(own, all->message(rank_).begin());
    check_mpi(MPI_Allgatherv(MPI_IN_PLACE, 0, block_, all->bytes.data(), all->counts.data(), all->starts.data(), block_,
                             channel_->ranks()));
    all->unpack(messages);
    return messages;
}

std::vector<Bytes> MpiTransport::all_to_all(std::vector<Bytes> outgoing) {
    require_mpi();
    std::vector<std::uint64_t> sent_sizes(size());
    std::ranges::transform(outgoing, sent_sizes.begin(), [](const Bytes& message) { return message.size(); });
    // Each rank also hears how much every other sends in all, so that they judge the whole exchange alike.
    const std::uint64_t own_total = std::reduce(sent_sizes.begin(), sent_sizes.end());
    std::vector<std::array<std::uint64_t, 2>> sizes(size());
    for (std::size_t k = 0; k < size(); ++k) sizes[k] = {sent_sizes[k], own_total};
    check_mpi(MPI_Alltoall(MPI_IN_PLACE, 0, MPI_UINT64_T, sizes.data(), 2, MPI_UINT64_T, channel_->ranks()));
    std::vector<std::uint64_t> received_sizes(size());
    std::uint64_t total = 0;
    for (std::size_t k = 0; k < size(); ++k) {
        received_sizes[k] = sizes[k][0];
        total += sizes[k][1];
    }
    std::optional<Packing> sent;
    std::optional<Packing> received;
    std::vector<Bytes> messages;
    allocate_on_all(total, [&] {
        sent.emplace(sent_sizes);
        for (std::size_t k = 0; k < size(); ++k)
            std::ranges::copy(std::exchange(outgoing[k], {}), sent->message(k).begin());
        messages = received.emplace(received_sizes).room_for_messages();
    });
    check_mpi(MPI_Alltoallv(sent->bytes.data(), sent->counts.data(), sent->starts.data(), block_,
                            received->bytes.data(), received->counts.data(), received->starts.data(), block_,
                            channel_->ranks()));
    received->unpack(messages);
    return messages;
}

} // namespace clcoll::detail
