#pragma once
// Both throw if the cache's folder exists but cannot be used.

#include <iosfwd>

namespace clcoll::info {

void report_cache(std::ostream& out);

/// Removes clcoll's entries, and nothing else in their folder.
void clear_cache(std::ostream& out);

} // namespace clcoll::info
