#pragma once
// Runs the script or program in a process of its own, with the plugin in its simulator. A kernel that crashes then
// costs one run, and not the tool that follows it.

#include "options.hpp"

#include <functional>
#include <optional>
#include <string>

namespace clcoll::explore {

struct Ending {
    /// As "exited with status 3"; empty for success.
    std::string failure;
    std::string journal;
};

/// Asks `is_stale` now and then, and returns nothing if that made it end the run early.
std::optional<Ending> run_child(Options options, const std::function<bool()>& is_stale);

} // namespace clcoll::explore
