#pragma once
// What a run prints.

#include "findings.hpp"

namespace clcoll::explore {

/// A line for each launch, and a warning for each pair of lines that race.
std::string summary_of(const Findings& findings);

} // namespace clcoll::explore
