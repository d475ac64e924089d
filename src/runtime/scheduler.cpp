#include "runtime/scheduler.hpp"

#include "runtime/check.hpp"
#include "timeline/timeline.hpp"

#include <algorithm>
#include <utility>

namespace clcoll::detail::runtime {
namespace {

// A queue holds at most twice this many commands, or a host that never reads would fill its memory with them.
constexpr std::uint64_t backlog = 1024;

boost::compute::command_queue make_queue(const boost::compute::context& context, const boost::compute::device& device,
                                         bool profiles = false) {
    cl_int code = CL_SUCCESS;
    cl_command_queue queue =
        clCreateCommandQueue(context.get(), device.id(), profiles ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    check(code, "clCreateCommandQueue");
    return boost::compute::command_queue(queue, false);
}

} // namespace

Event::Event(cl_event event, std::size_t queue_index, std::uint64_t number, Counters& counters)
    : handle(event, false), queue(queue_index), serial(number), counters_(counters) {
    counters_.live_events.fetch_add(1, std::memory_order_relaxed);
}

Event::~Event() { counters_.live_events.fetch_sub(1, std::memory_order_relaxed); }

void Event::wait() const { check(try_wait(), "waiting for a kernel"); }

cl_int Event::try_wait() const {
    if (!timeline::is_on()) return clWaitForEvents(1, &handle.get());
    const timeline::HostSpan waiting(
        {.kind = timeline::Kind::wait, .name = "wait for queue " + std::to_string(queue + 1), .after = {span}});
    return clWaitForEvents(1, &handle.get());
}

bool Event::poll() const {
    cl_int status = CL_QUEUED;
    check(clGetEventInfo(handle.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr),
          "clGetEventInfo");
    if (status < 0) throw_failed_command(status);
    return status == CL_COMPLETE;
}

Scheduler::Scheduler(boost::compute::context context, const DeviceInfo& device, Counters& counters,
                     cl_command_queue shared)
    : context_(std::move(context)), device_(device.id), overlaps_(device.overlaps_kernels), counters_(counters),
      uploads_(make_queue(context_, device_)), downloads_(overlaps_ ? make_queue(context_, device_) : uploads_) {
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
        if (queue.is_handed_out || !queue.tail) continue;
        if (queue.twin.get() == nullptr) queue.twin = make_queue(context_, device_, is_wanted);
        // The two are then as one in-order queue.
        check(clEnqueueBarrierWithWaitList(queue.twin.get(), 1, &queue.tail->handle.get(), nullptr),
              "clEnqueueBarrierWithWaitList");
    }
    for (Queue& queue : queues_) {
        if (!queue.is_handed_out) std::swap(queue.handle, queue.twin);
    }
    is_profiling_ = is_wanted;
}

Placement Scheduler::place(std::span<const Access> accesses) {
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
        if (event != nullptr && event->queue != placement.queue_index) placement.waits.push_back(event->handle.get());
    }
    placement.queue = queue_at(placement.queue_index);
    return placement;
}

std::size_t Scheduler::least_busy_queue() {
    std::size_t oldest = 0;
    for (std::size_t i = 0; i < queue_count; ++i) {
        const EventPtr tail = queues_[i].tail;
        if (!tail || is_finished(*tail)) return i;
        if (tail->serial < queues_[oldest].tail->serial) oldest = i;
    }
    return oldest;
}

EventPtr Scheduler::commit(const Placement& placement, std::span<const Access> accesses, cl_event event) {
    Queue& queue = queues_[placement.queue_index];
    EventPtr command = std::make_shared<const Event>(event, placement.queue_index, ++serial_, counters_);
    queue.tail = command;
    for (const Access& access : accesses) {
        if (access.is_write) {
            access.log->record_write(command);
        } else {
            access.log->record_read(command);
        }
    }
    // Starts the work, and lets other queues wait for it.
    check(clFlush(placement.queue), "clFlush");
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

std::array<EventPtr, queue_count> Scheduler::tails() const {
    std::array<EventPtr, queue_count> events;
    std::ranges::transform(queues_, events.begin(), &Queue::tail);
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
