#pragma once
// Separates a thread's own time from the time it spends inside OpenCL calls.

#include "harness/timing.hpp"

#include <cstdint>

namespace bench {

/// A point on this thread's clock, which stops during OpenCL calls.
struct HostTime {
    Clock::time_point outside_driver;
    std::int64_t driver_calls;

    static HostTime now();
};

/// Measures spans of `HostTime`, less what the measuring itself adds.
class DriverClock {
public:
    DriverClock();

    double microseconds_between(const HostTime& start, const HostTime& end) const;

private:
    double cost_per_span_ = 0;
    double cost_per_call_ = 0;
};

} // namespace bench
