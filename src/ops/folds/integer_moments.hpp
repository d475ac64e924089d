#pragma once
// The mean and variance of integers are doubles. Where a device has none, it takes exact sums, and the host divides.

#include "graph/node.hpp"
#include "ops/vocabulary.hpp"

#include <span>

namespace clcoll::detail::ops {

bool needs_host_for_moments(const graph::Node& input);

// Both wait for the device.
NodePtr mean_through_host(NodePtr input, std::span<const Type> result_types);
NodePtr variance_through_host(NodePtr input);

} // namespace clcoll::detail::ops
