#include "ops/tables/exact_sums.hpp"

#include "ops/tables/float_parts.hpp"
#include "ops/tables/key_bits.hpp"
#include "trace/sequence_walk.hpp"

#include <array>

namespace clcoll::detail::ops {
namespace {

constexpr int digit_bits = 32;
constexpr int digit_shift = 5;

Value low_digit(Value word) { return calc.binary(Op::bit_and, word, all_ones(digit_bits)); }
Value negated_if(Value is_negative, Value word) { return calc.select(is_negative, calc.unary(Op::negate, word), word); }

/// What is carried up through the digits. The three under `top` and their place are from the highest that is not zero.
enum Carried : std::uint8_t {
    carry,
    last,
    before_last,
    any_earlier,
    top,
    second,
    third,
    any_lower,
    top_place,
    carried_count
};

} // namespace

// The digits end with the range, so that values which have few bits all fall into the highest.
ExactFloatSum::ExactFloatSum(Type type, ExponentRange range, std::int64_t first_word)
    : type_(type), first_word_(first_word),
      word_count_(range.is_empty() ? 0 : ceil_div(std::int64_t{range.high - range.low}, std::int64_t{digit_bits})),
      low_(range.high - static_cast<int>(word_count_) * digit_bits) {}

std::size_t ExactFloatSum::update_count() const { return word_count_ == 0 ? 0 : type_ == Type::f64 ? 3 : 2; }

void ExactFloatSum::add_updates(Value x, SmallVector<Update>& updates, Value& fits) const {
    const FloatParts parts(x);
    if (word_count_ == 0) {
        fits = calc.binary(Op::bit_and, fits, calc.binary(Op::equal, parts.significand, 0));
        return;
    }
    const Value place = calc.binary(Op::subtract, parts.exponent, known(low_));
    const Value first = calc.binary(Op::shift_right, place, digit_shift);
    const Value offset = calc.binary(Op::bit_and, place, digit_bits - 1);
    const Value significand = calc.convert(Type::u64, parts.significand);
    const Value upper =
        calc.binary(Op::shift_right, significand, calc.binary(Op::subtract, calc.literal(digit_bits), offset));
    const std::array digits{low_digit(calc.binary(Op::shift_left, significand, offset)), low_digit(upper),
                            calc.binary(Op::shift_right, upper, digit_bits)};
    for (std::size_t k = 0; k < update_count(); ++k) {
        const Value number = calc.convert(Type::u32, calc.binary(Op::add, first, k));
        const Value last_number = known(static_cast<std::uint32_t>(word_count_ - 1));
        fits = calc.binary(Op::bit_and, fits,
                           calc.binary(Op::bit_or, calc.binary(Op::less_equal, number, last_number),
                                       calc.binary(Op::equal, digits[k], 0)));
        updates.push_back({calc.binary(Op::add, calc.binary(Op::min, number, last_number), known(first_word_)),
                           negated_if(parts.is_negative, digits[k])});
    }
}

Value ExactFloatSum::total(const std::function<Value(Value)>& read) const {
    if (word_count_ == 0) return calc.number(type_, 0);
    const Value count = known(static_cast<std::int32_t>(word_count_));
    const auto word_at = [&](Value number) {
        const Value word =
            read(calc.binary(Op::add, calc.binary(Op::min, number, known(word_count_ - 1)), known(first_word_)));
        return calc.select(calc.binary(Op::less, number, count), calc.convert(Type::i64, word),
                           calc.literal(std::int64_t{0}));
    };
    const Value zero = calc.literal(std::int64_t{0});
    Row sign{zero};
    tracing::repeat_step(count, as_span(sign), [&](Value number, std::span<Value> carried) {
        carried[0] = calc.binary(Op::shift_right, calc.binary(Op::add, carried[0], word_at(number)), digit_bits);
    });
    const Value is_negative = calc.binary(Op::less, sign[0], 0);

    Row size(carried_count, zero);
    tracing::repeat_step(
        known(static_cast<std::int32_t>(word_count_ + 1)), as_span(size), [&](Value number, std::span<Value> at) {
            const Value sum = calc.binary(Op::add, at[carry], negated_if(is_negative, word_at(number)));
            const Value digit = low_digit(sum);
            const std::array if_highest{digit, at[last], at[before_last], at[any_earlier],
                                        calc.convert(Type::i64, number)};
            for (std::size_t k = 0; k < if_highest.size(); ++k)
                at[top + k] = calc.select(calc.convert(Type::boolean, digit), if_highest[k], at[top + k]);
            at[any_earlier] = calc.binary(Op::bit_or, at[any_earlier], at[before_last]);
            at[before_last] = at[last];
            at[last] = digit;
            at[carry] = calc.binary(Op::shift_right, sum, digit_bits);
        });

    // The 64 highest bits, with the last set if any lower one is, round as all of them would.
    const Value zeros = calc.unary(Op::leading_zeros, calc.binary(Op::bit_or, calc.convert(Type::u32, size[top]), 1));
    const Value highest = calc.convert(
        Type::u64, calc.binary(Op::bit_or, calc.binary(Op::shift_left, size[top], digit_bits), size[second]));
    const Value lower = calc.binary(Op::shift_left, size[third], zeros);
    const Value is_inexact = calc.convert(Type::boolean, calc.binary(Op::bit_or, low_digit(lower), size[any_lower]));
    const Value bits = calc.binary(Op::bit_or,
                                   calc.binary(Op::bit_or, calc.binary(Op::shift_left, highest, zeros),
                                               calc.binary(Op::shift_right, lower, digit_bits)),
                                   is_inexact);
    const Value exponent = calc.binary(
        Op::subtract,
        calc.binary(Op::add, calc.binary(Op::shift_left, size[top_place], digit_shift), known(low_ - digit_bits)),
        zeros);
    return negated_if(is_negative, calc.binary(Op::ldexp, calc.convert(type_, bits), exponent));
}

} // namespace clcoll::detail::ops
