#pragma once
// Watches in operators and comparators. Which calls a kernel makes of one depends on the device, so those that a serial
// loop would make are recorded instead, one for each element. Call these after the real work, on one device.

#include "exec/scanning.hpp"

namespace clcoll::detail::exec {

/// Each element is joined to the fold of `init`, unless that is null, and the earlier elements of its segment.
/// `accumulators` is called only if there is something to record.
void watch_operator(const Accumulator& accumulator, const NodePtr& init, const std::function<NodePtr()>& accumulators);
/// With all elements in one segment.
void watch_operator(const Operator& op, const NodePtr& init, const NodePtr& elements);

/// Each element is compared with the one before it in sorted order.
void watch_comparator(const Order& order, std::span<const Type> types, const std::function<NodePtr()>& sorted);

} // namespace clcoll::detail::exec
