#include "ops/tables/aggregate_terms.hpp"

#include "ops/tables/key_bits.hpp"

#include <limits>

namespace clcoll::detail::ops {
namespace {

using AggregateKind = Aggregate::Kind;

constexpr int half_word_bits = 32;

/// A sum of floats may overflow although their mean does not. So those from this size on are summed apart, divided by
/// it.
Value large_size(Type type) { return calc.number(type, type == Type::f64 ? 0x1p512 : 0x1p64); }

Row mean_terms(Value x) {
    x = calc.convert(ir::widened(x.type), x);
    if (!ir::is_float(x.type))
        return {calc.binary(Op::bit_and, x, all_ones(half_word_bits)), calc.binary(Op::shift_right, x, half_word_bits)};
    const Value zero = calc.number(x.type, 0);
    const Value is_large =
        calc.binary(Op::bit_and, calc.binary(Op::greater_equal, calc.unary(Op::fabs, x), large_size(x.type)),
                    calc.unary(Op::isfinite, x));
    return {calc.select(is_large, zero, x),
            calc.select(is_large, calc.binary(Op::divide, x, large_size(x.type)), zero)};
}

Value mean_of(Type result, RowView totals, Value count) {
    const Value n = calc.convert(result, count);
    if (totals.size() == 1) return calc.binary(Op::divide, calc.convert(result, totals[0]), n);
    if (ir::is_float(totals[0].type)) {
        const Value of_large = calc.binary(Op::multiply, calc.binary(Op::divide, totals[1], n), large_size(result));
        return calc.binary(Op::add, calc.binary(Op::divide, totals[0], n), of_large);
    }
    // With the carry in the upper half, the halves cannot cancel.
    const Value upper = calc.binary(Op::add, totals[1],
                                    calc.binary(Op::shift_right, calc.convert(Type::u64, totals[0]), half_word_bits));
    const Value lower = calc.convert(result, calc.convert(Type::u32, totals[0]));
    return calc.binary(Op::divide,
                       calc.binary(Op::add, calc.binary(Op::multiply, calc.convert(result, upper), 0x1p32), lower), n);
}

/// Bits whose largest belongs to the extreme, which makes its fold commute. A NaN wins, and -0 is below +0.
Value extreme_bits(Op extreme, Value x) {
    const Value bits = raw_bits(x);
    const std::uint64_t all = all_ones(bits_of(x.type));
    const Value is_turned =
        extreme == Op::max ? calc.unary(Op::signbit, x) : calc.unary(Op::logical_not, calc.unary(Op::signbit, x));
    const Value size = calc.binary(Op::bit_and, bits, all / 2);
    const Value ordered =
        calc.select(is_turned, calc.binary(Op::bit_xor, size, all / 2), calc.binary(Op::bit_or, size, all / 2 + 1));
    return calc.select(calc.unary(Op::isnan, x), calc.number(bits.type, all), ordered);
}

Value from_extreme_bits(Op extreme, Type type, Value bits) {
    const std::uint64_t sign = all_ones(bits_of(type)) / 2 + 1;
    const Value is_turned = calc.binary(Op::less, bits, sign);
    const Value for_max = calc.select(is_turned, calc.binary(Op::bit_xor, bits, all_ones(bits_of(type))),
                                      calc.binary(Op::bit_xor, bits, sign));
    const Value x = from_raw_bits(type, extreme == Op::max ? for_max : calc.binary(Op::bit_xor, for_max, sign));
    return calc.select(calc.unary(Op::isnan, x), calc.number(type, std::numeric_limits<float>::quiet_NaN()), x);
}

Op extreme_of(AggregateKind kind) { return kind == AggregateKind::min ? Op::min : Op::max; }
bool has_plain_mean(Type type) { return !ir::is_float(type) && ir::byte_size(type) < 8; }

} // namespace

SmallVector<Op> joins_of(Aggregate::Kind kind, Type type) {
    switch (kind) {
    case AggregateKind::sum: return {Op::add};
    case AggregateKind::mean:
    case AggregateKind::variance: return SmallVector<Op>(has_plain_mean(type) ? 1 : 2, Op::add);
    case AggregateKind::min:
    case AggregateKind::max: return {ir::is_float(type) ? Op::max : extreme_of(kind)};
    default: return {};
    }
}

Row terms_of(Aggregate::Kind kind, Value x) {
    switch (kind) {
    case AggregateKind::sum: return {calc.convert(ir::widened(x.type), x)};
    case AggregateKind::mean:
    case AggregateKind::variance:
        return has_plain_mean(x.type) ? Row{calc.convert(ir::widened(x.type), x)} : mean_terms(x);
    case AggregateKind::min:
    case AggregateKind::max:
        return {ir::is_float(x.type) ? extreme_bits(extreme_of(kind), x)
                                     : calc.convert(x.type == Type::boolean ? Type::u8 : x.type, x)};
    default: return {};
    }
}

Value result_of(const Aggregate& aggregate, Type type, RowView totals, Value count) {
    switch (aggregate.kind) {
    // As in `sum()`, a zero sum is +0.
    case AggregateKind::sum: return calc.binary(Op::add, totals[0], 0);
    case AggregateKind::mean:
    case AggregateKind::variance: return mean_of(aggregate.result, totals, count);
    case AggregateKind::min:
    case AggregateKind::max:
        return ir::is_float(type) ? from_extreme_bits(extreme_of(aggregate.kind), type, totals[0])
                                  : calc.convert(type, totals[0]);
    default: return count;
    }
}

} // namespace clcoll::detail::ops
