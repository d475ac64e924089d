#pragma once
// What is known of integer terms: their form as a sum, which takes addresses apart, and their largest value.

#include "lift/terms/terms.hpp"

#include <span>

namespace clcoll::detail::lifting {

/// A constant, plus terms that are each multiplied by a number. It wraps as its type does.
struct Sum {
    struct Part {
        Term term;
        std::uint64_t factor;
    };

    explicit Sum(Term whole);

    void add(Term term, std::uint64_t factor, int depth = 0);
    Term total() const;
    /// The area that it points into, if there is one.
    Term area() const;

    Term zero;
    std::uint64_t constant = 0;
    SmallVector<Part, 4> parts;
    bool has_cancelled = false;
};

/// `a - b`, or null if no part of them cancels.
Term cancelled_difference(Term a, Term b);

/// An upper bound of `a` as an unsigned number, wherever all of `facts` hold.
std::uint64_t largest_value(Term a, std::span<const Term> facts);

} // namespace clcoll::detail::lifting
