#include "ir/division.hpp"

#include <algorithm>
#include <bit>
#include <optional>

namespace clcoll::detail::ir {
namespace {

/// The values `first + d * j` for `j` from 0 to `last_step`, in wrapping arithmetic.
struct Progression {
    std::uint64_t first;
    std::uint64_t last_step;
};

/// All `x` of `type` with `x % d == r`.
std::optional<Progression> solutions(Type type, std::uint64_t d, std::uint64_t r_bits) {
    const std::uint64_t all_ones = bits_as(unsigned_of_size(byte_size(type)), -1);
    const std::uint64_t highest = is_signed_integer(type) ? all_ones / 2 : all_ones;
    const bool is_negative = r_bits > highest;
    const std::uint64_t r = is_negative ? (0 - r_bits) & all_ones : r_bits;
    if (r >= d) return std::nullopt;
    const std::uint64_t steps_up = is_negative ? 0 : (highest - r) / d;
    const std::uint64_t steps_down = is_signed_integer(type) && (is_negative || r == 0) ? (highest + 1 - r) / d : 0;
    return Progression{r_bits - steps_down * d, steps_down + steps_up};
}

/// The upper half of a product of two 64-bit numbers, from products of their halves.
Id multiply_high(Graph& graph, Id a, Id b) {
    const Id half = graph.literal(std::uint64_t{32});
    const auto low = [&](Id x) { return graph.convert(Type::u64, graph.convert(Type::u32, x)); };
    const auto high = [&](Id x) { return graph.binary(Op::shift_right, x, half); };
    const auto multiply_add = [&](Id x, Id y, Id z) {
        return graph.binary(Op::add, graph.binary(Op::multiply, x, y), z);
    };
    const Id first = multiply_add(high(a), low(b), high(graph.binary(Op::multiply, low(a), low(b))));
    const Id second = multiply_add(low(a), high(b), low(first));
    return graph.binary(Op::add, multiply_add(high(a), high(b), high(first)), high(second));
}

} // namespace

// Newton's iteration doubles the correct low bits, of which an odd number has three as its own inverse.
std::uint64_t inverse_of_odd(std::uint64_t odd) {
    std::uint64_t inverse = odd;
    for (int i = 0; i < 5; ++i) inverse *= 2 - odd * inverse;
    return inverse;
}

// For x below 2^k and a divisor up to 2^l, the quotient is x * ceil(2^(k + l) / divisor) >> (k + l).
Id divide_by_multiplying(Graph& graph, Id x, std::int64_t divisor, std::int64_t bound) {
    __extension__ using Wide = unsigned __int128;
    const auto d = static_cast<std::uint64_t>(std::max<std::int64_t>(divisor, 1));
    const auto l = static_cast<std::uint64_t>(std::bit_width(d - 1));
    const std::uint64_t k = bound <= std::int64_t{1} << 31 ? 31 : 63;
    const auto factor = static_cast<std::uint64_t>(((Wide{1} << (k + l)) + d - 1) / d);
    Id scaled = no_id;
    if (k == 31) {
        scaled = graph.binary(Op::multiply, graph.convert(Type::u64, graph.convert(Type::u32, x)),
                              graph.convert(Type::u64, graph.constant(static_cast<std::uint32_t>(factor))));
    } else {
        const Id wide = graph.convert(Type::u64, x);
        scaled = multiply_high(graph, graph.binary(Op::add, wide, wide), graph.constant(factor));
    }
    return graph.convert(Type::i64, graph.binary(Op::shift_right, scaled, graph.constant(k == 31 ? k + l : l)));
}

Id safe_division(Graph& graph, Op op, Id a, Id b, bool checks) {
    const Type type = graph.type(a);
    const Node divisor = graph[b];
    const std::uint64_t minus_one = bits_as(type, -1);
    const bool is_baked = divisor.op == Op::literal;
    const bool may_be_zero = !is_baked || divisor.bits() == 0;
    const bool may_overflow = is_signed_integer(type) && (!is_baked || divisor.bits() == minus_one);
    if (!may_be_zero && !may_overflow) return graph.binary(op, a, b);

    const Id zero = graph.literal(type, 0);
    const Id is_nonzero = graph.binary(Op::not_equal, b, zero);
    Id is_ordinary = is_nonzero;
    if (may_overflow) {
        is_ordinary =
            graph.binary(Op::bit_and, is_nonzero, graph.binary(Op::not_equal, b, graph.literal(type, minus_one)));
    }
    Id result = graph.binary(op, a, graph.select(is_ordinary, b, graph.literal(type, 1)));
    if (may_overflow && op == Op::divide) result = graph.select(is_ordinary, result, graph.unary(Op::negate, a));
    return checks && may_be_zero ? graph.checked(is_nonzero, result, Failure::division_by_zero, a, zero) : result;
}

Id remainder_test(Graph& graph, Id remainder, Id expected) {
    const Node modulo = graph[remainder];
    if (modulo.op != Op::modulo || graph[modulo.words[1]].op != Op::literal || graph[expected].op != Op::constant) {
        return no_id;
    }
    const std::uint64_t d = graph[modulo.words[1]].bits();
    const auto width = static_cast<std::uint64_t>(8 * byte_size(modulo.type));
    const bool is_mask = std::has_single_bit(d) && !is_signed_integer(modulo.type);
    if (d < 2 || is_mask || d >> (width - 1) != 0) return no_id;

    // Multiplying by the inverse of d's odd part and rotating out its twos takes d * j to j, and all else higher.
    const Type type = unsigned_of_size(byte_size(modulo.type));
    const auto twos = static_cast<std::uint64_t>(std::countr_zero(d));
    const std::optional<Progression> set = solutions(modulo.type, d, graph[expected].bits());
    const std::uint64_t factor = set ? inverse_of_odd(d >> twos) : 0;
    const auto constant = [&](std::uint64_t bits) { return graph.constant(type, bits_as(type, bits)); };
    const Id x = graph.convert(type, modulo.words[0]);
    const Id scaled = graph.binary(Op::multiply, x, constant(factor));
    Id step = graph.binary(Op::add, scaled, constant(set ? 0 - set->first * factor : 1));
    if (twos > 0) {
        const Id low = graph.binary(Op::shift_right, step, graph.literal(type, twos));
        step = graph.binary(Op::bit_or, low, graph.binary(Op::shift_left, step, graph.literal(type, width - twos)));
    }
    return graph.binary(Op::less_equal, step, constant(set ? set->last_step : 0));
}

} // namespace clcoll::detail::ir
