#pragma once
// A product of floats with an exponent of its own. A parallel fold multiplies elements that a loop never does on their
// own, such as every second one of 2, 0.5, 2, 0.5, and those products must neither overflow nor vanish.

#include "exec/rows.hpp"

namespace clcoll::detail::exec {

/// Every operation rounds as it would with no limit to the exponent.
struct WideProduct {
    /// So near 1 that the product of two is a normal number, unless it is zero, infinite or NaN.
    Value significand;
    /// How many times the significand has been scaled down, less how many times up.
    Value steps;

    static WideProduct of(Value number);
    WideProduct times(const WideProduct& other) const;
    Value number() const;
};

} // namespace clcoll::detail::exec
