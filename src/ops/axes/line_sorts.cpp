// Sorts along an axis. Lines are turned into rows, and a short row is sorted inside a group. Long ones are sorted all
// together, and then stably by their row.

#include "ops/axes/line_sorts.hpp"

#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "graph/build.hpp"
#include "ops/sorts/ordering.hpp"
#include "ops/sorts/sorts.hpp"
#include "skeletons/merge_sort/merge_sort.hpp"
#include "split/parts.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

namespace clcoll::detail {
namespace ops {
namespace {

Value row_of(Value position, std::int64_t n, Type type) {
    return calc.convert(type, calc.binary(Op::divide, calc.convert(Type::i64, position), known(n)));
}

/// Null if a row does not fit.
NodePtr sorted_in_groups(const NodePtr& rows, std::int64_t n, const Order& order, bool wants_positions) {
    if (n > ir::output::Sorted::longest_short) return nullptr;
    const graph::Closure closure = comparator_over(*rows, order, rows->types.size());
    const graph::MergeSortPlan plan =
        graph::plan_merge_sort(*rows, closure, wants_positions, ir::output::LineSize::of(n, true).longest);
    if (!skeletons::can_sort_lines(*rows->engine, *plan.stage.kernel)) return nullptr;
    const BoundStage bound(*rows, plan.stage);
    NodePtr sorted = array_of(*rows, skeletons::sort_lines(*rows->engine, bound.job(), n), rows->length);
    return plan.gives_positions == wants_positions ? sorted : gather_rows(rows, std::move(sorted));
}

NodePtr sorted_rows(const NodePtr& rows, std::int64_t n, const Order& order, bool wants_positions) {
    if (n == rows->length.bound) return wants_positions ? sorted_positions(rows, order) : sort(rows, order);
    if (NodePtr sorted = sorted_in_groups(rows, n, order, wants_positions)) return sorted;
    const std::size_t width = rows->types.size();
    if (order.precedes || wants_positions) {
        const NodePtr positions = positions_within_rows(sorted_positions(rows, order), n);
        return wants_positions ? positions : gather_rows(rows, positions);
    }
    const auto with_row = [&](RowView in) {
        const Value position =
            order.direction.descends ? calc.binary(Op::subtract, known(rows->length.bound - 1), in[width]) : in[width];
        const Value row = row_of(position, n, graph::position_type(*rows));
        return joined({{&row, 1}, in.first(width)});
    };
    return make_pick(sort(map_rows(nullptr, {make_indexed(rows)}, width + 1, with_row), order), 1, width);
}

} // namespace

NodePtr positions_within_rows(const NodePtr& positions, std::int64_t n) {
    const auto with_row = [n](RowView in) { return Row{row_of(in[0], n, in[0].type), in[0]}; };
    return make_pick(sort_by_leading_fibers(map_rows(nullptr, {positions}, 2, with_row), 1), 1, 1);
}

Shaped sort_lines_by(Shaped input, const LineOrder& wanted, const SortRows& sort_rows) {
    ThreeAxes axes(wanted.operation, input.extents, wanted.axis);
    if (wanted.top.value_or(0) < 0)
        throw UsageError(fmt::format("{}: the count must not be negative, but is {}", wanted.operation, *wanted.top));
    const std::int64_t n = axes.n;
    axes.n = std::min(n, wanted.top.value_or(n));
    Extents extents;
    for (std::size_t k = 0; k < input.extents.size(); ++k)
        extents.push_back(k == axes.axis ? axes.n : input.extents[k]);
    const bool wants_positions = wanted.gives == LineOrder::Gives::positions;
    const NodePtr all = flat_node(input);
    if (count_elements(wanted.operation, extents) == 0) {
        const Type position = Type::i64;
        return {fresh_array(*all, wants_positions ? std::span(&position, 1) : as_span(all->types), 0), extents};
    }
    const auto on_one = [&](const NodePtr& node) {
        NodePtr sorted = sort_rows(transposed_into_rows(node, {wanted.operation, input.extents, wanted.axis}).node, n,
                                   wants_positions);
        if (wants_positions) {
            sorted = map_rows(nullptr, {sorted}, 1, [n](RowView in) {
                return Row{calc.binary(Op::modulo, calc.convert(Type::i64, in[0]), known(n))};
            });
        }
        return store(transposed_back(
            slice_along({std::move(sorted), Shape<2>{axes.outer * axes.inner, n}}, 1, 0, axes.n, 1).node, axes));
    };
    if (graph::team_of(*all) == nullptr) return {on_one(all), extents};
    return {split::collected(wanted.operation, {all}, [&](auto in) { return on_one(in[0]); }), extents};
}

} // namespace ops

Shaped sort_along(Shaped input, const LineOrder& wanted, const Order& order) {
    return ops::sort_lines_by(std::move(input), wanted, [&](const NodePtr& rows, std::int64_t n, bool wants_positions) {
        const auto by = [&](const Order& own) { return ops::sorted_rows(rows, n, own, wants_positions); };
        return wanted.top ? ops::with_largest_first(order, rows->types.size(), by) : by(order);
    });
}

} // namespace clcoll::detail
