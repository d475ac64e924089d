#pragma once
// Places commands on a few in-order queues: dependent work stays on one, independent work spreads out.
// An event and a flush cost a brief command as much again, so it goes without. If another queue or a poll turns out to
// need one, or longer work is to follow, a marker gives an event to all the commands before it.
// Not thread-safe; the engine's lock guards it and every access log.

#include "runtime/access_log.hpp"
#include "runtime/counters.hpp"
#include "runtime/devices/device_info.hpp"

#include <boost/compute/command_queue.hpp>
#include <boost/container/small_vector.hpp>

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace clcoll::detail::runtime {

inline constexpr std::size_t queue_count = 4;

struct Placement;

class Event {
public:
    /// `event` may be null.
    Event(cl_event event, const Placement& placement, std::uint64_t number, Counters& counters);
    Event(const Event&) = delete;
    Event& operator=(const Event&) = delete;
    ~Event();

    /// Needs no lock. Throws `DeviceError` if the command failed.
    void wait() const;
    /// The same, but gives the driver's code.
    cl_int try_wait() const;
    /// False while it has no handle.
    bool poll() const;
    /// Null until `cover_with`, if the command was enqueued without one.
    cl_event handle() const { return handle_; }
    /// That of a later command on the same queue.
    void cover_with(cl_event later) const;

    const std::size_t queue;
    /// Rises with each command, over all queues.
    const std::uint64_t serial;
    /// Its id on the timeline, or 0. Set before the engine's lock lets anyone else see the event.
    mutable std::uint64_t span = 0;

private:
    cl_int wait_in_driver() const;

    mutable std::atomic<cl_event> handle_;
    cl_command_queue queue_handle_;
    Counters& counters_;
};

using EventPtr = std::shared_ptr<const Event>;
using BufferLog = AccessLog<EventPtr, queue_count>;

struct Access {
    BufferLog* log;
    bool is_write;
    /// Other OpenCL code uses the buffer too, and only the shared queue's order protects it.
    bool is_shared = false;
};

/// Where a command goes, and the events on other queues that it must wait for.
struct Placement {
    std::size_t queue_index = 0;
    cl_command_queue queue = nullptr;
    boost::container::small_vector<cl_event, queue_count> waits;
    bool takes_event = true;

    cl_uint wait_count() const { return static_cast<cl_uint>(waits.size()); }
    const cl_event* wait_list() const { return waits.empty() ? nullptr : waits.data(); }
};

class Scheduler {
public:
    /// `shared` becomes the shared queue, if it is not null.
    Scheduler(boost::compute::context context, const DeviceInfo& device, Counters& counters,
              cl_command_queue shared = nullptr);

    /// A command `is_brief` if nobody would mind waiting for some dozens of its kind.
    Placement place(std::span<const Access> accesses, bool is_brief = false);
    /// Takes over `event`, that of the command that was enqueued as placed, if it took one.
    EventPtr commit(const Placement& placement, std::span<const Access> accesses, cl_event event);
    /// Gives it a handle, unless it has one or is known to have finished.
    void mark(const Event& event);

    /// For the host's transfers, which should never sit behind a kernel they do not need.
    cl_command_queue upload_queue() const { return uploads_.get(); }
    cl_command_queue download_queue() const { return downloads_.get(); }
    /// The one queue that other OpenCL code may use too.
    cl_command_queue shared_queue() {
        mark_tail(shared_index);
        queues_[shared_index].is_handed_out = true;
        return queue_at(shared_index);
    }
    /// Profiling doubles the cost of a launch, and is fixed when a queue is made. So each queue gives way to a twin,
    /// unless other code has its handle.
    void set_profiling(bool is_wanted);
    bool is_profiling() const { return is_profiling_; }
    /// The queue that `event` is the last command of, or null.
    cl_command_queue queue_ending_in(const Event& event) const;
    /// The last command of each queue, or null if that is known to have finished and is not being timed.
    std::array<EventPtr, queue_count> unfinished_tails() const;

    /// From what is known already; asks no driver.
    bool is_known_finished(const Event& event) const { return event.serial <= queues_[event.queue].finished; }
    bool is_finished(const Event& event);
    void note_finished(const Event& event);
    /// Drops finished events, and says whether all were.
    bool settle(BufferLog& log, bool may_poll);

private:
    struct Queue {
        boost::compute::command_queue handle;
        /// The one that is not in use. Another thread may still be reading through it.
        boost::compute::command_queue twin;
        bool is_handed_out = false;
        std::uint64_t finished = 0;
        EventPtr tail;
        /// The last command that has a handle, and those since.
        EventPtr marked;
        std::vector<EventPtr> unmarked;
        std::uint64_t commands = 0;
        EventPtr milestone;
    };

    static constexpr std::size_t shared_index = 0;

    cl_command_queue queue_at(std::size_t index);
    std::size_t least_busy_queue();
    void mark_tail(std::size_t index);
    static void cover_unmarked(Queue& queue, cl_event later);
    void limit_backlog(Queue& queue);

    boost::compute::context context_;
    boost::compute::device device_;
    bool overlaps_;
    bool needs_events_;
    bool is_profiling_ = false;
    Counters& counters_;
    boost::compute::command_queue uploads_;
    boost::compute::command_queue downloads_;
    std::array<Queue, queue_count> queues_;
    std::uint64_t serial_ = 0;
};

} // namespace clcoll::detail::runtime
