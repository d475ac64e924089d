#pragma once

#include <clcoll/clcoll.hpp>

#include <cstdint>

struct MeasuredSum {
    std::int64_t total;
    clcoll::Stats stats;
};

/// The sum of `f(0)` to `f(n - 1)` without the multiples of five, and what the device did to get it.
MeasuredSum filtered_sum(const clcoll::CLFunction<int(int)>& f, int n);
