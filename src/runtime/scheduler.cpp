#include "runtime/scheduler.hpp"

#include "runtime/check.hpp"
#include "timeline/timeline.hpp"

#include <algorithm>
#include <utility>

namespace clcoll::detail::runtime {
namespace {

// A queue holds at most twice this many commands, or a host that never reads would fill its memory with them.
constexpr std::uint64_t backlog = 1024;
/// Every so many commands take an event, which bounds what a wait for one of the others waits for too.
constexpr std::uint64_t longest_unmarked_run = 64;

boost::compute::command_queue make_queue(const boost::compute::context& context, const boost::compute::device& device,
                                         bool profiles = false) {
    cl_int code = CL_SUCCESS;
    cl_command_queue queue =
        clCreateCommandQueue(context.get(), device.id(), profiles ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    check(code, "clCreateCommandQueue");
    return boost::compute::command_queue(queue, false);
}

} // namespace

Event::Event(cl_event event, const Placement& placement, std::uint64_t number, Counters& counters)
    : queue(placement.queue_index), serial(number), handle_(event), queue_handle_(placement.queue),
      counters_(counters) {
    counters_.live_events.fetch_add(1, std::memory_order_relaxed);
}

Event::~Event() {
    if (handle() != nullptr) clReleaseEvent(handle());
    counters_.live_events.fetch_sub(1, std::memory_order_relaxed);
}

void Event::cover_with(cl_event later) const {
    check(clRetainEvent(later), "clRetainEvent");
    handle_ = later;
}

cl_int Event::wait_in_driver() const {
    cl_event event = handle();
    return event != nullptr ? clWaitForEvents(1, &event) : clFinish(queue_handle_);
}

void Event::wait() const { check(try_wait(), "waiting for a kernel"); }

cl_int Event::try_wait() const {
    if (!timeline::is_on()) return wait_in_driver();
    const timeline::HostSpan waiting(
        {.kind = timeline::Kind::wait, .name = "wait for queue " + std::to_string(queue + 1), .after = {span}});
    return wait_in_driver();
}

bool Event::poll() const {
    if (handle() == nullptr) return false;
    cl_int status = CL_QUEUED;
    check(clGetEventInfo(handle(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr),
          "clGetEventInfo");
    if (status < 0) throw_failed_command(status);
    return status == CL_COMPLETE;
}

Scheduler::Scheduler(boost::compute::context context, const DeviceInfo& device, Counters& counters,
                     cl_command_queue shared)
    : context_(std::move(context)), device_(device.id), overlaps_(device.overlaps_kernels),
      needs_events_(device.needs_events), counters_(counters), uploads_(make_queue(context_, device_)),
      downloads_(overlaps_ ? make_queue(context_, device_) : uploads_) {
    if (shared != nullptr) queues_[shared_index].handle = boost::compute::command_queue(shared);
    queues_[shared_index].is_handed_out = shared != nullptr;
}

cl_command_queue Scheduler::queue_at(std::size_t index) {
    Queue& queue = queues_[index];
    if (queue.handle.get() == nullptr) queue.handle = make_queue(context_, device_, is_profiling_);
    return queue.handle.get();
}

void Scheduler::set_profiling(bool is_wanted) {
    if (is_profiling_ == is_wanted) return;
    // All that can fail comes before any queue gives way.
    for (Queue& queue : queues_) {
        if (queue.is_handed_out || !queue.tail || is_known_finished(*queue.tail)) continue;
        mark(*queue.tail);
        if (queue.twin.get() == nullptr) queue.twin = make_queue(context_, device_, is_wanted);
        // The two are then as one in-order queue.
        cl_event last = queue.tail->handle();
        check(clEnqueueBarrierWithWaitList(queue.twin.get(), 1, &last, nullptr), "clEnqueueBarrierWithWaitList");
    }
    for (Queue& queue : queues_) {
        if (!queue.is_handed_out) std::swap(queue.handle, queue.twin);
    }
    is_profiling_ = is_wanted;
}

Placement Scheduler::place(std::span<const Access> accesses, bool is_brief) {
    std::array<const Event*, queue_count> latest{};
    const auto depend_on = [&](const EventPtr& event) {
        const Event*& known = latest[event->queue];
        if (!is_known_finished(*event) && (known == nullptr || known->serial < event->serial)) known = event.get();
    };
    for (const Access& access : accesses) {
        if (access.is_write) {
            access.log->before_write(depend_on);
        } else {
            access.log->before_read(depend_on);
        }
    }

    // Following the last command of a queue costs no event, and waits for nothing unrelated.
    const Event* followed = nullptr;
    for (const Event* event : latest) {
        const bool is_tail = event != nullptr && event == queues_[event->queue].tail.get();
        if (is_tail && (followed == nullptr || followed->serial < event->serial)) followed = event;
    }
    Placement placement;
    const bool has_choice = overlaps_ && std::ranges::none_of(accesses, &Access::is_shared);
    placement.queue_index = !has_choice ? shared_index : followed != nullptr ? followed->queue : least_busy_queue();
    for (const Event* event : latest) {
        if (event == nullptr || event->queue == placement.queue_index) continue;
        mark(*event);
        placement.waits.push_back(event->handle());
    }
    placement.queue = queue_at(placement.queue_index);
    const Queue& queue = queues_[placement.queue_index];
    if (is_brief && !needs_events_ && placement.waits.empty() && !queue.is_handed_out && !is_profiling_) {
        placement.takes_event = (queue.commands + 1) % longest_unmarked_run == 0;
    } else {
        mark_tail(placement.queue_index);
    }
    return placement;
}

void Scheduler::mark(const Event& event) {
    if (event.handle() == nullptr && !is_known_finished(event)) mark_tail(event.queue);
}

void Scheduler::mark_tail(std::size_t index) {
    Queue& queue = queues_[index];
    if (queue.unmarked.empty()) return;
    boost::compute::event marker;
    check(clEnqueueMarkerWithWaitList(queue.handle.get(), 0, nullptr, &marker.get()), "clEnqueueMarkerWithWaitList");
    check(clFlush(queue.handle.get()), "clFlush");
    cover_unmarked(queue, marker.get());
}

void Scheduler::cover_unmarked(Queue& queue, cl_event later) {
    for (; !queue.unmarked.empty(); queue.unmarked.pop_back()) {
        // Most are no longer in any log.
        if (queue.unmarked.back().use_count() > 1) queue.unmarked.back()->cover_with(later);
    }
    queue.marked = queue.tail;
}

std::size_t Scheduler::least_busy_queue() {
    std::size_t oldest = 0;
    for (std::size_t i = 0; i < queue_count; ++i) {
        // What follows the last marked command is too brief to count.
        if (!queues_[i].marked || is_finished(*queues_[i].marked)) return i;
        if (queues_[i].tail->serial < queues_[oldest].tail->serial) oldest = i;
    }
    return oldest;
}

EventPtr Scheduler::commit(const Placement& placement, std::span<const Access> accesses, cl_event event) {
    Queue& queue = queues_[placement.queue_index];
    EventPtr command = std::make_shared<const Event>(event, placement, ++serial_, counters_);
    queue.tail = command;
    for (const Access& access : accesses) {
        if (access.is_write) {
            access.log->record_write(command);
        } else {
            access.log->record_read(command);
        }
    }
    if (placement.takes_event) {
        cover_unmarked(queue, event);
        // Starts the work, and lets other queues wait for it.
        check(clFlush(placement.queue), "clFlush");
    } else {
        queue.unmarked.push_back(command);
    }
    limit_backlog(queue);
    return command;
}

void Scheduler::limit_backlog(Queue& queue) {
    if (++queue.commands % backlog != 0) return;
    if (const EventPtr earlier = std::exchange(queue.milestone, queue.tail)) {
        earlier->wait();
        note_finished(*earlier);
    }
}

cl_command_queue Scheduler::queue_ending_in(const Event& event) const {
    const Queue& queue = queues_[event.queue];
    return queue.tail.get() == &event ? queue.handle.get() : nullptr;
}

std::array<EventPtr, queue_count> Scheduler::unfinished_tails() const {
    std::array<EventPtr, queue_count> events;
    std::ranges::transform(queues_, events.begin(), [this](const Queue& queue) {
        // The timeline shows each wait, however short.
        return queue.tail && (is_profiling_ || !is_known_finished(*queue.tail)) ? queue.tail : nullptr;
    });
    return events;
}

bool Scheduler::is_finished(const Event& event) {
    if (is_known_finished(event)) return true;
    if (!event.poll()) return false;
    note_finished(event);
    return true;
}

void Scheduler::note_finished(const Event& event) {
    Queue& queue = queues_[event.queue];
    queue.finished = std::max(queue.finished, event.serial);
    std::erase_if(queue.unmarked, [this](const EventPtr& brief) { return is_known_finished(*brief); });
}

bool Scheduler::settle(BufferLog& log, bool may_poll) {
    bool is_idle = true;
    log.prune([&](const EventPtr& event) {
        const bool finished = may_poll && is_idle ? is_finished(*event) : is_known_finished(*event);
        is_idle = is_idle && finished;
        return finished;
    });
    return is_idle;
}

} // namespace clcoll::detail::runtime
