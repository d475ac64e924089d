#pragma once
// Finds the consumers that can go over the same lines together. Any chain of folds along an axis, of maps, and of
// broadcasts back over that axis becomes one consumer.

#include "schedule/merge.hpp"

#include <vector>

namespace clcoll::detail::schedule {

/// Each consumer still comes after those whose results it reads. Something must read each of them.
void join_lines(std::vector<Step>& consumers, const FiberTest& is_kept, std::size_t most_arguments);

} // namespace clcoll::detail::schedule
