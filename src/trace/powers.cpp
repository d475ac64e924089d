// Powers by squaring. A known exponent gives just the products that it needs.

#include "trace/calculator.hpp"

#include <array>

namespace clcoll::detail {

Value integer_power(Value x, Value n) {
    constexpr ir::Calculator in;
    const Value one = in.number(x.type, 1);
    const Value is_negative = compute(Op::less, n.type, n, Value{0, 0, n.type});
    const Value bits = in.convert(Type::u64, n);
    const Value size = in.select(is_negative, in.unary(Op::negate, bits), bits);
    Value power = one;
    if (size.trace == 0) {
        Value square = x;
        for (std::uint64_t left = size.bits; left != 0; left /= 2) {
            if (left % 2 == 1) power = in.binary(Op::multiply, power, square);
            if (left > 1) square = in.binary(Op::multiply, square, square);
        }
        if (is_negative.bits == 0) return power;
    } else {
        const auto has_bits = [&](const Value* state, Value* out) { *out = in.binary(Op::not_equal, state[3], 0); };
        const auto take_bit = [&](const Value* state, Value* out) {
            const Value is_odd = in.convert(Type::boolean, in.binary(Op::bit_and, state[3], 1));
            out[0] = in.select(is_odd, in.binary(Op::multiply, state[1], state[2]), state[1]);
            out[1] = in.binary(Op::multiply, state[2], state[2]);
            out[2] = in.binary(Op::shift_right, state[3], 1);
        };
        const Value most_steps = in.literal(64);
        const Body test(has_bits);
        std::array state{one, x, size};
        run_loop(&most_steps, state, &test, Body(take_bit));
        power = state[0];
    }
    if (ir::is_float(x.type)) return in.select(is_negative, in.binary(Op::divide, one, power), power);
    // The power may have wrapped, but its reciprocal is zero unless that of `x` is not.
    const Value reciprocal = in.binary(Op::divide, one, in.select(is_negative, x, one));
    return in.select(in.convert(Type::boolean, reciprocal), power, reciprocal);
}

} // namespace clcoll::detail
