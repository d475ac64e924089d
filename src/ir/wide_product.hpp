#pragma once
// A product of floats with an exponent of its own. A parallel fold multiplies elements that a loop never does on their
// own, such as every second one of 2, 0.5, 2, 0.5, and those products must neither overflow nor vanish.

#include "ir/evaluate.hpp"

#include <cmath>

namespace clcoll::detail::ir {

template <class Number>
struct WideProduct {
    /// So near 1 that the product of two is a normal number, unless it is zero, infinite or NaN.
    Number significand;
    /// How many times the significand has been scaled down, less how many times up.
    Number steps;
};

/// Their arithmetic, in a `Graph` or a `Calculator`. It rounds as floats would with no limit to their exponent.
template <class Operations, class Number>
class WideProducts {
public:
    using Wide = WideProduct<Number>;

    WideProducts(Operations& in, Type type) : in_(in), type_(type), step_bits_(type == Type::f32 ? 84 : 680) {}

    /// A subnormal number needs the second step.
    Wide of(Number x) const { return scaled_toward_one(scaled_toward_one({x, whole(0)})); }

    Wide times(const Wide& a, const Wide& b) const {
        return scaled_toward_one(
            {in_.binary(Op::multiply, a.significand, b.significand), in_.binary(Op::add, a.steps, b.steps)});
    }

    /// Three steps take any significand out of range.
    Number narrowed(const Wide& x) const {
        Number result = x.significand;
        for (int done = 0; done < 3; ++done) {
            result = stepped(result, in_.binary(Op::greater, x.steps, whole(done)),
                             in_.binary(Op::less, x.steps, whole(-done)));
        }
        return result;
    }

private:
    Number whole(int n) const { return in_.literal(Type::i64, bits_as(Type::i64, n)); }
    Number power(int exponent) const { return in_.literal(type_, bits_as(type_, std::ldexp(1.0, exponent))); }

    Number stepped(Number x, Number goes_up, Number goes_down) const {
        return in_.binary(Op::multiply, x,
                          in_.select(goes_up, power(step_bits_), in_.select(goes_down, power(-step_bits_), power(0))));
    }

    Wide scaled_toward_one(const Wide& x) const {
        const Number size = in_.unary(Op::fabs, x.significand);
        const Number is_large = in_.binary(Op::greater, size, power(step_bits_ / 2));
        const Number is_small = in_.binary(Op::less, size, power(-step_bits_ / 2));
        const Number step =
            in_.binary(Op::subtract, in_.convert(Type::i64, is_large), in_.convert(Type::i64, is_small));
        return {stepped(x.significand, is_small, is_large), in_.binary(Op::add, x.steps, step)};
    }

    Operations& in_;
    Type type_;
    /// Two thirds of the largest exponent. A significand stays within half a step of 1.
    int step_bits_;
};

} // namespace clcoll::detail::ir
