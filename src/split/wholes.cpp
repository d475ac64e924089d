#include "split/wholes.hpp"

#include "exec/arrays.hpp"
#include "graph/build.hpp"
#include "split/exchange.hpp"

#include <algorithm>
#include <utility>

namespace clcoll::detail::split {

NodePtr unmasked(const graph::Node& node, const graph::EnginePtr& engine) {
    const graph::Stored& stored = *node.as<graph::Stored>();
    array::FiberList fibers = stored.fibers;
    if (stored.presence) fibers.push_back(stored.presence);
    std::int64_t n = node.length.bound;
    for (const array::FiberPtr& fiber : fibers) n = std::min(n, fiber->capacity);
    return graph::stored(engine, {std::move(fibers)}, {n, nullptr});
}

NodePtr masked_like(const graph::Node& node, const NodePtr& copy, graph::Length length) {
    graph::Stored stored{exec::fibers_of(copy)};
    if (node.is_scalar) return graph::stored_scalar(copy->engine, std::move(stored.fibers));
    if (node.is_filtered()) stored.take_last_fiber_as_presence();
    return graph::stored(copy->engine, std::move(stored), std::move(length));
}

NodePtr relabelled(const graph::Node& node, const graph::EnginePtr& engine, const char* collected_by) {
    const graph::Stored& stored = *node.as<graph::Stored>();
    if (node.is_scalar) return graph::stored_scalar(engine, array::FiberList(stored.fibers));
    return graph::stored(
        engine, {stored.fibers, stored.presence, stored.cut_reason, collected_by},
        {node.length.bound, node.length.count ? relabelled(*detail::store(node.length.count), engine) : nullptr});
}

NodePtr as_in_first_process(Team& team, const NodePtr& stored) {
    if (!team.transport) return stored;
    Locals sources(team.size());
    const std::vector<std::int64_t> sizes = gather_lists(team, [&](std::size_t member) {
        sources[member] = unmasked(*stored, team.members[member]);
        return std::vector{sources[member]->length.bound, stored->length.bound};
    })[0];
    std::vector<Move> moves(team.size());
    for (std::size_t to = 0; to < moves.size(); ++to) moves[to] = {0, to, 0, 0, sizes[0]};
    const Locals copies =
        exchange(team, as_span(sources[team.home]->types), sources, moves, std::vector(team.size(), sizes[0]));
    const NodePtr& count = stored->length.count;
    return masked_like(*stored, copies[team.home],
                       {sizes[1], count ? as_in_first_process(team, detail::store(count)) : nullptr});
}

NodePtr common_result(const graph::EnginePtr& leader, const NodePtr& stored, const char* collected_by) {
    Team& team = *leader->team();
    return relabelled(team.homes_round_alike ? *stored : *as_in_first_process(team, stored), leader, collected_by);
}

} // namespace clcoll::detail::split
