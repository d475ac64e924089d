#include "exec/reductions.hpp"

#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "exec/held_work.hpp"
#include "exec/host_memory/collect.hpp"
#include "exec/rows.hpp"
#include "exec/splitter.hpp"
#include "exec/store.hpp"
#include "graph/build.hpp"
#include "graph/lengths.hpp"
#include "graph/reduction.hpp"
#include "skeletons/reduce/reduce.hpp"
#include "trace/side_effects.hpp"

#include <array>
#include <utility>

namespace clcoll::detail {
namespace {

NodePtr run(const graph::Node& node, const graph::Stage& stage) {
    const exec::BoundStage bound(node, stage);
    array::FiberList results = exec::hold_back(bound);
    if (results.empty()) results = skeletons::reduce(*bound.engine(), bound.job());
    return graph::stored_scalar(bound.engine(), std::move(results));
}

} // namespace

NodePtr exec::accumulate(const graph::Node& node, std::int64_t first, const ReductionPlan& plan) {
    if (node.estimate.streamed_bytes == 0)
        return array_of(node, fibers_of(run(node, plan(node, {.first = first}))), {1, nullptr});
    const Chunks chunks = Chunks::to_device(node, 0, 0);
    array::FiberList fibers;
    chunks.for_each([&](const Chunk& chunk) {
        const NodePtr accumulator = run(node, plan(*chunk.node, {.first = first + chunk.first}));
        place_piece(*node.engine, fibers_of(accumulator), 1, fibers, chunk.number, chunks.count());
    });
    return array_of(node, std::move(fibers), {chunks.count(), nullptr});
}

NodePtr exec::finish_reduction(const graph::Node& node, const graph::Node& accumulators, const ReductionPlan& plan) {
    return run(node, plan(node, {.accumulators = &accumulators}));
}

NodePtr exec::reduce_by(const NodePtr& input, const ReductionPlan& plan) {
    if (const Splitter* splitter = splitter_of(input->engine)) return splitter->reduce(input, plan);
    const graph::Node& node = *input;
    // One stage would fetch borrowed memory up to the bound of a length, while chunks go by the length itself.
    if (node.estimate.streamed_bytes == 0 || (!node.length.count && Chunks::to_device(node, 0, 0).count() == 1))
        return run(node, plan(node, {}));
    return finish_reduction(node, *accumulate(node, 0, plan), plan);
}

NodePtr exec::any_scalar(std::span<const Type> types) {
    exec::Row zeros;
    for (const Type type : types) zeros.push_back({0, 0, type});
    return graph::constant(as_span(zeros));
}

NodePtr count(const NodePtr& input) {
    if (!input->is_filtered()) return exec::settled(graph::count_node(input->length));
    if (ir::is_rehearsing()) return exec::any_scalar(std::array{Type::i64});
    return exec::reduce_by(input, graph::plan_count);
}

} // namespace clcoll::detail
