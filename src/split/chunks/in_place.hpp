#pragma once
// A map whose results go straight into the host's elements.

#include "graph/node.hpp"

namespace clcoll::detail::split {

bool can_map_in_place(const graph::Node& node, const HostLayout& layout);

/// `output` is from `array::wrap`.
void map_in_place(const graph::Node& node, const HostLayout& layout, const array::FiberPtr& output);

} // namespace clcoll::detail::split
