#pragma once
// The state of `iterate_on_device` as a recording sees it: a list of buffers, on one device or on a team's members.

#include "graph/node.hpp"

#include <clcoll/detail/core/iteration.hpp>

namespace clcoll::detail::api {

struct StateBuffers {
    std::vector<const runtime::Buffer*> buffers;
    /// The length of each, and where a team's arrays are cut.
    std::vector<std::int64_t> layout;
};

/// Gives the state buffers that nothing else sees, with room for just its elements. The host may know a scalar, and
/// would then put its first value in the recording, so at first that is always copied.
StateBuffers make_private(const Iteration& iteration, bool is_first);

using FiberChange = std::function<array::FiberPtr(runtime::Engine&, const array::FiberPtr&)>;
/// Replaces each fiber of a private state, in the order of its buffers.
void change_fibers(const Iteration& iteration, const FiberChange& change);

} // namespace clcoll::detail::api
