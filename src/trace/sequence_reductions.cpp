// The built-in reductions of a sequence inside a function. They follow the rules of those of collections.

#include "ir/extremes.hpp"
#include "trace/calculator.hpp"
#include "trace/sequence_walk.hpp"
#include "trace/tracer.hpp"

#include <algorithm>

namespace clcoll::detail {
namespace tracing {
namespace {

constexpr Calculator calc;

constexpr int run_shift = 5;
/// The most floats that are added with no correction.
constexpr int run_length = 1 << run_shift;

/// Adds short runs, and carries the rounding error of adding each into the next (Kahan). The state has the totals,
/// and then the running values, of which the floats start each run as that error.
void sum_in_runs(const SequenceWalk& walk, Values& sums, const SequenceWalk::Consume& add) {
    const std::size_t width = sums.size();
    Values state = sums;
    state.insert(state.end(), sums.begin(), sums.end());
    walk.add_counts(state);
    const Value n = walk.trips();
    const Value has_rest = calc.binary(Op::not_equal, calc.binary(Op::bit_and, n, run_length - 1), 0);
    const Value runs = calc.binary(Op::add, calc.binary(Op::shift_right, n, run_shift), has_rest);
    repeat_step(runs, as_span(state), [&](Value run, std::span<Value> now) {
        const Value first = calc.binary(Op::shift_left, run, run_shift);
        const Value length =
            calc.convert(Type::i32, calc.binary(Op::min, calc.binary(Op::subtract, n, first), run_length));
        repeat_step(length, now.subspan(width), [&](Value k, std::span<Value> running) {
            walk.step(calc.binary(Op::add, first, k), running, add);
        });
        for (std::size_t k = 0; k < width; ++k) {
            if (now[k].type != Type::f32) continue;
            const Value total = calc.binary(Op::add, now[k], now[width + k]);
            const Value lost = calc.binary(Op::subtract, now[width + k], calc.binary(Op::subtract, total, now[k]));
            now[width + k] = calc.select(calc.unary(Op::isfinite, total), lost, calc.literal(0.0F));
            now[k] = total;
        }
    });
    for (std::size_t k = 0; k < width; ++k) sums[k] = state[sums[k].type == Type::f32 ? k : width + k];
}

Values accumulate(const SequenceWalk& walk, Op op, std::span<const Type> types) {
    Values state;
    for (const Type type : types) state.push_back(calc.number(widened(type), op == Op::add ? 0 : 1));
    const auto combine = [op](Value* now, const Values& element) {
        for (std::size_t k = 0; k < element.size(); ++k) now[k] = calc.binary(op, now[k], element[k]);
    };
    if (op == Op::add && std::ranges::count(state, Type::f32, &Value::type) > 0) {
        sum_in_runs(walk, state, combine);
    } else {
        walk.run(state, combine);
    }
    return state;
}

/// Stops at the first element that decides.
Values quantify(const SequenceWalk& walk, bool if_none_decides) {
    Values state{calc.literal(if_none_decides)};
    const auto is_open = [&](const Value* params, Value* result) {
        *result = if_none_decides ? params[1] : calc.unary(Op::logical_not, params[1]);
    };
    const Body test(is_open);
    walk.run(state, [](Value* now, const Values& element) { now[0] = element[0]; }, &test);
    return state;
}

Value unless_empty(Value length, Value result) {
    const Value has_any = calc.binary(Op::less, calc.number(length.type, 0), length);
    if (current_tracer() != nullptr) return current_tracer()->checked(has_any, result, Failure::empty_input);
    if (!decide(has_any)) throw_failure(Failure::empty_input);
    return result;
}

Value take_if_better(Op extreme, std::span<Value> best, const Values& element) {
    const Value wins = replaces<const Calculator, Value>(calc, extreme, best, as_span(element), calc.literal(false));
    for (std::size_t k = 0; k < best.size(); ++k) best[k] = calc.select(wins, element[k], best[k]);
    return wins;
}

/// One float passes over NaNs and notes them apart, so that no step waits long for the last: in `first_nan` for a
/// position, and more cheaply in `squares` for a value. The compiler drops the other. The position is counted in the
/// state, where a CPU has it as a vector.
Values find_extreme(const SequenceWalk& walk, Op extreme, bool wants_position, std::span<const Type> types) {
    enum Extra : std::uint8_t { position, count, first_nan, squares };
    const std::size_t width = types.size();
    const bool is_one_float = width == 1 && is_float(types[0]);
    const Value zero = calc.number(walk.trips().type, 0);
    Values state;
    for (const Type type : types) state.push_back(baked({worst_bits(extreme, type), 0, type}));
    state.insert(state.end(), {zero, zero, walk.trips(), calc.number(types[0], 1)});
    walk.run(state, [&](Value* best, const Values& element) {
        Value* now = best + width;
        const Value x = element[0];
        const Value wins = is_one_float ? calc.binary(extreme == Op::min ? Op::less : Op::greater, x, best[0])
                                        : take_if_better(extreme, {best, width}, element);
        now[position] = calc.select(wins, now[count], now[position]);
        if (is_one_float) {
            best[0] = calc.binary(extreme, best[0], x);
            now[first_nan] = calc.select(calc.binary(Op::not_equal, x, x),
                                         calc.binary(Op::min, now[first_nan], now[count]), now[first_nan]);
            now[squares] = calc.binary(Op::add, now[squares], calc.binary(Op::multiply, x, x));
        }
        now[count] = calc.binary(Op::add, now[count], 1);
    });
    const Values last(state.begin() + std::ssize(types), state.end());
    const Value length = walk.is_filtered() ? last[count] : walk.trips();
    if (wants_position) {
        const Value found =
            calc.select(calc.binary(Op::less, last[first_nan], walk.trips()), last[first_nan], last[position]);
        return {unless_empty(length, known_within(found, zero, walk.trips()))};
    }
    if (is_one_float) state[0] = calc.select(calc.unary(Op::isnan, last[squares]), last[squares], state[0]);
    state.resize(width);
    for (Value& value : state) value = unless_empty(length, value);
    return state;
}

Values reduce_walk(const SequenceWalk& walk, Reduction kind, std::span<const Type> types) {
    switch (kind) {
    case Reduction::sum: return accumulate(walk, Op::add, types);
    case Reduction::product: return accumulate(walk, Op::multiply, types);
    case Reduction::any:
    case Reduction::all: return quantify(walk, kind == Reduction::all);
    case Reduction::min:
    case Reduction::argmin: return find_extreme(walk, Op::min, kind == Reduction::argmin, types);
    default: return find_extreme(walk, Op::max, kind == Reduction::argmax, types);
    }
}

} // namespace
} // namespace tracing

void reduce_sequence(const SequenceRecipe& recipe, Reduction kind, std::span<const Type> element_types,
                     std::span<const Type> result_types, Value* results) {
    const tracing::Values reduced = tracing::reduce_walk(tracing::SequenceWalk(recipe), kind, element_types);
    std::ranges::transform(result_types, reduced, results, tracing::Calculator::convert);
}

} // namespace clcoll::detail
