#pragma once
// Runs a planned reduction: in one stage, or in two steps where its input is cut into chunks or parts.

#include "graph/reduction.hpp"

#include <functional>

namespace clcoll::detail::exec {

using ReductionPlan = std::function<graph::Stage(const graph::Node&, const graph::Portion&)>;

/// The result, on any number of devices.
NodePtr reduce_by(const NodePtr& input, const ReductionPlan& plan);
/// Lets the rehearsal of a function that reduces a captured collection go on without a device.
NodePtr any_scalar(std::span<const Type> types);

/// An array of one or more accumulators, of a node that starts at position `first` of the whole.
NodePtr accumulate(const graph::Node& node, std::int64_t first, const ReductionPlan& plan);
/// The result, from the accumulators of all of `node` in order. Of `node` only its length is read.
NodePtr finish_reduction(const graph::Node& node, const graph::Node& accumulators, const ReductionPlan& plan);

} // namespace clcoll::detail::exec
