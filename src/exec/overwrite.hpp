#pragma once

#include "graph/node.hpp"

namespace clcoll::detail::exec {

/// The fibers of a stored array, first copied if anything else can see them, so that they may be written.
const array::FiberList& own_fibers(NodePtr& array);

} // namespace clcoll::detail::exec
