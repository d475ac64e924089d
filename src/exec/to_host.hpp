#pragma once
// Results that go to the host chunk by chunk, and are never whole on the device.

#include "plan/node.hpp"

namespace clcoll::detail::exec {

/// Whether the node reads borrowed memory in order, or is a view that the device has no room for.
bool streams_to_host(const plan::Node& node);

std::int64_t stream_to_host(const NodePtr& input, const HostOutput& output);

/// Where `n` elements go. Throws if there is no room for them.
std::byte* room_for(const HostOutput& output, std::int64_t n);

} // namespace clcoll::detail::exec
