#pragma once

#include "exec/reductions.hpp"
#include "ops/folds/combiner.hpp"

namespace clcoll::detail::ops {

/// `op(init, total)`, on any number of devices.
NodePtr fold_terms(const NodePtr& terms, const NodePtr& init, const Combiner& op);

/// Of a node that starts at position `first` of the whole.
NodePtr count_bins(NodePtr input, std::int64_t bins, std::int64_t first);

} // namespace clcoll::detail::ops
