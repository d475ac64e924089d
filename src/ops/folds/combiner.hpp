#pragma once

#include "ir/analysis/monoid.hpp"

#include <clcoll/detail/core.hpp>

#include <algorithm>
#include <span>

namespace clcoll::detail::exec {

/// An operator on two totals that is known to be associative, so that a skeleton may group its calls in any way.
struct Combiner {
    /// Whether it has an identity.
    bool is_built_in() const { return !joins.empty(); }

    /// Whether it is built in and adds all its floats, whose rounding errors can then be carried along.
    bool is_sum(std::span<const Type> types) const {
        return holds_for_fields(types, [](Op join, Type type) { return join == Op::add || !ir::is_float(type); });
    }

    bool commutes(std::span<const Type> types) const { return holds_for_fields(types, ir::commutes); }

    Callback apply;
    /// What `apply` does to each field, if it is built in.
    std::span<const Op> joins = {};

private:
    bool holds_for_fields(std::span<const Type> types, bool (*test)(Op, Type)) const {
        return is_built_in() && std::ranges::equal(joins, types, test);
    }
};

} // namespace clcoll::detail::exec
