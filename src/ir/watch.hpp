#pragma once
// Watched values. The ordinary trace of a function only notes that it has some, so no kernel and no result can depend
// on them. A second trace makes each a statement, and that function runs in a kernel of its own while a report is open:
//   watch(list of steps, value)      its tag is the number of its site

#include "ir/function.hpp"

#include <clcoll/detail/trace.hpp>

#include <string>
#include <vector>

namespace clcoll::detail::ir {

/// The calls of `watch` in one function that agree in name, type and depth.
struct WatchSite {
    std::string name;
    std::string file;
    int line = 0;
    Type type = Type::boolean;
    /// The number of the user's loops around it.
    std::size_t depth = 0;
};

struct Watches {
    std::vector<WatchSite> sites;
    /// The second trace, with the same parameters and captures, and one list of statements for a result. The body of
    /// a `parallel_for` has none: it runs at once, so it can be traced again when needed.
    FunctionPtr recording;
    /// Of the map that applies the function, if that has several axes.
    std::vector<std::int64_t> extents;
};

} // namespace clcoll::detail::ir
