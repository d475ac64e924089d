#pragma once
// Puts one device's commands on the timeline, with the times of OpenCL's profiling moved to the host's clock.

#include "runtime/devices/device_info.hpp"
#include "timeline/timeline.hpp"

#include <boost/compute/command_queue.hpp>

#include <array>
#include <memory>
#include <mutex>

namespace clcoll::detail::runtime {

class Timer {
public:
    Timer(boost::compute::context context, const DeviceInfo& info);

    const std::shared_ptr<const timeline::Device>& device() const { return device_; }

    /// Adds a command that went to `queue` between the host's `span.start` and `span.end`, and gives its span's id.
    std::uint64_t add(timeline::Span span, cl_command_queue queue, cl_event command);

    /// A profiling queue for uploads, or for downloads.
    cl_command_queue transfer_queue(timeline::Kind kind) { return own_queue(kind == timeline::Kind::upload ? 0 : 1); }
    /// An upload or download that begins now.
    timeline::Span transfer(timeline::Kind kind, std::int64_t bytes) const;

private:
    struct Clock;

    cl_command_queue own_queue(std::size_t number);
    boost::compute::event stamp_after(cl_event command);

    boost::compute::context context_;
    cl_device_id id_;
    std::shared_ptr<const timeline::Device> device_;
    /// Shared with the spans that have yet to be settled.
    std::shared_ptr<Clock> clock_;
    std::mutex mutex_;
    /// For uploads, downloads and stamps. Each is made when it is first needed.
    std::array<boost::compute::command_queue, 3> queues_;
    boost::compute::buffer stamped_;
};

/// One blocking upload or download, and the host's wait for it. It does nothing while the timeline is off.
class TimedTransfer {
public:
    TimedTransfer(Timer& timer, timeline::Kind kind, std::int64_t bytes)
        : timer_(timeline::is_on() ? &timer : nullptr), kind_(kind), bytes_(bytes) {}

    explicit operator bool() const { return timer_ != nullptr; }

    /// The queue to use in place of `plain`. Call it just before enqueuing.
    cl_command_queue queue(cl_command_queue plain) { return timer_ != nullptr ? begin() : plain; }
    /// `after` is the span that wrote what it reads.
    cl_int wait(cl_event done, std::uint64_t after = 0) {
        return timer_ != nullptr ? end(done, after) : clWaitForEvents(1, &done);
    }

private:
    cl_command_queue begin();
    cl_int end(cl_event done, std::uint64_t after);

    Timer* timer_;
    timeline::Kind kind_;
    std::int64_t bytes_;
    std::int64_t began_ = 0;
};

} // namespace clcoll::detail::runtime
