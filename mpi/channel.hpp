#pragma once
// A communicator of clcoll's own, on which every exchange starts with a notice from each rank. A rank that is done with
// it says so in a last notice, so that one which makes more calls than the others is told, and does not wait for ever.

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace clcoll::detail {

struct Notice {
    /// The size of the rank's message, which is in `start` if it fits.
    std::uint64_t bytes = 0;
    std::array<std::byte, 23> start{};
    bool is_last = false;
};

class Channel {
public:
    /// Closes it without waiting for the other ranks, which may drop theirs at another time.
    struct Close {
        void operator()(Channel* channel) const;
    };
    using Handle = std::unique_ptr<Channel, Close>;

    static Handle open(MPI_Comm ranks);

    MPI_Comm ranks() const { return ranks_; }
    std::size_t size() const { return notices_.size(); }

    /// Gives every rank's. Throws `UsageError` if any has closed its end.
    std::span<const Notice> exchange(const Notice& own);

private:
    struct Registry;

    explicit Channel(MPI_Comm ranks);

    int post(const Notice& own);
    void post_last_notice();
    /// Frees the communicator once the last notices are in, and says whether they are.
    bool try_to_free(bool may_wait);

    MPI_Comm ranks_ = MPI_COMM_NULL;
    MPI_Request request_ = MPI_REQUEST_NULL;
    Notice own_;
    std::vector<Notice> notices_;
    /// No rank sends anything after any last notice.
    bool has_ended_ = false;
    bool is_closed_ = false;
};

} // namespace clcoll::detail
