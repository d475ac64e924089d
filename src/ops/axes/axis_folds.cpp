// Reductions and scans along one axis, which is seen as the middle of three.

#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "exec/execute.hpp"
#include "exec/fusing/held_work.hpp"
#include "exec/statements.hpp"
#include "exec/store.hpp"
#include "graph/build.hpp"
#include "graph/reduction.hpp"
#include "ops/axes/coordinates.hpp"
#include "ops/folds/folds.hpp"
#include "ops/folds/in_order.hpp"
#include "ops/folds/watching_calls.hpp"
#include "ops/scans/scans.hpp"
#include "skeletons/axis_fold/axis_fold.hpp"
#include "skeletons/lines/lines.hpp"
#include "split/parts.hpp"
#include "trace/sequence_walk.hpp"

#include <array>

namespace clcoll::detail {

using namespace ops;

namespace {

/// With this many columns for each compute unit, one work-item to a column keeps the device busy.
constexpr std::int64_t gpu_columns_per_unit = 512;
constexpr std::int64_t cpu_columns_per_unit = 64;

NodePtr array_from(const graph::Node& node, array::FiberList results) {
    const graph::Length length{results[0]->capacity, nullptr};
    return array_of(node, std::move(results), length);
}

NodePtr run_axis_fold(const graph::Node& node, const graph::Stage& stage, std::int64_t segments) {
    const BoundStage bound(node, stage);
    return array_from(node, skeletons::fold_axis(*bound.engine(), bound.job(), segments));
}

Shaped folded(const NodePtr& node, const Extents& extents, const ThreeAxes& axes, std::span<const Type> result_types,
              const std::function<graph::Stage(const graph::Portion&)>& plan) {
    const Extents& left = axes.others;
    if (axes.outer == 0 || axes.inner == 0) return {fresh_array(*node, result_types, 0), left};
    graph::Portion portion{.extents = extents, .axis = axes.axis, .line_length = axes.n};
    if (is_fusing() && skeletons::suit_line_kernel(*node->engine, {axes.outer, axes.n, axes.inner})) {
        const graph::Stage stage = plan(portion);
        return {array_from(*node, execute(BoundStage(*node, stage))), left};
    }
    const std::int64_t segments = skeletons::count_segments(*node->engine, axes.outer, axes.n, axes.inner);
    if (segments == 1) return {run_axis_fold(*node, plan(portion), 1), left};
    portion.first = 0;
    const NodePtr accumulators = run_axis_fold(*node, plan(portion), segments);
    const std::array of_segments{axes.outer, segments, axes.inner};
    portion = {.accumulators = accumulators.get(), .extents = of_segments, .axis = 1, .line_length = axes.n};
    return {run_axis_fold(*node, plan(portion), 1), left};
}

/// One scan of everything, which starts again at each row.
NodePtr scan_rows(const NodePtr& input, std::int64_t rows, std::int64_t n, const Combiner& op) {
    const Accumulator accumulator(&op, as_span(input->types), graph::Counter::segments, Type::boolean);
    const NodePtr starts = map_coordinates(nullptr, input->engine, Shape<2>{rows, n}, {}, 1, [](const Site& at) {
        return Row{calc.binary(Op::equal, at.coordinates[1], 0)};
    });
    return running_folds(map_rows(nullptr, {input, starts}, accumulator.width(),
                                  [&](RowView in) { return accumulator.of(in.first(input->types.size()), in.back()); }),
                         accumulator);
}

/// Each line along the axis as one run, after `init` unless that is null.
Runs lines_of(const NodePtr& input, const ThreeAxes& axes, const NodePtr& init) {
    Runs runs = one_run(axes.inner == 1 ? input : transposed_into_rows(input, axes).node, init);
    runs.starts = [n = axes.n](Value position) {
        return calc.binary(Op::equal, calc.binary(Op::modulo, position, known(n)), 0);
    };
    return runs;
}

NodePtr fold_lines_in_order(const Folding& folding, const NodePtr& input, const ThreeAxes& axes, const NodePtr& init) {
    const NodePtr totals = totals_in_order(folding, lines_of(input, axes, init));
    return store(map_positions(nullptr, *input, {axes.outer * axes.inner, nullptr}, folding.width(), [&](Value line) {
        if (axes.n == 0) return read_scalar_row(init);
        return read_previous(totals, calc.binary(Op::multiply, calc.binary(Op::add, line, 1), known(axes.n)));
    }));
}

/// Each work-item walks down one column.
NodePtr scan_columns(const NodePtr& input, const ThreeAxes& axes, const Combiner& op) {
    const std::size_t width = input->types.size();
    NodePtr results = fresh_array(*input, as_span(input->types), input->length.bound);
    each_cell(&op.apply.site, std::array{axes.outer, axes.inner}, [&](RowView line) {
        const auto position = [&](Value k) {
            return position_at(std::array{line[0], k, line[1]},
                               std::array{known(axes.outer), known(axes.n), known(axes.inner)});
        };
        const Value first = position(calc.literal(std::int64_t{0}));
        Row state = read_row(input, first);
        store_row(results, first, as_span(state));
        // The second half of the state is what rounding has lost of each sum of floats.
        for (const Type type : input->types) state.push_back(baked({ir::identity_bits(Op::add, type), 0, type}));
        tracing::repeat_step(known(axes.n - 1), as_span(state), [&](Value before, std::span<Value> now) {
            const Value here = position(calc.binary(Op::add, before, 1));
            Row x = read_row(input, here);
            const auto is_float_sum = [&](std::size_t k) {
                return op.is_sum(as_span(input->types)) && ir::is_float(x[k].type);
            };
            for (std::size_t k = 0; k < width; ++k) {
                if (is_float_sum(k)) x[k] = calc.binary(Op::add, x[k], now[width + k]);
            }
            const Row next = invoke(op.apply, {now.first(width), as_span(x)}, width);
            for (std::size_t k = 0; k < width; ++k) {
                if (is_float_sum(k)) now[width + k] = lost_in_adding(now[k], x[k], next[k]);
                now[k] = next[k];
            }
            store_row(results, here, now.first(width));
        });
    });
    return results;
}

NodePtr scan_lines(const NodePtr& terms, const ThreeAxes& axes, const Combiner& op) {
    if (axes.inner == 1) return scan_rows(terms, axes.outer, axes.n, op);
    const std::int64_t per_unit = skeletons::runs_as_cpu(*terms->engine) ? cpu_columns_per_unit : gpu_columns_per_unit;
    if (axes.outer * axes.inner >= per_unit * terms->engine->info().compute_units) return scan_columns(terms, axes, op);
    // Few long columns are turned into rows, and back.
    return transposed_back(
        scan_rows(store(transposed_into_rows(terms, axes).node), axes.outer * axes.inner, axes.n, op), axes);
}

} // namespace

Shaped reduce_along(const char* operation, Shaped input, std::int64_t axis, Reduction kind,
                    std::span<const Type> result_types) {
    const ThreeAxes axes(operation, input.extents, axis);
    if (input.extents.size() == 1) return {reduce(std::move(input.node), kind, result_types), {}};
    if (kind != Reduction::sum) axes.require_elements(operation, input.extents);
    if (graph::team_of(*input.node) != nullptr) {
        const auto on_one = [&](auto in) {
            return reduce_along(operation, {in[0], input.extents}, axis, kind, result_types).node;
        };
        return {split::collected(operation, {input.node}, on_one), axes.others};
    }
    return folded(input.node, input.extents, axes, result_types, [&](const graph::Portion& portion) {
        return graph::plan_reduction(*input.node, portion, kind, result_types);
    });
}

Shaped first_along(const char* operation, Shaped input, std::int64_t axis) {
    const ThreeAxes axes(operation, input.extents, axis);
    axes.require_elements(operation, input.extents);
    if (axes.n == 0) return {std::move(input.node), axes.others};
    return {store(select_along(std::move(input), axis, 0).node), axes.others};
}

Shaped fold_along(Shaped input, std::int64_t axis, const NodePtr& init, const Operator& op) {
    const ThreeAxes axes("reduce_axis", input.extents, axis);
    if (input.extents.size() == 1) return {fold(input.node, init, op), {}};
    if (graph::team_of(*input.node) != nullptr)
        return {split::collected("reduce_axis", {input.node, init},
                                 [&](auto in) { return fold_along({in[0], input.extents}, axis, in[1], op).node; }),
                axes.others};
    const Folding folding(op, as_span(input.node->types), Folding::By::plan_fold);
    const auto in_parallel = [&] {
        const Combiner combiner = folding.combiner();
        const NodePtr terms = folding.keyed_terms(input.node, 0);
        const NodePtr first = folding.as_term(init);
        const graph::TracedOperator traced = combiner.traced(as_span(terms->types), *terms);
        const auto plan = [&](const graph::Portion& portion) {
            return graph::plan_fold(*terms, portion, *first, traced);
        };
        return folding.totals(folded(terms, input.extents, axes, as_span(terms->types), plan).node);
    };
    Shaped totals{folding.needs_order() ? fold_lines_in_order(folding, input.node, axes, init) : in_parallel(),
                  axes.others};
    watch_operator(folding, [&] { return lines_of(input.node, axes, init); });
    return totals;
}

NodePtr scan_along(Shaped input, std::int64_t axis, const Operator& op) {
    const ThreeAxes axes("scan_axis", input.extents, axis);
    const NodePtr node = flat_node(input);
    if (axes.outer * axes.inner == 1 || node->length.bound == 0) return scan(node, op, nullptr);
    if (graph::team_of(*node) != nullptr)
        return split::collected("scan_axis", {node},
                                [&](auto in) { return scan_along({in[0], input.extents}, axis, op); });
    const Folding folding(op, as_span(node->types));
    const auto starts_line = [&](Value position) {
        return calc.binary(Op::less, calc.binary(Op::modulo, position, known(axes.n * axes.inner)), known(axes.inner));
    };
    NodePtr totals = folding.needs_order()
                         ? transposed_back(totals_in_order(folding, lines_of(node, axes, nullptr)), axes)
                         : folding.totals(scan_lines(folding.terms({node, starts_line}), axes, folding.combiner()));
    watch_operator(folding, [&] { return lines_of(node, axes, nullptr); });
    return totals;
}

} // namespace clcoll::detail
