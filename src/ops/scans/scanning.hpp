#pragma once
// Scans with a monoid and an output of the caller's choosing, which most of the algorithms are made of.

#include "exec/rows.hpp"
#include "ops/folds/combiner.hpp"

#include <optional>

namespace clcoll::detail::ops {

/// The accumulators of an operator, as functions see them. `graph::Accumulation` says what fields they have.
class Accumulator {
public:
    /// Without an operator there is only the counter, and `types` are further counts.
    Accumulator(const Combiner* op, std::span<const Type> types, graph::Counter counter = graph::Counter::none,
                Type counter_type = Type::u32);

    std::size_t width() const { return identity_.size(); }
    bool has_identity() const { return op_ == nullptr || op_->is_built_in(); }
    graph::TypeList value_types() const;
    LambdaSite* site() const { return op_ != nullptr ? &op_->apply.site : nullptr; }

    /// Of one element, and of none. `counter` is one if it is not given.
    Row of(RowView element, std::optional<Value> counter = std::nullopt) const;
    Row empty(Value counter) const;

    static Value counter(RowView accumulator) { return accumulator[0]; }
    RowView value(RowView accumulator) const { return accumulator.subspan(first_value_); }
    // Only for an operator with no identity.
    Value holds(RowView accumulator) const { return accumulator[first_value_ - 1]; }
    /// Whether `a` holds something that `b` is to be joined to.
    Value continues(RowView a, RowView b) const;
    /// `op(init, value)`, or `init` if it holds nothing.
    Row after(RowView init, RowView accumulator) const;

    graph::Accumulation traced(const graph::Node& over, bool shows_each_total) const;

private:
    Value restarts(RowView accumulator) const;
    Row apply(RowView a, RowView b) const;

    const Combiner* op_;
    graph::Counter counter_;
    std::size_t first_value_;
    Row identity_;
};

/// What a scan knows at one position.
struct Scanned {
    RowView before;
    RowView own;
    RowView after;
    /// The input's fibers beyond the accumulator.
    RowView rest;
    Value position;
};

// The first fibers of `input` are accumulators.

/// An array of `emit`'s results, one for each position. `site` is that of a user's function which it calls.
/// It goes to `outputs`, if they are given.
NodePtr scan_to_array(NodePtr input, const Accumulator& accumulator, std::size_t result_count,
                      const std::function<Row(const Scanned&)>& emit, LambdaSite* site = nullptr,
                      array::FiberList outputs = {});
/// Runs `emit` at each position, for its stores.
void scan_with_stores(NodePtr input, const Accumulator& accumulator, const std::function<void(const Scanned&)>& emit,
                      LambdaSite* site = nullptr, bool shows_each_total = false);

/// What rounding lost of `term` in making `sum`, or -0 if adding that back would change `sum`.
/// skeletons/collectives/fold.cl has its twin.
Value lost_in_adding(Value total, Value term, Value sum);

/// Whether `position` is the last of `input`, present or not.
Value is_last(const NodePtr& input, Value position);

} // namespace clcoll::detail::ops
