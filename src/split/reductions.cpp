#include "split/operations.hpp"

namespace clcoll::detail::split {

NodePtr reduce_parts(Split& split, const PlanFor& plan_for) {
    std::vector<exec::ReductionPlan> plans(split.team.size());
    const NodePtr accumulators = split.join(split.each([&](std::size_t k) {
        plans[k] = plan_for(k);
        return exec::accumulate(*split.parts[k], split.bounds[k], plans[k]);
    }));
    return collected("a reduction", {accumulators}, [&](auto in) {
        const NodePtr as_long_as_all =
            graph::window(split.parts[split.team.home], {.is_shifted = false}, nullptr, {split.bounds.back(), nullptr});
        return exec::finish_reduction(*as_long_as_all, *in[0], plans[split.team.home]);
    });
}

NodePtr reduce(const NodePtr& input, const exec::ReductionPlan& plan) {
    const auto in_parts = [&] {
        Split split(input);
        return reduce_parts(split, [&](std::size_t /*member*/) { return plan; });
    };
    return in_parts_unless_failed(in_parts, [&] {
        return collected("a reduction", {input}, [&](auto in) { return exec::reduce_by(in[0], plan); });
    });
}

} // namespace clcoll::detail::split
