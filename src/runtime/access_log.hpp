#pragma once
// The ordering rule for one buffer: a reader waits for the last write, and a writer for that and the reads since.

#include <array>
#include <concepts>
#include <cstddef>
#include <utility>

namespace clcoll::detail::runtime {

/// A nullable handle to a command on one of several in-order queues.
template <class Handle>
concept QueuedEvent = std::semiregular<Handle> && requires(const Handle& event) {
    static_cast<bool>(event);
    { event->queue } -> std::convertible_to<std::size_t>;
};

/// Keeps one read per queue: on an in-order queue a later read implies the earlier ones, so the log cannot grow.
template <QueuedEvent Handle, std::size_t Queues>
class AccessLog {
public:
    template <std::invocable<const Handle&> Visit>
    void before_read(Visit&& visit) const {
        if (write_) visit(write_);
    }

    template <std::invocable<const Handle&> Visit>
    void before_write(Visit&& visit) const {
        before_read(visit);
        for (const Handle& read : reads_) {
            if (read) visit(read);
        }
    }

    void record_read(const Handle& event) { reads_[event->queue] = event; }

    /// `event` must have waited for everything that `before_write` gave.
    void record_write(const Handle& event) {
        write_ = event;
        reads_ = {};
    }

    /// Drops finished commands, each on its own account: reads outlive the write they followed.
    template <std::predicate<const Handle&> Finished>
    void prune(Finished&& finished) {
        if (write_ && finished(write_)) write_ = {};
        for (Handle& read : reads_) {
            if (read && finished(read)) read = {};
        }
    }

private:
    Handle write_{};
    std::array<Handle, Queues> reads_{};
};

} // namespace clcoll::detail::runtime
