#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <concepts>

namespace demo {

template <std::invocable F>
double milliseconds(const F& work) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    work();
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

inline constexpr int timed_runs = 5;

/// The median time, after one run that builds the kernels.
template <std::invocable F>
double warm_milliseconds(const F& work) {
    work();
    std::array<double, timed_runs> times{};
    for (double& time : times) time = milliseconds(work);
    std::ranges::sort(times);
    return times[timed_runs / 2];
}

} // namespace demo
