#pragma once
// How a trace finds the watches of ir/watch.hpp.

#include "base/restore.hpp"
#include "trace/tracer.hpp"

namespace clcoll::detail::tracing {

/// Gives a function that has watches its `recording`.
void trace_watches(Function& function, TraceRequest request);

/// Until the end of the scope, watched values belong to this step of a loop.
class WatchedStep {
public:
    explicit WatchedStep(Value step);
    ~WatchedStep();
    WatchedStep(const WatchedStep&) = delete;
    WatchedStep& operator=(const WatchedStep&) = delete;

private:
    /// Null unless it records watches.
    Tracer* tracer_;
};

/// Until the end of the scope, the running trace passes over every `watch`.
class WatchesLeftOut {
public:
    WatchesLeftOut();

private:
    Restore<bool> leaving_out_;
};

/// A `while_loop` that counts its steps, for the watches in it.
void run_counting_steps(std::span<Value> state, const Body& test, Body step);

} // namespace clcoll::detail::tracing
