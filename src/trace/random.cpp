// Random draws. The counter is (i, draw) and the key is the seed, each with its low word first.

#include "ir/philox.hpp"
#include "trace/calculator.hpp"

#include <clcoll/detail/draws.hpp>

#include <cmath>
#include <limits>
#include <numbers>

namespace clcoll::detail {
namespace tracing {
namespace {

struct TracedWord {
    using C = Calculator;

    static std::pair<TracedWord, TracedWord> high_and_low(Value wide) {
        const Value high = C::convert(Type::u32, C::binary(Op::shift_right, wide, 32));
        return {{high}, {C::convert(Type::u32, wide)}};
    }

    friend std::pair<TracedWord, TracedWord> multiply_wide(TracedWord a, std::uint32_t b) {
        return high_and_low(C::binary(Op::multiply, C::convert(Type::u64, a.value), b));
    }
    friend TracedWord operator^(TracedWord a, TracedWord b) { return {C::binary(Op::bit_xor, a.value, b.value)}; }
    friend TracedWord operator+(TracedWord a, std::uint32_t b) { return {C::binary(Op::add, a.value, b)}; }

    Value value;
};

std::array<Value, 4> random_words(Value seed, Value i, Value draw) {
    if (seed.trace == 0 && i.trace == 0 && draw.trace == 0) {
        const auto low = [](Value wide) { return static_cast<std::uint32_t>(wide.bits); };
        const auto high = [](Value wide) { return static_cast<std::uint32_t>(wide.bits >> 32U); };
        const auto [a, b, c, d] =
            philox<std::uint32_t>({low(i), high(i), low(draw), high(draw)}, {low(seed), high(seed)});
        return {known(a), known(b), known(c), known(d)};
    }
    const auto [i_high, i_low] = TracedWord::high_and_low(i);
    const auto [draw_high, draw_low] = TracedWord::high_and_low(draw);
    const auto [seed_high, seed_low] = TracedWord::high_and_low(seed);
    const auto [a, b, c, d] = philox<TracedWord>({i_low, i_high, draw_low, draw_high}, {seed_low, seed_high});
    return {a.value, b.value, c.value, d.value};
}

/// Known operands give a known result even in a trace, so that a plain call gives a plain number.
template <Primitive T>
Value with_number(Op op, Value a, T b) {
    return a.trace != 0 ? Calculator::binary(op, a, b) : compute(op, a.type, a, known(b));
}

/// Random bits for one float, from one word, or for one double, from two.
Value bits_for(Type type, const std::array<Value, 4>& words, std::size_t number) {
    if (type != Type::f64) return words[number];
    const Value high = with_number(Op::shift_left, Calculator::convert(Type::u64, words[2 * number]), 32);
    return Calculator::binary(Op::bit_or, high, words[2 * number + 1]);
}

/// In [0, 1), from as many of the top bits as the type holds exactly.
Value fraction(Type type, Value bits) {
    const int digits = with_type(type, []<class T>(T) { return std::numeric_limits<T>::digits; });
    const Value top = with_number(Op::shift_right, bits, 8 * byte_size(bits.type) - digits);
    return Calculator::convert(
        type, with_number(Op::multiply, Calculator::convert(widened(type), top), std::ldexp(1.0, -digits)));
}

} // namespace
} // namespace tracing

Value draw_uniform(Type type, Value seed, Value i, Value draw) {
    return tracing::fraction(type, tracing::bits_for(type, tracing::random_words(seed, i, draw), 0));
}

// The top word of the product of 128 random bits and the count. No result is likelier than another by more than 2^-64
// of its chance.
Value draw_below(Value count, Value seed, Value i, Value draw) {
    using tracing::calc;
    const std::array<Value, 4> words = tracing::random_words(seed, i, draw);
    const Value high = tracing::bits_for(Type::f64, words, 0);
    const Value from_low = calc.binary(Op::multiply_high, tracing::bits_for(Type::f64, words, 1), count);
    const Value carries =
        calc.binary(Op::less, calc.binary(Op::add, calc.binary(Op::multiply, high, count), from_low), from_low);
    return calc.select(calc.convert(Type::boolean, count),
                       calc.binary(Op::add, calc.binary(Op::multiply_high, high, count), carries), high);
}

// Box and Muller's transform. The radius takes all its bits and half a step more: it reaches further into the tails
// than `fraction` would, and never takes the logarithm of zero.
Value draw_normal(Type type, Value seed, Value i, Value draw) {
    using C = tracing::Calculator;
    using tracing::with_number;
    if (is_short_float(type)) return C::convert(type, draw_normal(Type::f32, seed, i, draw));
    const std::array<Value, 4> words = tracing::random_words(seed, i, draw);
    const double step = type == Type::f32 ? 0x1p-32 : 0x1p-64;
    const Value steps = C::convert(type, tracing::bits_for(type, words, 0));
    const Value u = with_number(Op::add, with_number(Op::multiply, steps, step), step / 2);
    const Value radius = C::unary(Op::sqrt, with_number(Op::multiply, C::unary(Op::log, u), -2));
    const Value angle =
        with_number(Op::multiply, tracing::fraction(type, tracing::bits_for(type, words, 1)), 2 * std::numbers::pi);
    return C::binary(Op::multiply, radius, C::unary(Op::cos, angle));
}

} // namespace clcoll::detail
