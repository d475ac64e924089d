// The program defines OpenCL's entry points itself, so clcoll's calls come here and are passed on to the loader.
// A call that is not listed counts as clcoll's own time: the figure can only err against clcoll.

#include "costs/driver_clock.hpp"

#include <CL/cl.h>
#include <dlfcn.h>

#include <utility>

namespace bench {
namespace {

constinit thread_local Clock::duration time_in_driver{};
constinit thread_local std::int64_t driver_calls = 0;
constinit thread_local bool in_driver = false;

template <class Result, class... Parameters>
[[gnu::noinline]] Result call_timed(Result (*function)(Parameters...), Parameters... arguments) {
    // A driver may call its own entry points.
    if (std::exchange(in_driver, true)) return function(arguments...);
    const Clock::time_point start = Clock::now();
    const Result result = function(arguments...);
    time_in_driver += Clock::now() - start;
    ++driver_calls;
    in_driver = false;
    return result;
}

cl_int do_nothing() { return CL_SUCCESS; }

/// The median span around `calls` timed calls that do nothing.
double empty_span_microseconds(int calls) {
    std::vector<double> samples(2001);
    for (double& sample : samples) {
        const HostTime start = HostTime::now();
        for (int call = 0; call < calls; ++call) call_timed(do_nothing);
        sample =
            std::chrono::duration<double, std::micro>(HostTime::now().outside_driver - start.outside_driver).count();
    }
    return median(std::move(samples));
}

} // namespace

HostTime HostTime::now() { return {Clock::now() - time_in_driver, bench::driver_calls}; }

DriverClock::DriverClock() : cost_per_span_(empty_span_microseconds(0)) {
    constexpr int calls = 32;
    cost_per_call_ = (empty_span_microseconds(calls) - cost_per_span_) / calls;
}

double DriverClock::microseconds_between(const HostTime& start, const HostTime& end) const {
    const std::chrono::duration<double, std::micro> span = end.outside_driver - start.outside_driver;
    return span.count() - cost_per_span_ - cost_per_call_ * static_cast<double>(end.driver_calls - start.driver_calls);
}

} // namespace bench

#define FORWARD(name, ...)                                                                                             \
    static const auto next = reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name));                               \
    return bench::call_timed(next, __VA_ARGS__)

extern "C" {

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
    FORWARD(clSetKernelArg, kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* waits,
                              cl_event* event) {
    FORWARD(clEnqueueNDRangeKernel, queue, kernel, rank, offset, global, local, wait_count, waits, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void* out, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    FORWARD(clEnqueueReadBuffer, queue, buffer, blocking, offset, size, out, wait_count, waits, event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    FORWARD(clEnqueueFillBuffer, queue, buffer, pattern, pattern_size, offset, size, wait_count, waits, event);
}

cl_int clGetEventInfo(cl_event event, cl_event_info what, size_t size, void* value, size_t* size_out) {
    FORWARD(clGetEventInfo, event, what, size, value, size_out);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event) {
    FORWARD(clEnqueueMarkerWithWaitList, queue, wait_count, waits, event);
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) { FORWARD(clWaitForEvents, count, events); }
cl_int clRetainEvent(cl_event event) { FORWARD(clRetainEvent, event); }
cl_int clReleaseEvent(cl_event event) { FORWARD(clReleaseEvent, event); }
cl_int clFlush(cl_command_queue queue) { FORWARD(clFlush, queue); }
cl_int clFinish(cl_command_queue queue) { FORWARD(clFinish, queue); }

} // extern "C"
