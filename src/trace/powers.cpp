// Powers by squaring. A known exponent gives just the products that it needs.

#include "trace/calculator.hpp"

#include <array>

namespace clcoll::detail {

namespace {

using tracing::calc;

Value unsigned_power(Value x, Value size) {
    const Value one = calc.number(x.type, 1);
    Value power = one;
    if (size.trace == 0) {
        Value square = x;
        for (std::uint64_t left = size.bits; left != 0; left /= 2) {
            if (left % 2 == 1) power = calc.binary(Op::multiply, power, square);
            if (left > 1) square = calc.binary(Op::multiply, square, square);
        }
    } else {
        const auto has_bits = [&](const Value* state, Value* out) { *out = calc.binary(Op::not_equal, state[3], 0); };
        const auto take_bit = [&](const Value* state, Value* out) {
            const Value is_odd = calc.convert(Type::boolean, calc.binary(Op::bit_and, state[3], 1));
            out[0] = calc.select(is_odd, calc.binary(Op::multiply, state[1], state[2]), state[1]);
            out[1] = calc.binary(Op::multiply, state[2], state[2]);
            out[2] = calc.binary(Op::shift_right, state[3], 1);
        };
        const Value most_steps = calc.literal(64);
        const Body test(has_bits);
        std::array state{one, x, size};
        run_loop(&most_steps, state, &test, Body(take_bit));
        power = state[0];
    }
    return power;
}

Value with_known(Op op, Value bits, std::uint64_t number) {
    return bits.trace != 0 ? calc.binary(op, bits, number) : compute(op, bits.type, bits, known(number));
}

/// The power may overflow although its reciprocal is a subnormal number. So it is kept in two factors.
Value float_power(Value x, Value size, Value is_negative) {
    const Value one = calc.number(x.type, 1);
    const Value root = unsigned_power(x, with_known(Op::shift_right, size, 1));
    const Value is_odd = calc.convert(Type::boolean, with_known(Op::bit_and, size, 1));
    const Value times_x = calc.binary(Op::multiply, root, x);
    const Value rest = is_odd.trace != 0 ? calc.select(is_odd, times_x, root) : is_odd.bits != 0 ? times_x : root;
    const Value power = calc.binary(Op::multiply, root, rest);
    if (is_negative.trace == 0 && is_negative.bits == 0) return power;
    const Value overflows = calc.unary(Op::isinf, power);
    const Value reciprocal = calc.binary(Op::divide, calc.select(overflows, calc.binary(Op::divide, one, root), one),
                                         calc.select(overflows, rest, power));
    return calc.select(is_negative, reciprocal, power);
}

} // namespace

Value integer_power(Value x, Value n) {
    const Value one = calc.number(x.type, 1);
    const Value is_negative = compute(Op::less, n.type, n, Value{0, 0, n.type});
    const Value bits = calc.convert(Type::u64, n);
    const Value size = calc.select(is_negative, calc.unary(Op::negate, bits), bits);
    if (ir::is_float(x.type)) return float_power(x, size, is_negative);
    const Value power = unsigned_power(x, size);
    if (is_negative.trace == 0 && is_negative.bits == 0) return power;
    // The power may have wrapped, but its reciprocal is zero unless that of `x` is not.
    const Value reciprocal = calc.binary(Op::divide, one, calc.select(is_negative, x, one));
    return calc.select(calc.convert(Type::boolean, reciprocal), power, reciprocal);
}

} // namespace clcoll::detail
