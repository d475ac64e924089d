#pragma once

#include "ops/axes/coordinates.hpp"

namespace clcoll::detail::ops {

/// Is given lines of `n` elements, one after the other. Gives them sorted, or else for each place the position in all
/// the lines of the element that goes there.
using SortRows = std::function<NodePtr(const NodePtr& rows, std::int64_t n, bool wants_positions)>;

/// `sort_along`, around any way of sorting rows.
Shaped sort_lines_by(Shaped input, const LineOrder& wanted, const SortRows& sort_rows);

/// The positions that sort each row of `n` elements, from those that sort all elements.
NodePtr positions_within_rows(const NodePtr& positions, std::int64_t n);

} // namespace clcoll::detail::ops
