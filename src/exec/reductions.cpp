#include "exec/reductions.hpp"

#include "exec/bound_stage.hpp"
#include "exec/execute.hpp"
#include "exec/rows.hpp"
#include "exec/splitter.hpp"
#include "exec/store.hpp"
#include "graph/build.hpp"
#include "graph/lengths.hpp"
#include "graph/reduction.hpp"
#include "trace/side_effects.hpp"

#include <array>
#include <utility>

namespace clcoll::detail {

NodePtr exec::reduce_at_once(const graph::Node& node, const graph::Portion& portion, const ReductionPlan& plan) {
    const graph::Stage stage = plan(node, portion);
    const BoundStage bound(node, stage);
    return graph::stored_scalar(bound.engine(), execute(bound));
}

NodePtr exec::reduce_by(const NodePtr& input, const ReductionPlan& plan) {
    const Splitter* const parts = splitter_of(*input);
    return parts != nullptr ? parts->reduce(input, plan) : reduce_at_once(*input, {}, plan);
}

NodePtr exec::any_scalar(std::span<const Type> types) {
    exec::Row zeros;
    for (const Type type : types) zeros.push_back({0, 0, type});
    return graph::constant(as_span(zeros));
}

NodePtr count(const NodePtr& input) {
    if (!input->is_filtered()) return exec::settled(graph::count_node(input->length));
    if (tracing::is_rehearsing()) return exec::any_scalar(std::array{Type::i64});
    return exec::reduce_by(input, graph::plan_count);
}

} // namespace clcoll::detail
