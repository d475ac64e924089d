#include "ops/tables/float_parts.hpp"

#include "ops/tables/key_bits.hpp"

namespace clcoll::detail::ops {

FloatParts::FloatParts(Value x) {
    const int fraction_bits = digits_of(x.type) - 1;
    const std::uint64_t not_finite = all_ones(bits_of(x.type) - 1 - fraction_bits);
    const Value bits = raw_bits(x);
    const Value field = calc.binary(Op::bit_and, calc.binary(Op::shift_right, bits, fraction_bits), not_finite);
    const Value leading = calc.binary(Op::shift_left, calc.binary(Op::min, field, 1), fraction_bits);
    is_negative = calc.convert(Type::boolean, calc.binary(Op::shift_right, bits, bits_of(x.type) - 1));
    significand =
        calc.select(calc.binary(Op::equal, field, not_finite), calc.number(bits.type, 0),
                    calc.binary(Op::bit_or, calc.binary(Op::bit_and, bits, all_ones(fraction_bits)), leading));
    exponent =
        calc.binary(Op::add, calc.binary(Op::max, calc.convert(Type::i32, field), 1), least_exponent(x.type) - 1);
}

} // namespace clcoll::detail::ops
