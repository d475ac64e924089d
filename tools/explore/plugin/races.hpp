#pragma once
// Two work-items of a group race if they touch the same byte with no barrier between, unless both only read, both are
// atomic, or both write the same value.

#include "trace.hpp"

#include <span>

namespace clcoll::explore {

struct Access {
    Lane lane;
    int site;
    std::size_t step;
};

struct Race {
    const Access* access;
    /// One of the accesses that it races with.
    const Access* rival;
};

/// Each of `accesses` that races, once and in order. No barrier may lie between any of them.
std::vector<Race> find_races(std::span<const Access> accesses, const GroupTrace& trace);

} // namespace clcoll::explore
