#include "channel.hpp"

#include "runtime/process/fork.hpp"
#include "session.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace clcoll::detail {

/// Owns every channel until its last notices are in.
struct Channel::Registry {
    static Registry& instance() {
        static Registry& registry = *new Registry; // A static's destructor may still close a channel.
        return registry;
    }

    /// `MPI_Finalize` starts by deleting the attributes of `MPI_COMM_SELF`.
    Registry() {
        const auto at_finalize = [](MPI_Comm /*self*/, int /*key*/, void* registry, void* /*state*/) {
            static_cast<Registry*>(registry)->end_all();
            return int{MPI_SUCCESS};
        };
        int key = MPI_KEYVAL_INVALID;
        check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, nullptr));
        check_mpi(MPI_Comm_set_attr(MPI_COMM_SELF, key, this));
        check_mpi(MPI_Comm_free_keyval(&key));
    }

    void end_all() {
        const std::lock_guard lock(mutex);
        for (const std::unique_ptr<Channel>& channel : channels) channel->post_last_notice();
        for (const std::unique_ptr<Channel>& channel : channels) channel->try_to_free(true);
    }

    void free_closed() {
        const std::lock_guard lock(mutex);
        std::erase_if(channels, [](const std::unique_ptr<Channel>& channel) {
            if (!channel->is_closed_) return false;
            channel->post_last_notice();
            return channel->try_to_free(false);
        });
    }

    std::mutex mutex;
    std::vector<std::unique_ptr<Channel>> channels;
};

Channel::Channel(MPI_Comm ranks) {
    int size = 0;
    check_mpi(MPI_Comm_size(ranks, &size));
    notices_.resize(static_cast<std::size_t>(size));
    check_mpi(MPI_Comm_dup(ranks, &ranks_));
}

Channel::Handle Channel::open(MPI_Comm ranks) {
    require_mpi();
    if (ranks == MPI_COMM_NULL) throw UsageError("mpi::context: the communicator is MPI_COMM_NULL");
    Registry& registry = Registry::instance();
    registry.free_closed();
    std::unique_ptr<Channel> channel(new Channel(ranks));
    const std::lock_guard lock(registry.mutex);
    return Handle(registry.channels.emplace_back(std::move(channel)).get());
}

void Channel::Close::operator()(Channel* channel) const {
    if (runtime::is_forked_child()) return;
    Registry& registry = Registry::instance();
    {
        const std::lock_guard lock(registry.mutex);
        channel->is_closed_ = true;
    }
    if (may_call_mpi()) registry.free_closed();
}

// A collective that does not block matches only its like, so every notice goes this way.
int Channel::post(const Notice& own) {
    own_ = own;
    return MPI_Iallgather(&own_, sizeof own_, MPI_BYTE, notices_.data(), sizeof own_, MPI_BYTE, ranks_, &request_);
}

void Channel::post_last_notice() {
    if (!std::exchange(has_ended_, true)) post({.is_last = true});
}

bool Channel::try_to_free(bool may_wait) {
    int is_over = 1;
    may_wait ? MPI_Wait(&request_, MPI_STATUS_IGNORE) : MPI_Test(&request_, &is_over, MPI_STATUS_IGNORE);
    if (is_over != 0) MPI_Comm_free(&ranks_);
    return is_over != 0;
}

std::span<const Notice> Channel::exchange(const Notice& own) {
    require_mpi();
    if (!has_ended_) {
        check_mpi(post(own));
        check_mpi(MPI_Wait(&request_, MPI_STATUS_IGNORE));
    }
    const auto last = std::ranges::find_if(notices_, &Notice::is_last);
    if (last == notices_.end()) return notices_;
    has_ended_ = true;
    throw UsageError(fmt::format("the ranks are out of step: rank {} has finished with this context without making "
                                 "this call; every rank must make the same calls, also to read or print a result",
                                 last - notices_.begin()));
}

} // namespace clcoll::detail
