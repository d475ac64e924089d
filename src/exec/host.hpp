#pragma once

#include "graph/node.hpp"

namespace clcoll::detail {

/// Throws `TraceError` inside a lambda. Called before anything that waits for the device.
void refuse_while_tracing();

namespace exec {

/// Of an array on one device. Throws if it has failed.
void wait_for_stored(const graph::Node& node);

} // namespace exec
} // namespace clcoll::detail
