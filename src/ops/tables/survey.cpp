#include "ops/tables/survey.hpp"

#include "array/host_memory.hpp"
#include "array/transfer.hpp"
#include "graph/build.hpp"
#include "ops/folds/field_joins.hpp"
#include "ops/folds/folds.hpp"
#include "ops/tables/float_parts.hpp"
#include "ops/tables/key_bits.hpp"

#include <algorithm>
#include <bit>

namespace clcoll::detail::ops {
namespace {

constexpr std::int64_t surveyed_positions = 1 << 13;
/// Exponents are counted from here, so that zero can stand for none.
constexpr int exponent_bias = 1 << 12;
/// The whole may well have a value that is so many bits larger or finer than any in the sample.
constexpr int margin_above = 8;
constexpr int margin_below = 16;

/// Their folds by `max` are the highest bit and, negated, the lowest.
Row exponent_terms(Value x) {
    const FloatParts parts(x);
    const Value significand = parts.significand;
    const auto end_of = [&](Value bits) {
        const Value zeros = calc.convert(Type::i32, calc.unary(Op::leading_zeros, bits));
        return calc.binary(Op::subtract, calc.binary(Op::add, parts.exponent, bits_of(x.type)), zeros);
    };
    const Value lowest_bit = calc.binary(Op::bit_and, significand, calc.unary(Op::negate, significand));
    Row terms{calc.binary(Op::add, end_of(significand), exponent_bias),
              calc.binary(Op::subtract, calc.literal(exponent_bias + 1), end_of(lowest_bit))};
    for (Value& term : terms) term = calc.select(calc.convert(Type::boolean, significand), term, calc.literal(0));
    return terms;
}

void widen(KeyRange& range, Type type) {
    const std::uint64_t margin = range.last / 32 + 1;
    const std::uint64_t above = std::min(margin, ((all_ones(bits_of(type)) - range.low) >> range.shift) - range.last);
    const std::uint64_t below = std::min(margin, range.low >> range.shift);
    range.low -= below << range.shift;
    range.last += below + above;
}

} // namespace

std::vector<std::uint64_t> read_folds(const NodePtr& terms, std::span<const Op> joins) {
    FieldJoins op;
    op.ops.assign(joins.begin(), joins.end());
    const Row nothing(joins.size(), known(std::uint64_t{0}));
    const NodePtr folds = store(fold_terms(terms, graph::constant(as_span(nothing)), op.combiner()));
    std::vector<std::uint64_t> numbers(joins.size());
    folds->engine->count_host_wait();
    for (std::size_t k = 0; k < numbers.size(); ++k)
        array::download_unchecked(*folds->engine, {&fibers_of(folds)[k], 1}, 0, 1, array::run_layout(folds->types[k]),
                                  &numbers[k]);
    return numbers;
}

Survey survey_all(const NodePtr& input, std::size_t key_count) {
    SmallVector<Op> joins{Op::add};
    for (std::size_t k = 0; k < input->types.size(); ++k) {
        if (k < key_count) joins.insert(joins.end(), 2, Op::bit_or);
        if (k < key_count || ir::is_float(input->types[k])) joins.insert(joins.end(), 2, Op::max);
    }
    const NodePtr terms = map_rows(nullptr, {input}, joins.size(), [&](RowView element) {
        Row row{calc.literal(1)};
        for (const Value key : element.first(key_count)) {
            const Value bits = calc.convert(Type::u64, ordered_bits(key));
            const Value opposite = calc.unary(Op::bit_not, bits);
            row.insert(row.end(), {bits, opposite, bits, opposite});
        }
        for (const Value x : element.subspan(key_count)) {
            if (ir::is_float(x.type)) std::ranges::copy(exponent_terms(x), std::back_inserter(row));
        }
        for (Value& term : row) term = calc.convert(Type::u64, term);
        return row;
    });
    const std::vector<std::uint64_t> folds = read_folds(terms, as_span(joins));
    Survey survey{static_cast<std::int64_t>(folds[0]), std::vector<KeyRange>(key_count), {}, true};
    const std::uint64_t* next = &folds[0] + 1;
    for (KeyRange& range : survey.keys) {
        const std::uint64_t varying = next[0] & next[1];
        range.shift = varying != 0 ? std::countr_zero(varying) : 0;
        range.low = survey.rows > 0 ? ~next[3] : 0;
        range.last = (next[2] - range.low) >> range.shift;
        next += 4;
    }
    for (const Type type : as_span(input->types).subspan(key_count)) {
        ExponentRange& range = survey.values.emplace_back();
        if (!ir::is_float(type)) continue;
        if (next[0] != 0)
            range = {exponent_bias - static_cast<int>(next[1]), static_cast<int>(next[0]) - exponent_bias};
        next += 2;
    }
    return survey;
}

NodePtr sample_of(const NodePtr& input, std::int64_t count) {
    // An odd step does not fall in with the periods of round numbers.
    const std::int64_t step = input->length.bound / count | 1;
    return graph::window(input, {.start = step / 2, .step = step}, nullptr, {input->length.bound / step, nullptr});
}

Survey survey_sample(const NodePtr& input, std::size_t key_count) {
    const NodePtr sample = sample_of(input, surveyed_positions);
    if (sample->length.bound == input->length.bound) return survey_all(input, key_count);
    Survey survey = survey_all(sample, key_count);
    if (survey.rows == 0) return survey_all(input, key_count);
    survey.is_exact = false;
    survey.rows *= input->length.bound / sample->length.bound;
    for (std::size_t k = 0; k < key_count; ++k) widen(survey.keys[k], input->types[k]);
    for (ExponentRange& range : survey.values) {
        if (!range.is_empty()) range = {range.low - margin_below, range.high + margin_above};
    }
    return survey;
}

} // namespace clcoll::detail::ops
