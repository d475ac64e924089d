#pragma once
// The engine's state, for the files that define its members.

#include "runtime/backlog.hpp"
#include "runtime/check.hpp"
#include "runtime/engine.hpp"
#include "runtime/mailbox.hpp"
#include "runtime/pinned_memory.hpp"
#include "runtime/pool.hpp"
#include "runtime/process/fork.hpp"
#include "runtime/programs/program_cache.hpp"
#include "runtime/scheduler.hpp"
#include "runtime/timer.hpp"

#include <clcoll/errors.hpp>

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

namespace clcoll::detail::runtime {

inline std::size_t to_size(std::int64_t value) { return static_cast<std::size_t>(value); }
inline cl_mem memory_of(const Buffer& buffer) { return buffer.allocation().memory.get(); }

/// Some drivers take a buffer's memory only at its first use.
template <std::invocable Enqueue, std::invocable MakeRoom>
cl_int retry_with_room(const Enqueue& enqueue, const MakeRoom& make_room) {
    const cl_int code = enqueue();
    if (!may_mean_no_room(code)) return code;
    make_room();
    return enqueue();
}

struct Engine::Parts {
    Parts(const DeviceInfo& facts, const ContextOptions& options, cl_command_queue shared);

    /// Call with the lock held.
    template <std::invocable<const Placement&, cl_event*> Enqueue>
    EventPtr submit(std::span<const Access> accesses, const char* call, const Enqueue& enqueue, bool is_brief = false) {
        cl_event event = nullptr;
        Placement placement = scheduler.place(accesses, is_brief);
        cl_event* done = placement.takes_event ? &event : nullptr;
        check(retry_with_room([&] { return enqueue(placement, done); }, [&] { pool.trim(); }), call);
        return scheduler.commit(placement, accesses, event);
    }

    /// The same for a command that the timeline shows, as what `describe` gives.
    template <std::invocable<const Placement&, cl_event*> Enqueue, std::invocable Describe>
    EventPtr submit(std::span<const Access> accesses, const char* call, const Enqueue& enqueue, bool is_brief,
                    const Describe& describe) {
        if (timeline::is_on() || scheduler.is_profiling()) [[unlikely]]
            return submit_timed(accesses, call, enqueue, describe());
        return submit(accesses, call, enqueue, is_brief);
    }

    EventPtr submit_timed(std::span<const Access> accesses, const char* call,
                          const std::function<cl_int(const Placement&, cl_event*)>& enqueue, timeline::Span span);

    void launch(Program& program, std::span<const Argument> arguments, const NdRange& grid, const Describer* describer);

    bool may_call_driver() const { return !is_abandoned.load(std::memory_order_relaxed) && !is_forked_child(); }

    /// Comes before any lock, which a thread that a forked child lacks may hold.
    void require_driver() const {
        if (!may_call_driver()) throw_driver_is_gone();
    }

    [[noreturn]] static void throw_driver_is_gone();

    void trim_pool() {
        const std::lock_guard lock(mutex);
        pool.trim();
    }

    /// For memory that does not come from the pool, whose idle buffers may yet be in its way.
    template <std::invocable Create>
    auto create_with_room(const Create& create) {
        try {
            return create();
        } catch (const OutOfMemory&) {
            trim_pool();
            return create();
        }
    }

    void wait(const EventPtr& event) {
        if (!event) return;
        event->wait();
        note_finished(*event);
    }

    void note_finished(const Event& event) {
        const std::lock_guard lock(mutex);
        scheduler.note_finished(event);
    }

    EventPtr unfinished_write(const Buffer& buffer) {
        std::unique_lock lock(mutex);
        backlog.clear_way(lock, nullptr, std::array{reads(buffer)});
        EventPtr write;
        scheduler.settle(buffer.allocation().log, false);
        buffer.allocation().log.before_read([&](const EventPtr& event) { write = event; });
        return write;
    }

    /// Orders a shared buffer's next use, on the host too, after all that the shared queue holds now.
    void fence_if_shared(const Buffer& buffer) {
        if (!buffer.is_shared()) return;
        const std::lock_guard lock(mutex);
        submit(std::array{buffer.allocation().access(true)}, "clEnqueueBarrierWithWaitList",
               [](const Placement& at, cl_event* done) {
                   return clEnqueueBarrierWithWaitList(at.queue, at.wait_count(), at.wait_list(), done);
               });
    }

    boost::container::small_vector<EventPtr, queue_count + 1> uses_of(const Allocation& allocation) {
        boost::container::small_vector<EventPtr, queue_count + 1> events;
        const std::lock_guard lock(mutex);
        allocation.log.before_write([&](const EventPtr& event) {
            if (!scheduler.is_known_finished(*event)) events.push_back(event);
        });
        return events;
    }

    /// Before anything but a command of the library writes it.
    void hand_over(const Buffer& buffer) {
        std::unique_lock lock(mutex);
        backlog.clear_way(lock, nullptr, std::array{writes(buffer)});
        buffer.allocation().holds_data = true;
    }

    void wait_for_uses(const Buffer& buffer) {
        hand_over(buffer);
        for (const EventPtr& event : uses_of(buffer.allocation())) wait(event);
    }

    const DeviceInfo& device;
    Counters counters;
    boost::compute::context context;
    /// Guards the scheduler, the pool, every access log and kernel arguments. The cache's lock may be taken inside it.
    std::mutex mutex;
    Scheduler scheduler;
    Pool pool;
    ProgramCache programs;
    Timer timer;
    std::optional<Mailbox> mailbox;
    std::vector<std::unique_ptr<PinnedMemory>> idle_staging;
    std::vector<std::weak_ptr<HeldBack>> held_back;
    std::int64_t launches = 0;
    /// What `is_written_soon` may still spend, in all, before the next new kernel.
    std::atomic<std::chrono::nanoseconds> patience{};
    std::atomic<std::int64_t> turns{0};
    std::atomic<bool> is_abandoned{false};
    /// Last, since its thread uses the others.
    Backlog backlog{mutex, programs, pool};
};

} // namespace clcoll::detail::runtime
