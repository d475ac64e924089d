#include "ir/evaluate.hpp"

#include "ir/failure.hpp"
#include "ir/types.hpp"

#include <bit>
#include <cmath>
#include <concepts>
#include <stdexcept>

namespace clcoll::detail::ir {
namespace {

using Operands = std::array<std::uint64_t, 3>;

template <std::floating_point T>
std::uint64_t evaluate_float(Op op, const Operands& operands) {
    const T a = from_bits<T>(operands[0]);
    const T b = from_bits<T>(operands[1]);
#define UNARY(name)                                                                                                    \
    case Op::name: return to_bits(std::name(a));
#define BINARY(name)                                                                                                   \
    case Op::name: return to_bits(std::name(a, b));
    switch (op) {
        CLCOLL_DETAIL_UNARY_MATH(UNARY)
        CLCOLL_DETAIL_MATH_TESTS(UNARY)
        CLCOLL_DETAIL_BINARY_MATH(BINARY)
    case Op::abs: return to_bits(std::abs(a));
    case Op::negate: return to_bits(-a);
    case Op::add: return to_bits(a + b);
    case Op::subtract: return to_bits(a - b);
    case Op::multiply: return to_bits(a * b);
    case Op::divide: return to_bits(a / b);
    case Op::ldexp: return to_bits(std::ldexp(a, from_bits<std::int32_t>(operands[1])));
    case Op::fma: return to_bits(std::fma(a, b, from_bits<T>(operands[2])));
    default: throw std::logic_error("clcoll: an integer operation on floats");
    }
#undef UNARY
#undef BINARY
}

template <std::integral T>
std::uint64_t evaluate_integer(Op op, const Operands& operands) {
    const T a = from_bits<T>(operands[0]);
    const T b = from_bits<T>(operands[1]);
    // Unsigned arithmetic wraps, and its low bits are those of the signed result.
    const std::uint64_t x = operands[0];
    const std::uint64_t y = operands[1];
    const auto wrap = [](auto value) { return to_bits(static_cast<T>(value)); };
    const std::uint64_t shift = y & (8 * sizeof(T) - 1);
    if ((op == Op::divide || op == Op::modulo) && y == 0) {
        throw_failure(Failure::division_by_zero, static_cast<std::int64_t>(a));
    }
    __extension__ using Wide = unsigned __int128;
    const bool by_minus_one = std::is_signed_v<T> && b == static_cast<T>(-1);
    switch (op) {
    case Op::abs: return a < T{1} ? wrap(0 - x) : x;
    case Op::negate: return wrap(0 - x);
    case Op::bit_not: return wrap(~x);
    case Op::popcount: return wrap(std::popcount(x));
    case Op::leading_zeros: return 8 * sizeof(T) - std::bit_width(x);
    case Op::logical_not: return to_bits(x == 0);
    case Op::add: return wrap(x + y);
    case Op::subtract: return wrap(x - y);
    case Op::multiply: return wrap(x * y);
    case Op::multiply_high: return wrap(static_cast<Wide>(a) * static_cast<Wide>(b) >> 8 * sizeof(T));
    case Op::divide: return by_minus_one ? wrap(0 - x) : wrap(a / b);
    case Op::modulo: return by_minus_one ? 0 : wrap(a % b);
    case Op::shift_left: return wrap(x << shift);
    case Op::shift_right: return wrap(+a >> shift);
    case Op::bit_and: return x & y;
    case Op::bit_or: return x | y;
    case Op::bit_xor: return x ^ y;
    default: throw std::logic_error("clcoll: a float operation on integers");
    }
}

template <class T>
std::uint64_t evaluate_as(Op op, const Operands& operands) {
    const T a = from_bits<T>(operands[0]);
    const T b = from_bits<T>(operands[op == Op::ldexp ? 0 : 1]);
    switch (op) {
    case Op::min: return to_bits(b < a ? b : a);
    case Op::max: return to_bits(a < b ? b : a);
    case Op::equal: return to_bits(a == b);
    case Op::not_equal: return to_bits(a != b);
    case Op::less: return to_bits(a < b);
    case Op::less_equal: return to_bits(a <= b);
    case Op::greater: return to_bits(a > b);
    case Op::greater_equal: return to_bits(a >= b);
    default: break;
    }
    if constexpr (std::floating_point<T>) {
        return evaluate_float<T>(op, operands);
    } else if constexpr (ShortFloat<T>) {
        const auto wide = [&](std::size_t k) { return to_bits<float>(from_bits<T>(operands[k])); };
        const std::uint64_t result =
            evaluate_float<float>(op, {wide(0), op == Op::ldexp ? operands[1] : wide(1), wide(2)});
        return is_math_test(op) ? result : to_bits<T>(from_bits<float>(result));
    } else {
        return evaluate_integer<T>(op, operands);
    }
}

} // namespace

std::uint64_t convert_bits(Type from, Type to, std::uint64_t bits) {
    return from == to ? bits : with_type(from, [&]<class T>(T) { return bits_as(to, from_bits<T>(bits)); });
}

std::uint64_t evaluate(Op op, Type type, const Operands& operands) {
    if (op == Op::bit_cast) return operands[0];
    if (op == Op::select || op == Op::branch) return operands[0] != 0 ? operands[1] : operands[2];
    return with_type(type, [&]<class T>(T) { return evaluate_as<T>(op, operands); });
}

} // namespace clcoll::detail::ir
