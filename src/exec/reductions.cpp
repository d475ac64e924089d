// Runs reductions, and composes those that are made of others.

#include "exec/reductions.hpp"

#include "algorithms/reduce.hpp"
#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "exec/collect.hpp"
#include "exec/held_work.hpp"
#include "exec/in_order.hpp"
#include "exec/integer_moments.hpp"
#include "exec/rows.hpp"
#include "exec/store.hpp"
#include "exec/watching_calls.hpp"
#include "ir/side_effects.hpp"
#include "plan/build.hpp"
#include "plan/lengths.hpp"
#include "plan/reduction.hpp"
#include "team/operations.hpp"
#include "team/parts.hpp"

#include <array>
#include <utility>

namespace clcoll::detail {
namespace {

using ir::Id;

/// Lets the rehearsal of a function that reduces a captured collection go on without a device.
NodePtr any_scalar(std::span<const Type> types) {
    exec::Row zeros;
    for (const Type type : types) zeros.push_back({0, 0, type});
    return plan::constant(as_span(zeros));
}

NodePtr run(const plan::Node& node, const plan::Stage& stage) {
    const exec::BoundStage bound(node, stage);
    array::FiberList results = exec::hold_back(bound);
    if (results.empty()) results = algorithms::reduce(*bound.engine(), bound.job());
    return plan::stored_scalar(bound.engine(), std::move(results));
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
    if (ir::is_rehearsing()) return any_scalar(result_types);
    if (kind == Reduction::mean && exec::needs_host_for_moments(*input))
        return exec::mean_through_host(std::move(input), result_types);
    if (kind == Reduction::argmin || kind == Reduction::argmax) input = plan::dense(std::move(input));
    if (plan::team_of(*input) != nullptr) return team::reduce(input, kind, result_types);
    return run_streaming(*input, [&](const plan::Node& node, const plan::Portion& portion) {
        return plan::plan_reduction(node, portion, kind, result_types);
    });
}

plan::Closure exec::closure_of(const Combiner& op, const plan::Node& terms) {
    const std::span<const Type> types = as_span(terms.types);
    return op.is_built_in() ? plan::Closure{} : close_over(trace_on_two(op.apply, types, types, types.size()), terms);
}

NodePtr exec::fold_terms(const NodePtr& terms, const NodePtr& init, const Combiner& op) {
    if (plan::team_of(*terms) != nullptr) return team::fold(terms, init, op);
    const plan::Closure closure = closure_of(op, *terms);
    return run_streaming(*terms, [&](const plan::Node& node, const plan::Portion& portion) {
        return plan::plan_fold(node, portion, op.joins, *init, closure);
    });
}

NodePtr fold(const NodePtr& input, const NodePtr& init, const Operator& op) {
    if (ir::is_rehearsing()) return init;
    const exec::Folding folding(op, as_span(input->types), exec::Folding::By::plan_fold);
    if (folding.needs_order() && plan::team_of(*input) != nullptr)
        return team::collected("a reduction", {input, init}, [&](auto in) { return fold(in[0], in[1], op); });
    NodePtr total = folding.needs_order() ? exec::total_in_order(folding, input, init)
                                          : folding.totals(exec::fold_terms(folding.keyed_terms(input, 0),
                                                                            folding.as_term(init), folding.combiner()));
    exec::watch_operator(folding, input, init);
    return total;
}

NodePtr count(const NodePtr& input) {
    if (!input->is_filtered()) return exec::settled(plan::count_node(input->length));
    if (ir::is_rehearsing()) return any_scalar(std::array{Type::i64});
    return plan::team_of(*input) != nullptr ? team::count(input) : run_streaming(*input, plan::plan_count);
}

NodePtr equal(NodePtr a, NodePtr b, FunctionPtr same) {
    std::array sides{plan::dense(std::move(a)), plan::dense(std::move(b))};
    NodePtr same_length = plan::lengths_are_equal(sides[0]->length, sides[1]->length);
    const plan::Length shared = plan::shorter_length(sides[0]->length, sides[1]->length);
    for (NodePtr& side : sides) side = plan::window(std::move(side), {.is_shifted = false}, nullptr, shared);
    std::array verdicts{reduce(plan::map(sides, std::move(same)), Reduction::all, std::array{Type::boolean}),
                        exec::settled(std::move(same_length))};
    return plan::map_with(verdicts, [](ir::Graph& graph, const ir::IdList& in) {
        return ir::IdList{graph.binary(Op::bit_and, in[0], in[1])};
    });
}

} // namespace clcoll::detail
