#pragma once

#include "runtime/team.hpp"

#include <mpi.h>

namespace clcoll::detail {

/// On a communicator of its own, so that it never meets the user's messages.
class MpiTransport : public runtime::Transport {
public:
    explicit MpiTransport(MPI_Comm ranks);
    MpiTransport(const MpiTransport&) = delete;
    MpiTransport& operator=(const MpiTransport&) = delete;
    ~MpiTransport() override;

    std::size_t rank() const { return rank_; }
    std::size_t size() const { return size_; }
    /// Among the ranks of this machine.
    std::size_t local_rank() const;

    std::vector<runtime::Bytes> all_gather(const runtime::Bytes& own) override;
    std::vector<runtime::Bytes> all_to_all(std::vector<runtime::Bytes> outgoing) override;

private:
    MPI_Comm ranks_ = MPI_COMM_NULL;
    MPI_Datatype block_ = MPI_DATATYPE_NULL;
    std::size_t rank_ = 0;
    std::size_t size_ = 0;
};

} // namespace clcoll::detail
