#pragma once
// What a run prints.

#include "findings.hpp"

namespace clcoll::explore {

/// Each launch's counts with the groups that they cover, and a warning for each pair of lines that race.
std::string summary_of(const Findings& findings);

} // namespace clcoll::explore
