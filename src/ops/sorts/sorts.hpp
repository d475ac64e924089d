#pragma once

#include <clcoll/detail/core/algorithms.hpp>

namespace clcoll::detail::exec {

/// The elements, in the order of their first `key_count` fibers.
NodePtr sort_by_leading_fibers(NodePtr input, std::size_t key_count);
/// For any order. A few thousand elements take one launch.
NodePtr merge_sorted(NodePtr input, const Order& order, bool wants_positions);
/// As `argsort`, but in the narrowest type that holds the positions.
NodePtr sorted_positions(NodePtr input, const Order& order);

} // namespace clcoll::detail::exec
