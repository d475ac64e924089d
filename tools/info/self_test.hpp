#pragma once

#include <iosfwd>

namespace clcoll::info {

/// Runs one use of each kind of kernel in the current context, with a line for each. Says whether all were right.
bool run_self_test(std::ostream& out);

} // namespace clcoll::info
