#pragma once
// A reduction in two steps, for input that is cut into chunks or parts.

#include "exec/combiner.hpp"
#include "plan/reduction.hpp"

#include <functional>

namespace clcoll::detail::exec {

using ReductionPlan = std::function<plan::Stage(const plan::Node&, const plan::Portion&)>;

/// An array of one or more accumulators, of a node that starts at position `first` of the whole.
NodePtr accumulate(const plan::Node& node, std::int64_t first, const ReductionPlan& plan);
/// The result, from the accumulators of all of `node` in order. Of `node` only its length is read.
NodePtr finish_reduction(const plan::Node& node, const plan::Node& accumulators, const ReductionPlan& plan);

/// `op(init, total)`, on any number of devices.
NodePtr fold_terms(const NodePtr& terms, const NodePtr& init, const Combiner& op);
/// What `plan_fold` takes. An operator that is built in needs none.
plan::Closure closure_of(const Combiner& op, const plan::Node& terms);

/// Of a node that starts at position `first` of the whole.
NodePtr count_bins(NodePtr input, std::int64_t bins, std::int64_t first);

} // namespace clcoll::detail::exec
