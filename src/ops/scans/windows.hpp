#pragma once

#include "ops/folds/folding.hpp"

namespace clcoll::detail::ops {

/// The fold of each `window` neighbours, of which the first is the first total. The input's length is known.
NodePtr fold_windows(const Folding& folding, const NodePtr& input, std::int64_t window);

} // namespace clcoll::detail::ops
