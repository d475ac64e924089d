#pragma once
// Host threads for copying: one core moves a fraction of what the memory and the bus can.

#include <cstdint>
#include <functional>

namespace clcoll::detail::runtime {

/// The threads worth using, the caller's included: one, if the others are already at work beside it.
std::int64_t host_threads();

/// Calls `work` with each number below `count`, on this thread and up to `threads - 1` others, and returns when all
/// calls have. They start in ascending order, so one may wait for those before it. After an exception no more start,
/// and that of the lowest number is thrown.
void in_parallel(std::int64_t count, std::int64_t threads, const std::function<void(std::int64_t)>& work);

} // namespace clcoll::detail::runtime
