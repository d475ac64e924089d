#include "runtime/timer.hpp"

#include "runtime/check.hpp"
#include "runtime/devices/device_memory.hpp"
#include "runtime/process/fork.hpp"
#include "timeline/trace_file.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <utility>

namespace clcoll::detail::runtime {
namespace {

std::optional<std::int64_t> profiled(cl_event event, cl_profiling_info what) {
    cl_ulong time = 0;
    if (clGetEventProfilingInfo(event, what, sizeof time, &time, nullptr) != CL_SUCCESS) return std::nullopt;
    return static_cast<std::int64_t>(time);
}

bool is_over(cl_event event) {
    cl_int status = CL_COMPLETE;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    return status <= CL_COMPLETE;
}

} // namespace

/// Guarded by the timeline's lock.
struct Timer::Clock {
    /// OpenCL 1.2 cannot read both clocks at once. But each command is stamped as queued while the host enqueues it,
    /// which bounds their difference from both sides. Moving no more than that demands also follows a drift.
    void settle(timeline::Span& span, cl_event event) {
        const auto queued = profiled(event, CL_PROFILING_COMMAND_QUEUED);
        const auto start = profiled(event, CL_PROFILING_COMMAND_START);
        const auto end = profiled(event, CL_PROFILING_COMMAND_END);
        if (!queued || !start || !end) {
            span.name += ", which failed";
            return;
        }
        offset = std::clamp(offset, span.start - *queued, span.end - *queued);
        if (!span.is_estimated) span.start = *start + offset;
        if (span.row < timeline::upload_row) span.start = std::max(span.start, row_ends[span.row]);
        span.end = row_ends[span.row] = std::max(*end + offset, span.start);
    }

    std::int64_t offset = std::numeric_limits<std::int64_t>::min();
    std::map<int, std::int64_t> row_ends;
};

Timer::Timer(boost::compute::context context, const DeviceInfo& info)
    : context_(std::move(context)), id_(info.id), device_(timeline::new_device(info.name)),
      clock_(std::make_shared<Clock>()) {
    timeline::start_trace_if_asked();
}

cl_command_queue Timer::own_queue(std::size_t number) {
    const std::lock_guard lock(mutex_);
    if (queues_[number].get() == nullptr) {
        cl_int code = CL_SUCCESS;
        cl_command_queue queue = clCreateCommandQueue(context_.get(), id_, CL_QUEUE_PROFILING_ENABLE, &code);
        check(code, "clCreateCommandQueue");
        queues_[number] = boost::compute::command_queue(queue, false);
    }
    return queues_[number].get();
}

/// A fill of one word, since NVIDIA's and Intel's drivers leave some times of a marker at zero.
boost::compute::event Timer::stamp_after(cl_event command) {
    cl_command_queue queue = own_queue(2);
    const cl_uint word = 0;
    const std::lock_guard lock(mutex_);
    if (stamped_.get() == nullptr) stamped_ = create_buffer(context_, CL_MEM_READ_WRITE, sizeof word);
    boost::compute::event stamp;
    check(clEnqueueFillBuffer(queue, stamped_.get(), &word, sizeof word, 0, sizeof word, 1, &command, &stamp.get()),
          "clEnqueueFillBuffer");
    check(clFlush(queue), "clFlush");
    return stamp;
}

std::uint64_t Timer::add(timeline::Span span, cl_command_queue queue, cl_event command) {
    span.device = device_;
    boost::compute::event event(command);
    // A queue that the user shares cannot be replaced. A command on another one at least shows when this one ends.
    if ((boost::compute::command_queue(queue).get_properties() & CL_QUEUE_PROFILING_ENABLE) == 0) {
        event = stamp_after(command);
        span.end = timeline::now();
        span.is_estimated = true;
    }
    return timeline::add(std::move(span), [clock = clock_, event](timeline::Span& own, bool may_wait) mutable {
        if (is_forked_child()) {
            event.get() = nullptr; // Releasing it would call the driver.
            return true;
        }
        if (may_wait) clWaitForEvents(1, &event.get());
        if (!may_wait && !is_over(event.get())) return false;
        clock->settle(own, event.get());
        return true;
    });
}

timeline::Span Timer::transfer(timeline::Kind kind, std::int64_t bytes) const {
    return {.kind = kind,
            .name = std::string(name_of(kind)),
            .bytes = bytes,
            .device = device_,
            .row = kind == timeline::Kind::upload ? timeline::upload_row : timeline::download_row,
            .start = timeline::now()};
}

cl_command_queue TimedTransfer::begin() {
    cl_command_queue queue = timer_->transfer_queue(kind_);
    began_ = timeline::now();
    return queue;
}

cl_int TimedTransfer::end(cl_event done, std::uint64_t after) {
    timeline::Span span = timer_->transfer(kind_, bytes_);
    span.end = std::exchange(span.start, began_);
    span.after = {after};
    timeline::HostSpan wait({.kind = timeline::Kind::wait, .name = "wait for " + span.name});
    // First, since the driver uses the host's memory until then, whatever may be thrown.
    const cl_int code = clWaitForEvents(1, &done);
    wait.span.after = {timer_->add(std::move(span), timer_->transfer_queue(kind_), done)};
    return code;
}

} // namespace clcoll::detail::runtime
