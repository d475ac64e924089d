#pragma once
// The functions that the tests over host memory share, so that they share their kernels, and what std makes of them.

#include "algorithm_inputs.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

namespace test {

/// Applying it twice never looks like applying it once.
inline constexpr auto stir = [](auto x) { return x * 5U + 1U; };
inline constexpr auto blend = [](auto x, auto y) { return x * 3U - y; };
inline constexpr auto has_low_bit = [](auto x) { return (x & 1U) != 0U; };
/// Fails on a zero.
inline constexpr auto divide_into = [](auto x) { return 4'000'000'000U / x; };

/// Goes to the device, and ends in part of a tile.
inline constexpr std::int64_t past_threshold = clcoll::device_threshold + 4099;

inline Words blended(const Words& a, const Words& b) {
    Words results(a.size());
    std::transform(a.begin(), a.end(), b.begin(), results.begin(), blend);
    return results;
}

template <class T, class Op = std::plus<>>
std::vector<T> running_totals(std::vector<T> values, const Op& op = {}) {
    std::partial_sum(values.begin(), values.end(), values.begin(), op);
    return values;
}

inline std::uint64_t total_of(const Words& values) {
    return std::accumulate(values.begin(), values.end(), std::uint64_t{0});
}

/// `values`, with `front` written over their start.
inline Words overwritten(Words values, const Words& front, std::int64_t offset = 0) {
    std::ranges::copy(front, values.begin() + offset);
    return values;
}

} // namespace test
