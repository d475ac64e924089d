#pragma once
// The sinks behind scans, sorts and grouping. ir/kernel.hpp says what each makes of its values.

#include "graph/stage.hpp"

#include <span>

namespace clcoll::detail::graph {

/// A function with what `take_captures` gave for it.
struct Closure {
    FunctionPtr function;
    NodeList captures;
};

struct Monoid {
    SmallVector<Value> identity;
    /// Takes two accumulators, one after the other.
    Closure combine;
    // As in `ir::Fold`.
    bool commutes = false;
    bool is_sum = false;
    bool restarts = false;
    bool is_steady = false;
};

/// The node's first fibers are an accumulator, which is the identity where it is filtered out. `emit` takes the fold
/// before a position, that accumulator, the fold after it, the node's other fibers and the position. It returns the
/// results, or stores into `targets`.
Stage plan_scan(const Node& node, const Monoid& monoid, const Closure& emit, std::span<const NodePtr> targets);

struct MergeSortPlan {
    Stage stage;
    /// Whether it gives the elements' positions in sorted order, and not the elements.
    bool gives_positions;
};

/// `precedes` takes two elements of an unfiltered node. Elements that have much more than it reads do not move.
MergeSortPlan plan_merge_sort(const Node& node, const Closure& precedes, bool wants_positions);

/// The node's fibers are those of a key, and then an accumulator.
Stage plan_key_table(const Node& node, std::size_t key_count, const Monoid& monoid);

/// `first` is where the node starts, for the position in an error.
Stage plan_histogram(const Node& node, std::int64_t bins, std::int64_t first);

/// The narrowest type that holds any position or count of the node.
Type position_type(const Node& node);

} // namespace clcoll::detail::graph
