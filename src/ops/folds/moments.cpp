#include "ops/folds/moments.hpp"

#include <limits>

namespace clcoll::detail::ops {
namespace {

/// Deviations whose squares could overflow are summed apart, after dividing them by `scale`.
struct Magnitudes {
    double large;
    double scale;
    double epsilon;
};

constexpr Magnitudes of_floats{0x1p40, 0x1p80, std::numeric_limits<float>::epsilon()};
constexpr Magnitudes of_doubles{0x1p480, 0x1p560, std::numeric_limits<double>::epsilon()};

const Magnitudes& magnitudes_of(Type type) { return type == Type::f32 ? of_floats : of_doubles; }

enum Moment : std::uint8_t { small_sum, small_squares, large_sum, large_squares };

} // namespace

Row moments_of(Value x, Value mean) {
    const Magnitudes& sizes = magnitudes_of(mean.type);
    const auto scaled = [&](Value value) { return calc.binary(Op::multiply, value, 1 / sizes.scale); };
    const Value zero = calc.number(mean.type, 0);
    const Value deviation = calc.binary(Op::subtract, x, mean);
    const Value is_large = calc.binary(Op::greater, calc.unary(Op::fabs, deviation), sizes.large);
    const Value small = calc.select(is_large, zero, deviation);
    const Value large =
        calc.binary(Op::subtract, scaled(calc.select(is_large, x, zero)), scaled(calc.select(is_large, mean, zero)));
    return {small, calc.binary(Op::multiply, small, small), large, calc.binary(Op::multiply, large, large)};
}

Value variance_of(RowView sums, Value count) {
    const Type type = sums[small_sum].type;
    const Magnitudes& sizes = magnitudes_of(type);
    const Value has_large = calc.convert(Type::boolean, sums[large_squares]);
    const Value scale = calc.select(has_large, calc.number(type, sizes.scale), calc.number(type, 1));
    const auto scaled = [&](Value value) { return calc.binary(Op::divide, value, scale); };
    const auto average = [&](Value small, Value large) {
        return calc.binary(Op::divide, calc.binary(Op::add, small, large), calc.convert(type, count));
    };
    const Value deviation = average(scaled(sums[small_sum]), sums[large_sum]);
    const Value square = average(scaled(scaled(sums[small_squares])), sums[large_squares]);
    const Value spread = calc.binary(Op::subtract, square, calc.binary(Op::multiply, deviation, deviation));
    // Equal elements leave only the rounding of that difference.
    const Value is_noise = calc.binary(Op::less, spread, calc.binary(Op::multiply, square, 16 * sizes.epsilon));
    return calc.select(is_noise, calc.number(type, 0),
                       calc.binary(Op::multiply, calc.binary(Op::multiply, spread, scale), scale));
}

Value distance_as_double(Value x, Value pivot) {
    const auto bits_of = [&](Op extreme) { return calc.convert(Type::u64, calc.binary(extreme, x, pivot)); };
    const Value distance = calc.convert(Type::f64, calc.binary(Op::subtract, bits_of(Op::max), bits_of(Op::min)));
    return calc.select(calc.binary(Op::less, x, pivot), calc.unary(Op::negate, distance), distance);
}

} // namespace clcoll::detail::ops
