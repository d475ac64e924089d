#pragma once

#include "ops/folds/folding.hpp"

namespace clcoll::detail::ops {

// The first `key_count` fibers of these inputs are the key.

/// One key and total for each key, in ascending order, on any number of devices.
NodePtr fold_by_key(NodePtr input, std::size_t key_count, const Combiner& op);

/// One key and total for each run of neighbours with equal keys, on one device.
NodePtr fold_neighbours(NodePtr input, std::size_t key_count, const Combiner& op);

/// Sorts a collection by its key, and may fold it too.
using Arrange = std::function<NodePtr(NodePtr)>;

/// The values of a sorted input, with a run for each key.
Runs runs_of_keys(const NodePtr& sorted, std::size_t key_count);

} // namespace clcoll::detail::ops
