#pragma once

#include "ops/vocabulary.hpp"

namespace clcoll::detail::ops {

/// A finite float is its `significand`, an integer, times 2 to the power of `exponent`. For others that is zero.
struct FloatParts {
    explicit FloatParts(Value x);

    Value is_negative;
    /// It has the type of `raw_bits`.
    Value significand;
    Value exponent;
};

constexpr int digits_of(Type type) { return type == Type::f64 ? 53 : 24; }
/// That of the least subnormal number.
constexpr int least_exponent(Type type) { return type == Type::f64 ? -1074 : -149; }

} // namespace clcoll::detail::ops
