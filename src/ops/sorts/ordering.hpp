#pragma once
// Orders, inside the algorithms' lambdas.

#include "exec/rows.hpp"
#include "ops/vocabulary.hpp"

namespace clcoll::detail::ops {

/// Null for a built-in order.
LambdaSite* comparator_site(const Order& order);

Value precedes(const Order& order, RowView a, RowView b);
/// `precedes` of the first `key_count` fibers of two of the input's elements.
graph::Closure comparator_over(const graph::Node& input, const Order& order, std::size_t key_count);
/// `use` of the order that puts the largest first, and keeps ties as they are.
NodePtr with_largest_first(const Order& order, std::size_t width, const std::function<NodePtr(const Order&)>& use);
/// Whether neither comes first in a built-in order.
Value are_tied(RowView a, RowView b);

/// The first position in [from, to] of a sorted table whose element does not precede `needle`; or, for an upper
/// bound, whose element follows it.
Value search_between(const NodePtr& table, Value from, Value to, RowView needle, const Order& order,
                     bool wants_upper_bound);

/// `search_sorted` of needles that are sorted too, so that each search need only lie between those of two others.
NodePtr search_in_step(NodePtr sorted, NodePtr needles, const Order& order, bool wants_upper_bound);

} // namespace clcoll::detail::ops
