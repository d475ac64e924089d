#include "transport.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <utility>

namespace clcoll::detail {
namespace {

using runtime::Bytes;

/// MPI counts in `int`, so messages go in blocks, of which 2^31 are more than any device holds.
constexpr std::size_t block_bytes = 256;

void check_mpi(int code) {
    if (code == MPI_SUCCESS) return;
    std::string text(MPI_MAX_ERROR_STRING, ' ');
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    throw DeviceError("MPI failed: " + text.substr(0, static_cast<std::size_t>(length)));
}

void require_running() {
    int has_started = 0;
    int has_ended = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (has_started == 0 || has_ended != 0)
        throw UsageError("an MPI context can be made and used only between MPI_Init and MPI_Finalize");
}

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

    std::vector<Bytes> messages() {
        std::vector<Bytes> all(sizes.size());
        for (std::size_t k = 0; k < all.size(); ++k) all[k].assign(message(k).begin(), message(k).end());
        return all;
    }

    std::span<const std::uint64_t> sizes;
    std::vector<int> counts;
    std::vector<int> starts;
    Bytes bytes;
};

} // namespace

MpiTransport::MpiTransport(MPI_Comm ranks) {
    require_running();
    if (ranks == MPI_COMM_NULL) throw UsageError("mpi::context: the communicator is MPI_COMM_NULL");
    check_mpi(MPI_Comm_dup(ranks, &ranks_));
    int size = 0;
    check_mpi(MPI_Comm_size(ranks_, &size));
    size_ = static_cast<std::size_t>(size);
    rank_ = rank_in(ranks_);
    check_mpi(MPI_Type_contiguous(block_bytes, MPI_BYTE, &block_));
    check_mpi(MPI_Type_commit(&block_));
}

MpiTransport::~MpiTransport() {
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    if (has_ended != 0) return;
    MPI_Type_free(&block_);
    MPI_Comm_free(&ranks_);
}

std::size_t MpiTransport::local_rank() const {
    MPI_Comm machine = MPI_COMM_NULL;
    check_mpi(MPI_Comm_split_type(ranks_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
    const std::size_t rank = rank_in(machine);
    MPI_Comm_free(&machine);
    return rank;
}

std::vector<Bytes> MpiTransport::all_gather(const Bytes& own) {
    require_running();
    const std::uint64_t size = own.size();
    std::vector<std::uint64_t> sizes(size_);
    check_mpi(MPI_Allgather(&size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, ranks_));
    Packing all(sizes);
    if (all.bytes.empty()) return all.messages();
    std::ranges::copy(own, all.message(rank_).begin());
    check_mpi(MPI_Allgatherv(MPI_IN_PLACE, 0, block_, all.bytes.data(), all.counts.data(), all.starts.data(), block_,
                             ranks_));
    return all.messages();
}

std::vector<Bytes> MpiTransport::all_to_all(std::vector<Bytes> outgoing) {
    std::vector<std::uint64_t> sent_sizes(size_);
    std::vector<std::uint64_t> received_sizes(size_);
    std::ranges::transform(outgoing, sent_sizes.begin(), [](const Bytes& message) { return message.size(); });
    check_mpi(MPI_Alltoall(sent_sizes.data(), 1, MPI_UINT64_T, received_sizes.data(), 1, MPI_UINT64_T, ranks_));
    Packing sent(sent_sizes);
    for (std::size_t k = 0; k < size_; ++k) std::ranges::copy(std::exchange(outgoing[k], {}), sent.message(k).begin());
    Packing received(received_sizes);
    check_mpi(MPI_Alltoallv(sent.bytes.data(), sent.counts.data(), sent.starts.data(), block_, received.bytes.data(),
                            received.counts.data(), received.starts.data(), block_, ranks_));
    return received.messages();
}

} // namespace clcoll::detail
