#pragma once
// Arrays whose memory other OpenCL code uses too. They are outside value semantics, as a span is.

#include "graph/node.hpp"

namespace clcoll::detail::exec {

/// Whether the node is stored in memory that only clcoll can change.
bool is_private_array(const graph::Node& node);

/// Two handles to shared memory may be one buffer.
inline bool may_alias(const array::Fiber& a, const array::Fiber& b) {
    return &a == &b || (a.buffer().is_shared() && b.buffer().is_shared());
}

bool writes_through(const graph::Node& array);
/// Copies `result` into the array's own memory, if that is to be written through and their lengths are equal.
bool write_through(const graph::Node& array, const NodePtr& result);

} // namespace clcoll::detail::exec
