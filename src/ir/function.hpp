#pragma once

#include "ir/graph.hpp"

#include <memory>

namespace clcoll::detail::ir {

/// A traced lambda. Its integer divisions and lookups are not yet checked: that depends on the context.
struct Function {
    NodeList nodes;
    IdList results;
    /// The collections and scalars that `lookup` and `captured` nodes name, opaque at this layer.
    SmallVector<std::shared_ptr<const void>, 2> captures;
};

} // namespace clcoll::detail::ir
