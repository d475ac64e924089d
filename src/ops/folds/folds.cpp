#include "ops/folds/folds.hpp"

#include "exec/store.hpp"
#include "graph/lengths.hpp"
#include "ops/folds/in_order.hpp"
#include "ops/folds/integer_moments.hpp"
#include "ops/folds/watching_calls.hpp"
#include "ops/in_parts.hpp"
#include "trace/side_effects.hpp"

#include <clcoll/detail/own_operators.hpp>

#include <array>
#include <utility>

namespace clcoll::detail {

NodePtr reduce(NodePtr input, Reduction kind, std::span<const Type> result_types) {
    if (tracing::is_rehearsing()) return exec::any_scalar(result_types);
    if (kind == Reduction::mean && ops::needs_host_for_moments(*input))
        return ops::mean_through_host(std::move(input), result_types);
    if (kind == Reduction::argmin || kind == Reduction::argmax) input = graph::dense(std::move(input));
    const auto plan = [&](const graph::Node& node, const graph::Portion& portion) {
        return graph::plan_reduction(node, portion, kind, result_types);
    };
    return exec::reduce_by(input, std::cref(plan));
}

void throw_mean_needs_division() {
    throw UsageError("mean: this type's own + does not add field by field, and it has no / by a number; give it one, "
                     "or take the mean of each field(...)");
}

graph::TracedOperator ops::Combiner::traced(std::span<const Type> types, const graph::Node& over) const {
    graph::TracedOperator op{{joins.begin(), joins.end()}};
    if (!is_built_in() || saturates) op.closure = close_over(trace_on_two(apply, types, types, types.size()), over);
    return op;
}

NodePtr ops::fold_terms(const NodePtr& terms, const NodePtr& init, const Combiner& op) {
    if (graph::team_of(*terms) != nullptr) return ops::in_parts::fold(terms, init, op);
    const graph::TracedOperator traced = op.traced(as_span(terms->types), *terms);
    return reduce_by(terms, [&](const graph::Node& node, const graph::Portion& portion) {
        return graph::plan_fold(node, portion, *init, traced);
    });
}

NodePtr fold(const NodePtr& input, const NodePtr& init, const Operator& op) {
    if (tracing::is_rehearsing()) return init;
    const ops::Folding folding(op, as_span(input->types), ops::Folding::By::plan_fold);
    if (folding.needs_order() && graph::team_of(*input) != nullptr)
        return split::collected("a reduction", {input, init}, [&](auto in) { return fold(in[0], in[1], op); });
    NodePtr total =
        folding.needs_order()
            ? ops::total_in_order(folding, input, init)
            : folding.totals(ops::fold_terms(folding.keyed_terms(input, 0), folding.as_term(init), folding.combiner()));
    ops::watch_operator(folding, input, init);
    return total;
}

NodePtr equal(NodePtr a, NodePtr b, FunctionPtr same) {
    std::array sides{graph::dense(std::move(a)), graph::dense(std::move(b))};
    NodePtr same_length = graph::lengths_are_equal(sides[0]->length, sides[1]->length);
    const graph::Length shared = graph::shorter_length(sides[0]->length, sides[1]->length);
    for (NodePtr& side : sides) side = graph::window(std::move(side), {.is_shifted = false}, nullptr, shared);
    std::array verdicts{reduce(graph::map(sides, std::move(same)), Reduction::all, std::array{Type::boolean}),
                        exec::settled(std::move(same_length))};
    return graph::map_with(verdicts, [](ir::Graph& graph, const ir::IdList& in) {
        return ir::IdList{graph.binary(Op::bit_and, in[0], in[1])};
    });
}

} // namespace clcoll::detail
