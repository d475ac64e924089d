#pragma once
// A reduction in two steps, for input that is cut into chunks or parts.

#include "plan/reduction.hpp"

#include <functional>

namespace clcoll::detail::exec {

using ReductionPlan = std::function<plan::Stage(const plan::Node&, const plan::Portion&)>;

/// An array of one or more accumulators, of a node that starts at position `first` of the whole.
NodePtr accumulate(const plan::Node& node, std::int64_t first, const ReductionPlan& plan);
/// The result, from the accumulators of all of `node` in order. Of `node` only its length is read.
NodePtr finish_reduction(const plan::Node& node, const plan::Node& accumulators, const ReductionPlan& plan);

/// Of a node that starts at position `first` of the whole.
NodePtr count_bins(NodePtr input, std::int64_t bins, std::int64_t first);

} // namespace clcoll::detail::exec
