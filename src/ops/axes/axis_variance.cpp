// The variance of each line: its mean, and then the squares of the deviations from that. The schedule makes one pass of
// the two where a line fits.

#include "exec/arrays.hpp"
#include "graph/build.hpp"
#include "ops/axes/coordinates.hpp"
#include "ops/folds/moments.hpp"

#include <clcoll/detail/core/fuse.hpp>

namespace clcoll::detail {

using namespace ops;

Shaped variance_along(Shaped input, std::int64_t axis) {
    const char* const operation = "variance_axis";
    const ThreeAxes axes(operation, input.extents, axis);
    if (input.extents.size() == 1) return {variance(input.node), {}};
    axes.require_elements(operation, input.extents);
    const Type type = ir::is_float(input.node->types[0]) ? ir::widened(input.node->types[0]) : Type::f64;
    if (axes.outer == 0 || axes.inner == 0) return {fresh_array(*input.node, {&type, 1}, 0), axes.others};
    const auto stretched = [&](Shaped of_lines) { return replicate(std::move(of_lines), axis, axes.n).node; };
    if (ir::is_integer(input.node->types[0]) && ir::byte_size(input.node->types[0]) == 8) {
        input.node = map_rows(nullptr, {input.node, stretched(select_along(input, axis, 0))}, 1,
                              [](RowView in) { return Row{distance_as_double(in[0], in[1])}; });
    }
    FuseScope scope;
    // What is still held here at the end of the scope would be stored.
    NodePtr terms =
        map_rows(nullptr, {input.node, stretched(reduce_along(operation, input, axis, Reduction::mean, {&type, 1}))},
                 moment_count, [&](RowView in) { return moments_of(calc.convert(type, in[0]), in[1]); });
    const graph::TypeList types = terms->types;
    NodePtr sums =
        reduce_along(operation, {std::move(terms), input.extents}, axis, Reduction::sum, as_span(types)).node;
    NodePtr variances = store(map_rows(nullptr, {std::exchange(sums, nullptr)}, 1,
                                       [&](RowView in) { return Row{variance_of(in, known(axes.n))}; }));
    scope.enqueue();
    return {std::move(variances), axes.others};
}

} // namespace clcoll::detail
