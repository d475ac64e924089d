#pragma once
// Runs a planned reduction.

#include "graph/reduction.hpp"

#include <functional>

namespace clcoll::detail::exec {

using ReductionPlan = std::function<graph::Stage(const graph::Node&, const graph::Portion&)>;

/// The result, on any number of devices.
NodePtr reduce_by(const NodePtr& input, const ReductionPlan& plan);
/// In one stage on one device.
NodePtr reduce_at_once(const graph::Node& node, const graph::Portion& portion, const ReductionPlan& plan);
/// Lets the rehearsal of a function that reduces a captured collection go on without a device.
NodePtr any_scalar(std::span<const Type> types);

} // namespace clcoll::detail::exec
