#pragma once
// A scope that asks for the same work again, on other buffers, gets the same steps without merging anything.

#include "schedule/schedule.hpp"

namespace clcoll::detail::schedule {

/// What `schedule` gives.
std::vector<Step> cached_schedule(std::vector<Step> consumers, const FiberTest& is_kept, std::size_t most_arguments);

} // namespace clcoll::detail::schedule
