#pragma once
// Finds the user's own line in a stack. Operators take no `source_location`, and one on every member would cost each
// launch something. Debug information costs nothing until it is read.

#include "timeline/timeline.hpp"

#include <map>
#include <string>

namespace clcoll::detail::timeline {

struct Origin {
    /// Empty without debug information.
    std::string file;
    int line = 0;
    /// Empty in a stripped program.
    std::string function;

    /// "file:line", else the function, else nothing.
    std::string text() const;
};

/// For each stack of the spans, the innermost call that is not in clcoll or the standard library.
std::map<const Stack*, Origin> find_origins(const Snapshot& snapshot);

} // namespace clcoll::detail::timeline
