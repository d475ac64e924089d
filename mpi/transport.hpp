#pragma once

#include "channel.hpp"
#include "runtime/team.hpp"

#include <mpi.h>

#include <functional>

namespace clcoll::detail {

/// On a communicator of its own, so that it never meets the user's messages.
class MpiTransport : public runtime::Transport {
public:
    explicit MpiTransport(MPI_Comm ranks);
    MpiTransport(const MpiTransport&) = delete;
    MpiTransport& operator=(const MpiTransport&) = delete;
    ~MpiTransport() override;

    std::size_t rank() const { return rank_; }
    std::size_t size() const { return channel_->size(); }
    /// Among the ranks of this machine.
    std::size_t local_rank() const;

    std::vector<runtime::Bytes> all_gather(const runtime::Bytes& own) override;
    std::vector<runtime::Bytes> all_to_all(std::vector<runtime::Bytes> outgoing) override;

private:
    /// Runs `allocate`. If `bytes`, which all ranks must agree on, are many and any rank lacks them, all throw.
    void allocate_on_all(std::uint64_t bytes, const std::function<void()>& allocate) const;

    Channel::Handle channel_;
    MPI_Datatype block_ = MPI_DATATYPE_NULL;
    std::size_t rank_ = 0;
};

} // namespace clcoll::detail
