#pragma once
// What would be freed if some handles were dropped, found by playing the reference counts forward.

#include "graph/node.hpp"

#include <initializer_list>

namespace clcoll::detail::graph {

using FiberSet = SmallVector<const array::Fiber*>;

/// The fibers that nothing owns but these handles. Null handles are passed over.
FiberSet fibers_owned_only_by(std::initializer_list<const NodePtr*> handles);

/// Of a `Sharded` node, on average.
std::int64_t bytes_per_part(const Node& sharded);

/// The memory that would be freed if `view` itself were, whoever holds it.
std::int64_t bytes_held_only_by(const NodePtr& view);

} // namespace clcoll::detail::graph
