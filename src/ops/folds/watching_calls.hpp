#pragma once
// Watches in operators and comparators. Which calls a kernel makes of one depends on the device, so those that a serial
// loop would make are recorded instead, one for each element. Call these after the real work.

#include "ops/folds/folding.hpp"

#include <clcoll/detail/core/algorithms.hpp>

#include <functional>

namespace clcoll::detail::ops {

/// On one device. `runs` is called only if there is something to record.
void watch_operator(const Folding& folding, const std::function<Runs()>& runs);
/// On each part of `input`, of which only the first comes after `init`. That may be null.
void watch_operator(const Folding& folding, const NodePtr& input, const NodePtr& init,
                    const std::function<Runs(NodePtr, const NodePtr&)>& runs = one_run);

/// Each element is compared with the one before it in sorted order.
void watch_comparator(const Order& order, std::span<const Type> types, const std::function<NodePtr()>& sorted);

} // namespace clcoll::detail::ops
