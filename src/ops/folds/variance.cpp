// Squares of values far from zero lose the digits that matter. So one pass averages the deviations from a guess of the
// mean, and their squares, and the square of the mean deviation is subtracted. If the guess proves far off, or a square
// overflows, a careful second pass starts from the mean that the first found. Where the host does not learn
// which, that pass gets a length of zero unless it is needed.

#include "exec/arrays.hpp"
#include "exec/fusing/held_work.hpp"
#include "exec/reductions.hpp"
#include "exec/rows.hpp"
#include "graph/build.hpp"
#include "graph/lengths.hpp"
#include "ops/choices.hpp"
#include "ops/folds/integer_moments.hpp"
#include "ops/folds/moments.hpp"
#include "trace/side_effects.hpp"
#include "trace/tracer.hpp"

#include <array>

namespace clcoll::detail {

using namespace ops;

namespace {

Value halved(Value x) { return calc.binary(Op::multiply, x, 0.5); }

enum FirstPass : std::uint8_t { rough_mean, rough_variance, needs_care, first_pass_count };

/// The first pass works on halves, whose difference cannot overflow, and scales those down, so that their sum cannot.
/// A deviation that this loses is too small for its square to be a number.
NodePtr first_pass(const NodePtr& input, const NodePtr& guess) {
    // Up to this ratio, subtracting the squared mean deviation loses two or three bits.
    constexpr int farthest = 4;
    constexpr double scale = 0x1p40;
    const bool may_be_empty = input->is_filtered() || input->length.count;
    if (!may_be_empty && input->length.bound == 0) ir::throw_failure(ir::Failure::empty_input);
    const NodePtr terms = map_rows(nullptr, {input, guess}, input->is_filtered() ? 3 : 2, [&](RowView in) {
        const Value deviation = calc.binary(Op::subtract, halved(calc.convert(in[1].type, in[0])), halved(in[1]));
        Row row{calc.binary(Op::multiply, deviation, 1 / scale), calc.binary(Op::multiply, deviation, deviation)};
        if (input->is_filtered()) row.push_back(calc.literal(std::int64_t{1}));
        return row;
    });
    const NodePtr sums = reduce(terms, Reduction::sum, as_span(terms->types));
    const NodePtr count = input->is_filtered() ? make_pick(sums, 2, 1) : graph::count_node(input->length);
    return map_rows(nullptr, {guess, sums, count}, first_pass_count, [&](RowView in) {
        Value n = calc.convert(in[0].type, in.back());
        if (may_be_empty)
            n = tracing::running_tracer().checked(calc.convert(Type::boolean, n), n, ir::Failure::empty_input);
        const Value mean = calc.binary(Op::multiply, calc.binary(Op::divide, in[1], n), scale);
        const Value square = calc.binary(Op::divide, in[2], n);
        const Value offset = calc.binary(Op::multiply, mean, mean);
        const Value spread = calc.binary(Op::subtract, square, offset);
        const Value is_near = calc.binary(Op::less_equal, offset, calc.binary(Op::multiply, spread, farthest));
        return Row{calc.binary(Op::multiply, calc.binary(Op::add, halved(in[0]), mean), 2),
                   calc.binary(Op::multiply, spread, 4),
                   calc.unary(Op::logical_not, calc.binary(Op::bit_and, is_near, calc.unary(Op::isfinite, square)))};
    });
}

bool has_elements_at_hand(const graph::Node& input) {
    constexpr std::int64_t most_sample_cost = 32;
    return !input.is_filtered() && !input.length.count && input.length.bound > 0 &&
           input.estimate.cost <= most_sample_cost && !input.estimate.moves && graph::team_of(input) == nullptr;
}

NodePtr distances_as_doubles(const NodePtr& input) {
    const NodePtr pivot =
        has_elements_at_hand(*input) ? make_element(input, 0) : reduce(input, Reduction::min, as_span(input->types));
    return map_rows(nullptr, {input, pivot}, 1, [](RowView in) { return Row{distance_as_double(in[0], in[1])}; });
}

/// The mean of a few elements, if they are at hand, and else zero.
NodePtr guess_mean(const NodePtr& input, Type type) {
    constexpr std::int64_t samples = 4;
    if (!has_elements_at_hand(*input)) return graph::constant(std::array{Value{0, 0, type}});
    const auto sample = [&](std::int64_t k) {
        return make_element(input, input->length.bound / (2 * samples) * (2 * k + 1));
    };
    return map_rows(nullptr, {sample(0), sample(1), sample(2), sample(3)}, 1, [&](RowView in) {
        Value mean = calc.number(type, 0);
        for (const Value x : in)
            mean = calc.binary(Op::add, mean, calc.binary(Op::multiply, calc.convert(type, x), 1.0 / samples));
        return Row{mean};
    });
}

} // namespace

NodePtr variance(const NodePtr& input) {
    if (needs_host_for_moments(*input)) return variance_through_host(input);
    const Type type = ir::is_float(input->types[0]) ? ir::widened(input->types[0]) : Type::f64;
    if (tracing::is_rehearsing()) return any_scalar({&type, 1});
    if (input->types[0] == Type::i64 || input->types[0] == Type::u64) return variance(distances_as_doubles(input));
    NodePtr first = first_pass(input, guess_mean(input, type));
    if (!is_fusing() && graph::team_of(*input) == nullptr) {
        first = store(std::move(first));
        if (prompt_answer(first) == false)
            return graph::stored_scalar(first->engine, {fibers_of(first)[rough_variance]});
    }
    const NodePtr length = map_rows(nullptr, {first, graph::count_node(input->length)}, 1, [](RowView in) {
        return Row{calc.select(in[needs_care], in.back(), calc.number(Type::i64, 0))};
    });
    const NodePtr moments =
        map_rows(nullptr, {truncated(input, {input->length.bound, length}), first}, moment_count + 1, [&](RowView in) {
            Row row = moments_of(calc.convert(type, in[0]), in[1 + rough_mean]);
            row.push_back(calc.literal(std::int64_t{1}));
            return row;
        });
    return store(
        map_rows(nullptr, {reduce(moments, Reduction::sum, as_span(moments->types)), first}, 1, [&](RowView in) {
            return Row{calc.select(calc.convert(Type::boolean, in[moment_count]), variance_of(in, in[moment_count]),
                                   in.last(first_pass_count)[rough_variance])};
        }));
}

} // namespace clcoll::detail
