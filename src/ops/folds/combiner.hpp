#pragma once

#include "graph/algorithm_sinks.hpp"
#include "ir/analysis/joins.hpp"
#include "ops/vocabulary.hpp"

#include <clcoll/detail/core.hpp>

#include <algorithm>
#include <span>

namespace clcoll::detail::ops {

/// An operator on two totals that is known to be associative, so that a skeleton may group its calls in any way.
struct Combiner {
    /// Whether it has an identity.
    bool is_built_in() const { return !joins.empty(); }

    /// Whether it is built in and adds all its floats, whose rounding errors can then be carried along.
    bool is_sum(std::span<const Type> types) const {
        return holds_for_fields(types, [](Op join, Type type) { return join == Op::add || !ir::is_float(type); });
    }

    bool commutes(std::span<const Type> types) const { return holds_for_fields(types, ir::commutes); }

    /// For totals of these types, in a stage over the positions of `over`.
    graph::TracedOperator traced(std::span<const Type> types, const graph::Node& over) const;

    Callback apply;
    /// What `apply` does to each field, if it is built in.
    std::span<const Op> joins = {};
    /// `apply` differs from the joins in stopping at a limit.
    bool saturates = false;
    /// The last field is a count that is never zero, and no one minds the sign of a zero sum.
    bool counts_rows = false;

private:
    bool holds_for_fields(std::span<const Type> types, bool (*test)(Op, Type)) const {
        return is_built_in() && std::ranges::equal(joins, types, test);
    }
};

} // namespace clcoll::detail::ops
