#pragma once
// Joins the paths of a branching function into one graph. Run by itself, each path repeats the code after an `if`;
// rewriting `c ? op(a) : op(b)` as `op(c ? a : b)` makes that code stand once again.

#include "ir/graph.hpp"
#include "trace/vocabulary.hpp"

#include <span>
#include <vector>

namespace clcoll::detail::tracing {

/// A decision tree in post-order: a path's results, or a fork that joins the two subtrees before it.
struct PathStep {
    Id condition = no_id;
    /// For a fork, the graph's size when it was first met. For a path, where its results start.
    Id mark = 0;
};

void merge_paths(Graph& graph, std::span<const PathStep> steps, std::span<const Id> path_results, std::span<Id> merged);

} // namespace clcoll::detail::tracing
