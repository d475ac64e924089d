#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <vector>

namespace bench {

using Clock = std::chrono::steady_clock;

inline double microseconds_since(Clock::time_point start) {
    return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

double median(std::vector<double> samples);

struct Timing {
    std::vector<double> microseconds;
    /// With its builds, unless a cache has them.
    double first_microseconds = 0;
    /// Untimed ones too.
    std::int64_t runs = 0;
};

/// Gives each function `turns` turns, interleaved, so that a drifting clock rate or load falls on all alike. Where
/// `own_times` has a function, that says how long each run took.
std::vector<Timing> time_in_turns(const std::vector<std::function<void()>>& functions, int turns,
                                  const std::vector<std::function<double()>>& own_times = {});

} // namespace bench
