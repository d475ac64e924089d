// Each part or chunk gives an accumulator, and the same monoid then folds those in their order.

#include "exec/arrays.hpp"
#include "split/chunks/collect.hpp"
#include "split/operations.hpp"

namespace clcoll::detail::split {
namespace {

/// An array with an accumulator for each chunk, of a node that starts at position `first` of the whole.
NodePtr accumulate(const graph::Node& node, std::int64_t first, const exec::ReductionPlan& plan) {
    if (node.estimate.streamed_bytes == 0)
        return exec::array_of(node, exec::fibers_of(exec::reduce_at_once(node, {.first = first}, plan)), {1, nullptr});
    const Chunks chunks = Chunks::to_device(node, 0, 0);
    array::FiberList fibers;
    chunks.for_each([&](const Chunk& chunk) {
        const NodePtr accumulator = exec::reduce_at_once(*chunk.node, {.first = first + chunk.first}, plan);
        place_piece(*node.engine, exec::fibers_of(accumulator), 1, fibers, chunk.number, chunks.count());
    });
    return exec::array_of(node, std::move(fibers), {chunks.count(), nullptr});
}

NodePtr reduce_chunks(const graph::Node& node, const exec::ReductionPlan& plan) {
    // One stage would fetch borrowed memory up to the bound of a length, while chunks go by the length itself.
    if (!node.length.count && Chunks::to_device(node, 0, 0).count() == 1) return exec::reduce_at_once(node, {}, plan);
    const NodePtr accumulators = accumulate(node, 0, plan);
    return exec::reduce_at_once(node, {.accumulators = accumulators.get()}, plan);
}

} // namespace

NodePtr reduce_parts(Split& split, const PlanFor& plan_for) {
    std::vector<exec::ReductionPlan> plans(split.team.size());
    const NodePtr accumulators = split.join(split.each([&](std::size_t k) {
        plans[k] = plan_for(k);
        return accumulate(*split.parts[k], split.bounds[k], plans[k]);
    }));
    return collected("a reduction", {accumulators}, [&](auto in) {
        const NodePtr as_long_as_all =
            graph::window(split.parts[split.team.home], {.is_shifted = false}, nullptr, {split.bounds.back(), nullptr});
        return exec::reduce_at_once(*as_long_as_all, {.accumulators = in[0].get()}, plans[split.team.home]);
    });
}

NodePtr reduce(const NodePtr& input, const exec::ReductionPlan& plan) {
    if (graph::team_of(*input) == nullptr) return reduce_chunks(*input, plan);
    const auto in_parts = [&] {
        Split split(input);
        return reduce_parts(split, [&](std::size_t /*member*/) { return plan; });
    };
    return in_parts_unless_failed(in_parts, [&] {
        return collected("a reduction", {input}, [&](auto in) { return exec::reduce_by(in[0], plan); });
    });
}

} // namespace clcoll::detail::split
