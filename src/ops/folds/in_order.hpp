#pragma once
// Folds with an operator that may not be associative. A parallel scan makes a guess, and a second pass checks that
// each of its totals follows from the one before by one call of the operator. If so, the guess is what a loop gives.
// If not, one work-item walks through each run. The host waits for the check, and for a length that is on the device.

#include "ops/folds/folding.hpp"

namespace clcoll::detail::ops {

// These work on one device, and give stored nodes.

/// At each position, the total of its run up to and with it.
NodePtr totals_in_order(const Folding& folding, const Runs& runs);
/// The scalar that a loop from `init` ends with. It needs little memory, however long the input is.
NodePtr total_in_order(const Folding& folding, NodePtr elements, const NodePtr& init);

} // namespace clcoll::detail::ops
