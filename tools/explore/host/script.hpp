#pragma once

#include "options.hpp"

namespace clcoll::explore {

/// Runs the Lua script of `options`, and returns an exit status. What it makes, or why it failed, goes in the journal.
int run_script(const Options& options);

} // namespace clcoll::explore
