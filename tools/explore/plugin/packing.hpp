#pragma once
// Compact forms of a step's numbers, which viewer/steps.js unpacks.

#include "trace.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace clcoll::explore {

/// The lanes' values as runs of four numbers: first work-item, count, first value and stride.
inline std::vector<std::int64_t> packed_runs(std::span<const Lane> lanes) {
    const auto value = [&](std::size_t k) { return static_cast<std::int64_t>(lanes[k].event->value); };
    std::vector<std::int64_t> runs;
    for (std::size_t first = 0, end = 0; first < lanes.size(); first = end) {
        const std::int64_t stride = first + 1 < lanes.size() ? value(first + 1) - value(first) : 0;
        end = first + 1;
        while (end < lanes.size() && lanes[end].item == lanes[end - 1].item + 1 &&
               value(end) - value(end - 1) == stride)
            ++end;
        runs.insert(runs.end(), {static_cast<std::int64_t>(lanes[first].item), static_cast<std::int64_t>(end - first),
                                 value(first), stride});
    }
    return runs;
}

/// As floats where that loses nothing.
inline Json packed_values(const std::vector<double>& values) {
    const std::vector<float> floats(values.begin(), values.end());
    const auto same = [](double a, double b) { return a == b || std::isnan(a); };
    return std::equal(values.begin(), values.end(), floats.begin(), same) ? detail::packed_numbers(floats)
                                                                          : detail::packed_numbers(values);
}

} // namespace clcoll::explore
