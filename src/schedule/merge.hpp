#pragma once

#include "schedule/step.hpp"

#include <functional>
#include <span>

namespace clcoll::detail::schedule {

using FiberTest = std::function<bool(const array::Fiber*)>;

/// One step that does the work of `members`, whose `Demands` allow that. A member takes what an earlier one computes
/// from registers. Only the arrays that pass `is_stored` are written, and reductions beside those become a tally.
Step merge(std::span<const Step* const> members, const FiberTest& is_stored);

} // namespace clcoll::detail::schedule
