// Runs reductions, and composes those that are made of others.

#include "exec/reductions.hpp"

#include "algorithms/reduce.hpp"
#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "exec/collect.hpp"
#include "exec/integer_moments.hpp"
#include "exec/rows.hpp"
#include "exec/watching_calls.hpp"
#include "plan/build.hpp"
#include "plan/lengths.hpp"
#include "plan/reduction.hpp"
#include "team/operations.hpp"

#include <array>
#include <utility>

namespace clcoll::detail {
namespace {

using ir::Id;

NodePtr run(const plan::Node& node, const plan::Stage& stage) {
    const exec::BoundStage bound(node, stage);
    return plan::stored_scalar(bound.engine(), algorithms::reduce(*bound.engine(), bound.job()));
}

template <std::invocable<const plan::Node&, const plan::Portion&> Plan>
NodePtr run_streaming(const plan::Node& node, const Plan& plan) {
    if (node.footprint.streamed_bytes == 0) return run(node, plan(node, {}));
    if (exec::Chunks::to_device(node, 0, 0).count() == 1) return run(node, plan(node, {}));
    return exec::finish_reduction(node, *exec::accumulate(node, 0, plan), plan);
}

} // namespace

NodePtr exec::accumulate(const plan::Node& node, std::int64_t first, const ReductionPlan& plan) {
    if (node.footprint.streamed_bytes == 0)
        return array_of(node, fibers_of(run(node, plan(node, {.first = first}))), {1, nullptr});
    const Chunks chunks = Chunks::to_device(node, 0, 0);
    array::FiberList fibers;
    chunks.for_each([&](const Chunk& chunk) {
        const NodePtr accumulator = run(node, plan(*chunk.node, {.first = first + chunk.first}));
        place_piece(*node.engine, fibers_of(accumulator), 1, fibers, chunk.number, chunks.count());
    });
    return array_of(node, std::move(fibers), {chunks.count(), nullptr});
}

NodePtr exec::finish_reduction(const plan::Node& node, const plan::Node& accumulators, const ReductionPlan& plan) {
    return run(node, plan(node, {.accumulators = &accumulators}));
}

NodePtr reduce(NodePtr input, Reduction kind, std::span<const Type> result_types) {
    if (kind == Reduction::mean && exec::needs_host_for_moments(*input))
        return exec::mean_through_host(std::move(input), result_types);
    if (kind == Reduction::argmin || kind == Reduction::argmax) input = plan::dense(std::move(input));
    if (plan::team_of(*input) != nullptr) return team::reduce(input, kind, result_types);
    return run_streaming(*input, [&](const plan::Node& node, const plan::Portion& portion) {
        return plan::plan_reduction(node, portion, kind, result_types);
    });
}

NodePtr fold(const NodePtr& input, Reduction kind, const NodePtr& init, const Callback& op) {
    if (plan::team_of(*input) != nullptr) return team::fold(input, kind, init, op);
    const plan::Closure closure =
        exec::close_over(exec::trace_on_two(op, as_span(input->types), input->types.size()), *input);
    NodePtr total = run_streaming(*input, [&](const plan::Node& node, const plan::Portion& portion) {
        return plan::plan_fold(node, portion, kind, *init, closure);
    });
    if (kind == Reduction::custom) exec::watch_operator({op, false}, init, input);
    return total;
}

NodePtr count(const NodePtr& input) {
    if (!input->is_filtered()) return plan::count_node(input->length);
    return plan::team_of(*input) != nullptr ? team::count(input) : run_streaming(*input, plan::plan_count);
}

// Two passes, since squares of values far from zero lose the digits that matter. Subtracting the mean deviation's
// square cancels the rounding of the first pass.
NodePtr variance(const NodePtr& input) {
    if (exec::needs_host_for_moments(*input)) return exec::variance_through_host(input);
    const Type type = ir::is_float(input->types[0]) ? input->types[0] : Type::f64;
    std::array centred{input, reduce(input, Reduction::mean, std::array{type})};
    const NodePtr deviations = plan::map_with(centred, [type](ir::Graph& graph, const ir::IdList& in) {
        const Id deviation = graph.binary(Op::subtract, graph.convert(type, in[0]), in[1]);
        return ir::IdList{deviation, graph.binary(Op::multiply, deviation, deviation)};
    });
    NodePtr moments = reduce(deviations, Reduction::mean, std::array{type, type});
    return plan::map_with({&moments, 1}, [type](ir::Graph& graph, const ir::IdList& in) {
        const Id spread = graph.binary(Op::subtract, in[1], graph.binary(Op::multiply, in[0], in[0]));
        return ir::IdList{graph.binary(Op::max, spread, graph.literal(type, 0))};
    });
}

NodePtr equal(NodePtr a, NodePtr b, FunctionPtr same) {
    std::array sides{plan::dense(std::move(a)), plan::dense(std::move(b))};
    NodePtr same_length = plan::lengths_are_equal(sides[0]->length, sides[1]->length);
    const plan::Length shared = plan::shorter_length(sides[0]->length, sides[1]->length);
    for (NodePtr& side : sides) side = plan::window(std::move(side), {.is_shifted = false}, nullptr, shared);
    std::array verdicts{reduce(plan::map(sides, std::move(same)), Reduction::all, std::array{Type::boolean}),
                        std::move(same_length)};
    return plan::map_with(verdicts, [](ir::Graph& graph, const ir::IdList& in) {
        return ir::IdList{graph.binary(Op::bit_and, in[0], in[1])};
    });
}

} // namespace clcoll::detail
