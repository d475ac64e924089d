#pragma once

#include "ir/graph.hpp"

#include <memory>

namespace clcoll::detail::ir {

struct Watches;

/// A traced lambda. Its integer divisions and lookups are not yet checked: that depends on the context.
struct Function {
    NodeList nodes;
    /// For the body of a `parallel_for`, one list of statements.
    IdList results;
    /// How deeply its loops nest.
    std::uint16_t loop_depth = 0;
    // See `Kernel`.
    bool prefers_scalars = false;
    bool rounds_each_operation = false;
    /// The collections and scalars that `lookup` and `captured` nodes name, opaque at this layer.
    SmallVector<std::shared_ptr<const void>, 2> captures;
    /// Null unless the lambda calls `watch`.
    std::shared_ptr<Watches> watches;
};

} // namespace clcoll::detail::ir
