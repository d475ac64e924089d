#pragma once
// The stage that records a function's watched values: a `parallel_for` in which each `watch` has become stores.

#include "graph/stage.hpp"

namespace clcoll::detail::graph {

/// A function with `watch` statements, and where it runs.
struct Watching {
    const ir::Function& function;
    /// Of a map or filter. Without any, the function's parameters are its position within `extents`.
    std::span<const NodePtr> inputs;
    std::span<const NodePtr> captures;
    /// The arrays that it stores into, if it must. Without any, its stores are left out.
    std::span<const NodePtr> targets;
    std::span<const std::int64_t> extents;
    /// Has its length and its context.
    const Node& like;
    /// The number of the element at position 0.
    std::int64_t first = 0;
    /// The length of a row of elements, or 0.
    std::int64_t columns = 0;
    Part part = {};
};

/// Which values of one site are kept: those whose row and column are multiples of `stride`, and whose steps are all
/// multiples of `step_stride`, until there are `capacity`.
struct Keeping {
    std::int64_t stride = 1;
    std::int64_t step_stride = 1;
    std::int64_t capacity = 0;
};

/// The stage's outputs after those of the targets. Each starts as zeros, and has an entry for each site.
enum Ledger : std::uint8_t {
    times_reached,
    nan_count,
    infinity_count,
    /// The greatest `int64_t`, less the first element with a value that is not finite.
    first_not_finite,
    /// The values that passed the strides, which may be more than the capacity.
    times_sampled,
    /// Two more outputs follow for each site: the element and steps of each value, side by side, and the values.
    ledger_count
};

/// Whether the function's values may depend on what it stores.
bool reads_its_stores(const ir::Function& function);

/// There is one `Keeping` for each site. They are constants, so one kernel serves them all.
Stage plan_recording(const Watching& watching, std::span<const Keeping> keepings);

} // namespace clcoll::detail::graph
