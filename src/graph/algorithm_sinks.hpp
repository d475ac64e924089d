#pragma once
// The sinks behind scans, sorts and grouping. ir/outputs.hpp says what each gives.

#include "graph/stage.hpp"

#include <span>

namespace clcoll::detail::graph {

/// A function with what `take_captures` gave for it.
struct Closure {
    FunctionPtr function;
    NodeList captures;
};

/// An associative operator on two totals.
struct TracedOperator {
    bool has_identity() const { return !closure.function || !joins.empty(); }

    /// For each field, the built-in operator whose identity and laws it has. Empty if there is none.
    SmallVector<Op> joins;
    /// Without one, the joins are the operator.
    Closure closure = {};
};

/// What the first field of an accumulator counts.
enum class Counter : std::uint8_t {
    none,
    elements,
    /// The starts of segments. Only what came since the last is folded.
    segments
};

/// An accumulator has a counter if one is wanted, a flag for whether it holds anything unless the operator has an
/// identity, and then `width` values.
struct Accumulation {
    Counter counter = Counter::none;
    TracedOperator op;
    std::size_t width = 0;
    /// Whether the result has the total at every position, and not only those at the ends of runs.
    bool shows_each_total = false;
};

/// The node's first fibers are an accumulator, which is the identity where it is filtered out. `emit` takes the fold
/// before a position, that accumulator, the fold after it, the node's other fibers and the position. It returns the
/// results, or stores into `targets`.
Stage plan_scan(const Node& node, const Accumulation& accumulation, const Closure& emit,
                std::span<const NodePtr> targets);

struct MergeSortPlan {
    Stage stage;
    /// Whether it gives the elements' positions in sorted order, and not the elements.
    bool gives_positions;
};

/// `precedes` takes two elements of an unfiltered node. Elements that have much more than it reads do not move.
MergeSortPlan plan_merge_sort(const Node& node, const Closure& precedes, bool wants_positions,
                              std::int32_t longest_line = 0);

/// The node's fibers are those of a key, and then an accumulator.
Stage plan_key_table(const Node& node, std::size_t key_count, const Accumulation& accumulation);

/// The node's fibers are the values of `ir::output::Table`.
Stage plan_table(const Node& node, std::span<const std::uint64_t> key_masks, std::span<const Op> updates);

/// `first` is where the node starts, for the position in an error.
Stage plan_histogram(const Node& node, std::int64_t bins, std::int64_t first);

/// The narrowest type that holds any position or count of the node.
Type position_type(const Node& node);

} // namespace clcoll::detail::graph
