// VkFFT wants rows of interleaved numbers, and an array has a fiber for each part. So one pass, into which the input
// fuses, writes such rows, and the result is a view that takes them apart.

#include "exec/arrays.hpp"
#include "exec/fusing/held_work.hpp"
#include "exec/statements.hpp"
#include "graph/build.hpp"
#include "ops/axes/coordinates.hpp"
#include "plan.hpp"
#include "split/parts.hpp"

#include <clcoll/fft.hpp>

#include <fmt/core.h>

#include <array>

namespace clcoll::detail {

using namespace exec;

namespace {

constexpr int float_bits = 32;

Value doubled(Value position, int part) { return calc.binary(Op::add, calc.binary(Op::multiply, position, 2), part); }

/// Two floats are one word, which moves at full speed.
NodePtr interleaved(const NodePtr& numbers) {
    if (numbers->types[0] == Type::f32) {
        return store(map_rows(nullptr, {numbers}, 1, [](RowView z) {
            const auto word = [](Value part) {
                return calc.convert(Type::u64, compute(Op::bit_cast, Type::u32, part));
            };
            return Row{calc.binary(Op::bit_or, word(z[0]), calc.binary(Op::shift_left, word(z[1]), float_bits))};
        }));
    }
    NodePtr parts = fresh_array(*numbers, std::array{Type::f64}, 2 * numbers->length.bound);
    each_position(nullptr, numbers, [&](Value position) {
        const Row z = read_row(numbers, position);
        store_row(parts, doubled(position, 0), as_span(z).first(1));
        store_row(parts, doubled(position, 1), as_span(z).last(1));
    });
    return parts;
}

NodePtr taken_apart(const NodePtr& parts) {
    if (parts->types[0] == Type::f64) {
        return map_positions(nullptr, *parts, {parts->length.bound / 2, nullptr}, 2, [&](Value position) {
            return Row{read_row(parts, doubled(position, 0))[0], read_row(parts, doubled(position, 1))[0]};
        });
    }
    return map_rows(nullptr, {parts}, 2, [](RowView word) {
        const auto part = [](Value bits) { return compute(Op::bit_cast, Type::f32, calc.convert(Type::u32, bits)); };
        return Row{part(word[0]), part(calc.binary(Op::shift_right, word[0], float_bits))};
    });
}

} // namespace

NodePtr fourier_transform(const char* operation, Shaped input, std::int64_t axis, Transform direction) {
    const ThreeAxes axes(operation, input.extents, axis);
    if (axes.n == 0)
        throw UsageError(
            fmt::format("{}: axis {} of shape {} has no element", operation, axis, text_of(input.extents)));
    NodePtr numbers = flat_node(input);
    if (axes.n == 1 || numbers->length.bound == 0) return numbers;
    if (graph::team_of(*numbers) != nullptr) {
        return split::collected(operation, {numbers}, [&](auto in) {
            return store(fourier_transform(operation, {in[0], input.extents}, axis, direction));
        });
    }
    const LaunchAtOnce rows_are_needed_now;
    const NodePtr rows = interleaved(transposed_into_rows(numbers, axes).node);
    fourier::transform_rows(
        *rows->engine,
        {axes.outer * axes.inner, axes.n, numbers->types[0] == Type::f64, direction == Transform::inverse},
        fibers_of(rows)[0]->buffer());
    return permute({taken_apart(rows), Shape<3>{axes.outer, axes.inner, axes.n}}, std::array<std::int64_t, 3>{0, 2, 1})
        .node;
}

Shaped whole_spectrum(Shaped first_half, std::int64_t axis, std::optional<std::int64_t> n) {
    const ThreeAxes axes("irfft", first_half.extents, axis);
    const std::int64_t length = n.value_or(2 * (axes.n - 1));
    if (length < 1 || axes.n == 0) {
        throw UsageError(fmt::format("irfft: axis {} of shape {} cannot give {} numbers", axis,
                                     text_of(first_half.extents), length));
    }
    Extents extents;
    for (std::size_t k = 0; k < first_half.extents.size(); ++k)
        extents.push_back(k == axes.axis ? length : first_half.extents[k]);
    count_elements("irfft", extents);
    const NodePtr given = flat_node(first_half);
    const auto term_at = [&](const Site& at) {
        const Value mirrored = calc.binary(Op::subtract, known(length), at.coordinates[1]);
        const Value source = calc.binary(Op::min, at.coordinates[1], mirrored);
        const std::array coordinates{at.coordinates[0], calc.binary(Op::min, source, known(axes.n - 1)),
                                     at.coordinates[2]};
        Row z =
            read_row(given, position_at(coordinates, std::array{known(axes.outer), known(axes.n), known(axes.inner)}));
        z[1] = calc.select(calc.binary(Op::less, mirrored, at.coordinates[1]), calc.unary(Op::negate, z[1]), z[1]);
        // As in NumPy, terms that are not given are zero.
        for (Value& part : z)
            part = calc.select(calc.binary(Op::less, source, known(axes.n)), part, calc.number(part.type, 0));
        return z;
    };
    return {map_coordinates(nullptr, given->engine, Shape<3>{axes.outer, length, axes.inner}, {}, 2, term_at), extents};
}

} // namespace clcoll::detail
