#pragma once

#include "findings.hpp"

#include <string>

namespace clcoll::explore {

/// The page, under 10 MB. It says what it leaves out to stay so.
std::string page_of(const Options& options, Findings findings);

} // namespace clcoll::explore
