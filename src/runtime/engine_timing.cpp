// How the engine enqueues while the timeline is on.

#include "runtime/engine_parts.hpp"

#include <algorithm>
#include <set>

namespace clcoll::detail::runtime {

const std::shared_ptr<const timeline::Device>& Engine::timeline_device() const { return parts_->timer.device(); }

EventPtr Engine::Parts::submit_timed(std::span<const Access> accesses, const char* call,
                                     const std::function<cl_int(const Placement&, cl_event*)>& enqueue,
                                     timeline::Span span) {
    scheduler.set_profiling(timeline::is_on());
    if (!scheduler.is_profiling()) return submit(accesses, call, enqueue);
    std::set<std::uint64_t> earlier;
    const auto depend_on = [&](const EventPtr& event) { earlier.insert(event->span); };
    for (const Access& access : accesses)
        access.is_write ? access.log->before_write(depend_on) : access.log->before_read(depend_on);
    span.after.assign(earlier.begin(), earlier.end());

    cl_command_queue queue = nullptr;
    EventPtr event = submit(accesses, call, [&](const Placement& at, cl_event* done) {
        queue = at.queue;
        span.start = timeline::now();
        const cl_int code = enqueue(at, done);
        span.end = timeline::now();
        return code;
    });
    span.row = static_cast<int>(event->queue);
    event->span = timer.add(std::move(span), queue, event->handle());
    return event;
}

} // namespace clcoll::detail::runtime
