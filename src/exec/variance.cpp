// Two passes, since squares of values far from zero lose the digits that matter. The second adds up the deviations from
// the mean and their squares. Subtracting the square of the mean deviation cancels the rounding of the first pass.

#include "exec/integer_moments.hpp"
#include "exec/rows.hpp"

#include <array>
#include <limits>

namespace clcoll::detail {

using namespace exec;

namespace {

/// Deviations whose squares could overflow are summed apart, after dividing them by `scale`.
struct Magnitudes {
    double large;
    double scale;
    double epsilon;
};

constexpr Magnitudes of_floats{0x1p40, 0x1p80, std::numeric_limits<float>::epsilon()};
constexpr Magnitudes of_doubles{0x1p480, 0x1p560, std::numeric_limits<double>::epsilon()};

enum Moment : std::uint8_t { small_sum, small_squares, large_sum, large_squares, element_count, moment_count };

Row moments_of(Value x, Value mean, const Magnitudes& sizes) {
    const auto scaled = [&](Value value) { return calc.binary(Op::multiply, value, 1 / sizes.scale); };
    const Value zero = calc.number(mean.type, 0);
    const Value deviation = calc.binary(Op::subtract, x, mean);
    const Value is_large = calc.binary(Op::greater, calc.unary(Op::fabs, deviation), sizes.large);
    const Value small = calc.select(is_large, zero, deviation);
    const Value large =
        calc.binary(Op::subtract, scaled(calc.select(is_large, x, zero)), scaled(calc.select(is_large, mean, zero)));
    return {small, calc.binary(Op::multiply, small, small), large, calc.binary(Op::multiply, large, large),
            calc.literal(std::int64_t{1})};
}

Value variance_of(RowView sums, const Magnitudes& sizes) {
    const Type type = sums[small_sum].type;
    const Value has_large = calc.convert(Type::boolean, sums[large_squares]);
    const Value scale = calc.select(has_large, calc.number(type, sizes.scale), calc.number(type, 1));
    const auto scaled = [&](Value value) { return calc.binary(Op::divide, value, scale); };
    const auto average = [&](Value small, Value large) {
        return calc.binary(Op::divide, calc.binary(Op::add, small, large), calc.convert(type, sums[element_count]));
    };
    const Value deviation = average(scaled(sums[small_sum]), sums[large_sum]);
    const Value square = average(scaled(scaled(sums[small_squares])), sums[large_squares]);
    const Value spread = calc.binary(Op::subtract, square, calc.binary(Op::multiply, deviation, deviation));
    // Equal elements leave only the rounding of that difference.
    const Value is_noise = calc.binary(Op::less, spread, calc.binary(Op::multiply, square, 16 * sizes.epsilon));
    return calc.select(is_noise, calc.number(type, 0),
                       calc.binary(Op::multiply, calc.binary(Op::multiply, spread, scale), scale));
}

} // namespace

NodePtr variance(const NodePtr& input) {
    if (needs_host_for_moments(*input)) return variance_through_host(input);
    const Type type = ir::is_float(input->types[0]) ? input->types[0] : Type::f64;
    const Magnitudes& sizes = type == Type::f32 ? of_floats : of_doubles;
    const NodePtr moments = map_rows(nullptr, {input, reduce(input, Reduction::mean, std::array{type})}, moment_count,
                                     [&](RowView in) { return moments_of(calc.convert(type, in[0]), in[1], sizes); });
    return map_rows(nullptr, {reduce(moments, Reduction::sum, as_span(moments->types))}, 1,
                    [&](RowView sums) { return Row{variance_of(sums, sizes)}; });
}

} // namespace clcoll::detail
