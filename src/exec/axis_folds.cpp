// Reductions and scans along one axis, which is seen as the middle of three.

#include "algorithms/axis_fold.hpp"
#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "exec/coordinates.hpp"
#include "exec/scans.hpp"
#include "exec/statements.hpp"
#include "exec/store.hpp"
#include "exec/watching_calls.hpp"
#include "ir/sequence_walk.hpp"
#include "plan/build.hpp"
#include "plan/reduction.hpp"
#include "team/parts.hpp"

#include <array>

namespace clcoll::detail {

using namespace exec;

namespace {

/// With this many columns for each compute unit, one work-item to a column keeps the device busy.
constexpr std::int64_t gpu_columns_per_unit = 512;
constexpr std::int64_t cpu_columns_per_unit = 64;

struct ThreeAxes {
    ThreeAxes(const char* operation, const Extents& extents, std::int64_t given)
        : axis(checked_axis(operation, extents, given, extents.size())),
          outer(count_elements(operation, std::span(extents).first(axis))), n(extents[axis]),
          inner(count_elements(operation, std::span(extents).subspan(axis + 1))) {
        for (std::size_t k = 0; k < extents.size(); ++k) {
            if (k != axis) others.push_back(extents[k]);
        }
    }

    std::size_t axis;
    std::int64_t outer;
    std::int64_t n;
    std::int64_t inner;
    Extents others;
};

NodePtr run_axis_fold(const plan::Node& node, const plan::Stage& stage, std::int64_t segments) {
    const BoundStage bound(node, stage);
    array::FiberList results = algorithms::fold_axis(*bound.engine(), bound.job(), segments);
    const plan::Length length{results[0]->capacity, nullptr};
    return array_of(node, std::move(results), length);
}

Shaped folded(const NodePtr& node, const Extents& extents, const ThreeAxes& axes, std::span<const Type> result_types,
              const std::function<plan::Stage(const plan::Portion&)>& plan) {
    const Extents& left = axes.others;
    if (axes.outer == 0 || axes.inner == 0) return {fresh_array(*node, result_types, 0), left};
    const std::int64_t segments = algorithms::count_segments(*node->engine, axes.outer, axes.n, axes.inner);
    if (segments == 1) return {run_axis_fold(*node, plan({.extents = extents, .axis = axes.axis}), 1), left};
    const NodePtr accumulators =
        run_axis_fold(*node, plan({.first = 0, .extents = extents, .axis = axes.axis}), segments);
    const std::array of_segments{axes.outer, segments, axes.inner};
    return {run_axis_fold(*node, plan({.accumulators = accumulators.get(), .extents = of_segments, .axis = 1}), 1),
            left};
}

Accumulator restarting(const Operator& op, const plan::Node& input) {
    return {&op, as_span(input.types), Accumulator::Tally::segments, Type::boolean};
}

/// With each row a segment.
NodePtr row_accumulators(const NodePtr& input, std::int64_t rows, std::int64_t n, const Accumulator& accumulator) {
    const NodePtr starts = map_coordinates(nullptr, input->engine, Shape<2>{rows, n}, {}, 1, [](const Site& at) {
        return Row{calc.binary(Op::equal, at.coordinates[1], 0)};
    });
    return map_rows(nullptr, {input, starts}, accumulator.width(),
                    [&](RowView in) { return accumulator.of(in.first(input->types.size()), in.back()); });
}

/// One scan of everything, which starts again at each row.
NodePtr scan_rows(const NodePtr& input, std::int64_t rows, std::int64_t n, const Operator& op) {
    const Accumulator accumulator = restarting(op, *input);
    return running_folds(row_accumulators(input, rows, n, accumulator), accumulator);
}

/// Exchanges the last two of three axes.
constexpr std::array<std::int64_t, 3> turn{0, 2, 1};

Shaped turned_into_rows(const NodePtr& input, const ThreeAxes& axes) {
    return permute({input, Shape<3>{axes.outer, axes.n, axes.inner}}, turn);
}

/// Adds `x` to `total`, and carries the rounding error of floats in `lost`.
void add_carefully(Value& total, Value& lost, Value x) {
    if (!ir::is_float(x.type)) {
        total = calc.binary(Op::add, total, x);
        return;
    }
    const Value term = calc.select(calc.convert(Type::boolean, lost), calc.binary(Op::add, x, lost), x); // Keeps a -0.
    const Value next = calc.binary(Op::add, total, term);
    lost = calc.select(calc.unary(Op::isfinite, next),
                       calc.binary(Op::subtract, term, calc.binary(Op::subtract, next, total)), calc.number(x.type, 0));
    total = next;
}

/// Each work-item walks down one column.
NodePtr scan_columns(const NodePtr& input, const ThreeAxes& axes, const Operator& op) {
    const std::size_t width = input->types.size();
    NodePtr results = fresh_array(*input, as_span(input->types), input->length.bound);
    each_cell(&op.apply.site, axes.outer, axes.inner, [&](Value plane, Value column) {
        const auto position = [&](Value k) {
            return position_at(std::array{plane, k, column},
                               std::array{known(axes.outer), known(axes.n), known(axes.inner)});
        };
        const Value first = position(calc.literal(std::int64_t{0}));
        Row state = read_row(input, first);
        store_row(results, first, as_span(state));
        for (const Type type : input->types) state.push_back(calc.number(type, 0));
        ir::repeat_step(known(axes.n - 1), as_span(state), [&](Value before, std::span<Value> now) {
            const Value here = position(calc.binary(Op::add, before, 1));
            const Row x = read_row(input, here);
            if (op.is_sum) {
                for (std::size_t k = 0; k < width; ++k) add_carefully(now[k], now[width + k], x[k]);
            } else {
                std::ranges::copy(invoke(op.apply, {now.first(width), as_span(x)}, width), now.begin());
            }
            store_row(results, here, now.first(width));
        });
    });
    return results;
}

} // namespace

Shaped sum_along(Shaped input, std::int64_t axis, std::span<const Type> result_types) {
    const ThreeAxes axes("sum_axis", input.extents, axis);
    if (input.extents.size() == 1) return {reduce(std::move(input.node), Reduction::sum, result_types), {}};
    if (plan::team_of(*input.node) != nullptr)
        return {team::collected("sum_axis", {input.node},
                                [&](auto in) { return sum_along({in[0], input.extents}, axis, result_types).node; }),
                axes.others};
    return folded(input.node, input.extents, axes, result_types, [&](const plan::Portion& portion) {
        return plan::plan_reduction(*input.node, portion, Reduction::sum, result_types);
    });
}

Shaped fold_along(Shaped input, std::int64_t axis, Reduction kind, const NodePtr& init, const Callback& op) {
    const ThreeAxes axes("reduce_axis", input.extents, axis);
    if (input.extents.size() == 1) return {fold(input.node, kind, init, op), {}};
    if (plan::team_of(*input.node) != nullptr)
        return {
            team::collected("reduce_axis", {input.node, init},
                            [&](auto in) { return fold_along({in[0], input.extents}, axis, kind, in[1], op).node; }),
            axes.others};
    const std::span<const Type> types = as_span(input.node->types);
    const plan::Closure closure = close_over(trace_on_two(op, types, types.size()), *input.node);
    Shaped totals = folded(input.node, input.extents, axes, types, [&](const plan::Portion& portion) {
        return plan::plan_fold(*input.node, portion, kind, *init, closure);
    });
    if (kind != Reduction::custom) return totals;
    const Operator custom{op, false};
    const Accumulator accumulator = restarting(custom, *input.node);
    watch_operator(accumulator, init, [&] {
        return row_accumulators(turned_into_rows(input.node, axes).node, axes.outer * axes.inner, axes.n, accumulator);
    });
    return totals;
}

NodePtr scan_along(Shaped input, std::int64_t axis, const Operator& op) {
    const ThreeAxes axes("scan_axis", input.extents, axis);
    const NodePtr node = flat_node(input);
    if (axes.outer * axes.inner == 1 || node->length.bound == 0) return scan(node, op, nullptr);
    if (plan::team_of(*node) != nullptr)
        return team::collected("scan_axis", {node},
                               [&](auto in) { return scan_along({in[0], input.extents}, axis, op); });
    if (axes.inner == 1) return scan_rows(node, axes.outer, axes.n, op);
    const std::int64_t per_unit = algorithms::runs_as_cpu(*node->engine) ? cpu_columns_per_unit : gpu_columns_per_unit;
    if (axes.outer * axes.inner >= per_unit * node->engine->info().compute_units) return scan_columns(node, axes, op);
    // Few long columns are turned into rows, and back.
    Shaped turned = turned_into_rows(node, axes);
    turned.node = scan_rows(store(turned.node), axes.outer * axes.inner, axes.n, op);
    return store(permute(std::move(turned), turn).node);
}

} // namespace clcoll::detail
