#pragma once
// The sinks that reduce.

#include "graph/algorithm_sinks.hpp"

#include <optional>
#include <span>

namespace clcoll::detail::graph {

/// A reduction may run in chunks, each of which gives its accumulator, and then once more over those.
struct Portion {
    /// The node is the chunk that starts here.
    std::optional<std::int64_t> first = std::nullopt;
    /// The node is the whole, and this holds its chunks' accumulators in order.
    const Node* accumulators = nullptr;
    /// If there are any, the fold runs along one of these axes: those of the node, or of `accumulators`. With `first`,
    /// it gives an accumulator for each segment of that axis.
    std::span<const std::int64_t> extents = {};
    std::size_t axis = 0;
    /// The extent of that axis in the node.
    std::int64_t line_length = 0;
};

Stage plan_reduction(const Node& node, const Portion& portion, Reduction kind, std::span<const Type> result_types);
Stage plan_count(const Node& filtered, const Portion& portion);
/// `op(init, total)`, where `init` is a scalar.
Stage plan_fold(const Node& node, const Portion& portion, const Node& init, const TracedOperator& op);

} // namespace clcoll::detail::graph
