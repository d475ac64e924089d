#pragma once
// Every reduction, scan and grouping is a monoid by the time that a skeleton sees it: an identity and an associative
// operator on accumulators of one or more fields. So no skeleton knows of filters or of an empty input.

#include "ir/graph.hpp"

namespace clcoll::detail::ir {

/// What a skeleton may rely on, or has to respect, beyond associativity.
struct Laws {
    bool commutes = true;
    /// It is made of built-in operators, and adds all its floats.
    bool is_sum = true;
    /// An accumulator whose first field is not zero holds the start of a segment, and forgets what came before it.
    bool restarts = false;
    /// A scan of float sums whose totals are all seen. Each is then rounded as if it followed from the one before, so
    /// that it never falls after a positive term, and stays as it is after a zero.
    bool is_steady = false;
    /// It has one field, and any total but the identity is final.
    bool is_settled_by_one = false;
};

/// Field k of the two accumulators that `combine` reads are the params 2k and 2k + 1.
struct Monoid {
    /// The accumulator of one position.
    IdList terms;
    IdList identity;
    IdList combine;
    /// The numbers of the fields whose rounding errors are carried along.
    SmallVector<std::uint16_t> sums;
    Laws laws;
};

} // namespace clcoll::detail::ir
