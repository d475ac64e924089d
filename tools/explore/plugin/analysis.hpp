#pragma once
// Replays the recorded groups of a launch, and describes each step for the page.

#include "sites.hpp"

namespace clcoll::explore {

/// {"sites", "groups", "races"}. Totals cover the whole of each trace, though a long one keeps only its first steps.
Json analyse(const std::vector<GroupTrace>& traces, const Code& code, const Buffers& buffers, const Settings& settings);

} // namespace clcoll::explore
