#pragma once
// How each node differs between the lanes of a vector. What is the same in all is computed once, as a scalar, and
// neighbouring indices become one access in place of a gather.

#include "ir/node.hpp"

#include <span>
#include <vector>

namespace clcoll::detail::codegen {

enum class LaneShape : std::uint8_t {
    same,
    /// Rises by one from lane to lane, unless it wraps on the way.
    consecutive,
    any
};

std::vector<LaneShape> find_lane_shapes(std::span<const ir::Node> nodes);

} // namespace clcoll::detail::codegen
