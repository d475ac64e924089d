// Lays the lines out as stored rows for VkFFT.

#include "exec/arrays.hpp"
#include "exec/fusing/held_work.hpp"
#include "graph/build.hpp"
#include "ops/axes/coordinates.hpp"
#include "plan.hpp"
#include "split/parts.hpp"

#include <clcoll/fft.hpp>

#include <fmt/core.h>

#include <array>

namespace clcoll::detail {

using namespace ops;

namespace {

/// Exchanging the real and imaginary parts before and after a transform turns it round.
NodePtr transformed_rows(const NodePtr& rows, std::int64_t length, Transform direction) {
    runtime::Engine& engine = *rows->engine;
    NodePtr result = fresh_array(*rows, as_span(rows->types), rows->length.bound);
    const array::FiberList& in = fibers_of(rows);
    const array::FiberList& out = fibers_of(result);
    const std::size_t first = direction == Transform::inverse ? 1 : 0;
    const std::array parts{reads(in[first]->buffer()), reads(in[1 - first]->buffer()), writes(out[first]->buffer()),
                           writes(out[1 - first]->buffer())};
    fourier::transform_rows(engine, {rows->length.bound / length, length, rows->types[0] == Type::f64}, parts);
    for (const array::FiberPtr& part : out) {
        for (const array::FiberPtr& source : in) array::inherit(part->statuses(), source->statuses());
    }
    if (direction == Transform::forward) return result;
    return map_rows(nullptr, {result}, 2, [length](RowView z) {
        const Value n = calc.convert(z[0].type, known(length));
        return Row{calc.binary(Op::divide, z[0], n), calc.binary(Op::divide, z[1], n)};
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
    const NodePtr rows = transformed_rows(store(transposed_into_rows(numbers, axes).node), axes.n, direction);
    return permute({rows, Shape<3>{axes.outer, axes.inner, axes.n}}, std::array<std::int64_t, 3>{0, 2, 1}).node;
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
