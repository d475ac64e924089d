#pragma once
// The compiled algorithms, as the templates see them. Each enqueues its work, and returns a stored node.

#include <clcoll/detail/core.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

namespace clcoll::detail {

/// A built-in order, field by field. -0 equals +0, and all NaNs are equal.
struct Direction {
    bool descends = false;
    bool puts_nan_first = false;
};

/// A comparator if there is one, and else the direction.
struct Order {
    Direction direction;
    std::optional<Callback> precedes = std::nullopt;
};

/// Exclusive if there is an `init`.
NodePtr scan(NodePtr input, const Operator& op, const NodePtr& init);
std::pair<NodePtr, NodePtr> partition(NodePtr input, const Callback& test);
NodePtr unique(NodePtr input, const Callback& are_equal);

NodePtr sort(NodePtr input, const Order& order);
/// `keys` is a map of `input`.
NodePtr sort_by_keys(NodePtr input, NodePtr keys);
NodePtr argsort(NodePtr input, const Order& order);
NodePtr top_k(NodePtr input, std::int64_t k, const Order& order);
NodePtr search_sorted(NodePtr sorted, NodePtr needles, const Order& order, bool wants_upper_bound);

/// `count` gives a 64-bit count for an element, and `element` takes the element and a number below that.
NodePtr flat_map(NodePtr input, const Callback& count, const Callback& element, std::size_t result_count);

/// The first `key_count` fibers are the key.
NodePtr reduce_by_key(NodePtr input, std::size_t key_count, const Operator& op);
NodePtr histogram(NodePtr input, std::int64_t bins);
NodePtr reduce_segments(NodePtr input, NodePtr offsets, const NodePtr& init, const Operator& op);
NodePtr scan_segments(NodePtr input, NodePtr offsets, const Operator& op);
/// Without an operator, the last value for each index replaces the element.
NodePtr scatter(NodePtr input, NodePtr indices, NodePtr values, const Operator* op);

} // namespace clcoll::detail
