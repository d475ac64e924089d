#include "exec/wide_product.hpp"

#include <cmath>

namespace clcoll::detail::exec {
namespace {

/// Two thirds of the largest exponent. A significand stays within half a step of 1.
int step_bits(Type type) { return type == Type::f32 ? 84 : 680; }

WideProduct scaled_toward_one(const WideProduct& x) {
    const Type type = x.significand.type;
    const int bits = step_bits(type);
    const auto power = [type](int exponent) { return calc.number(type, std::ldexp(1.0, exponent)); };
    const Value size = calc.unary(Op::fabs, x.significand);
    const Value is_large = calc.binary(Op::greater, size, power(bits / 2));
    const Value is_small = calc.binary(Op::less, size, power(-bits / 2));
    const Value factor = calc.select(is_large, power(-bits), calc.select(is_small, power(bits), power(0)));
    const Value step = calc.binary(Op::subtract, calc.convert(Type::i64, is_large), calc.convert(Type::i64, is_small));
    return {calc.binary(Op::multiply, x.significand, factor), calc.binary(Op::add, x.steps, step)};
}

} // namespace

// A subnormal number needs the second step.
WideProduct WideProduct::of(Value number) {
    return scaled_toward_one(scaled_toward_one({number, calc.number(Type::i64, 0)}));
}

WideProduct WideProduct::times(const WideProduct& other) const {
    return scaled_toward_one(
        {calc.binary(Op::multiply, significand, other.significand), calc.binary(Op::add, steps, other.steps)});
}

Value WideProduct::number() const {
    constexpr int steps_out_of_range = 3;
    const Value few = calc.binary(Op::max, calc.binary(Op::min, steps, steps_out_of_range), -steps_out_of_range);
    return calc.binary(Op::ldexp, significand,
                       calc.binary(Op::multiply, calc.convert(Type::i32, few), step_bits(significand.type)));
}

} // namespace clcoll::detail::exec
