#include "ir/structure.hpp"

#include <unordered_set>
#include <vector>

namespace clcoll::detail::ir {
namespace {

Id prepend(Graph& graph, Id first, const IdList& rest) {
    return graph.add({Op::link, Type::none, 0, {first, graph.list(as_span(rest)), 0}});
}

Id add_region(Graph& graph, const Region& region) {
    return prepend(graph, graph.list(as_span(region.statements)), region.values);
}

Region region_at(std::span<const Node> nodes, Id id) {
    return {items_of(nodes, nodes[id].words[0]), items_of(nodes, nodes[id].words[1])};
}

} // namespace

IdList items_of(std::span<const Node> nodes, Id list) {
    IdList items;
    for (; nodes[list].op == Op::link; list = nodes[list].words[1]) items.push_back(nodes[list].words[0]);
    return items;
}

Id add_loop(Graph& graph, const Loop& loop) {
    return graph.add(
        {Op::loop,
         Type::none,
         loop.level,
         {prepend(graph, loop.trips, loop.start), add_region(graph, loop.test), add_region(graph, loop.step)}});
}

Loop loop_at(std::span<const Node> nodes, Id id) {
    const auto [head, test, step] = nodes[id].words;
    return {nodes[id].tag, nodes[head].words[0], items_of(nodes, nodes[head].words[1]), region_at(nodes, test),
            region_at(nodes, step)};
}

IdList inputs_of_loop(std::span<const Node> nodes, Id id) {
    const Node& loop = nodes[id];
    IdList inputs = items_of(nodes, loop.words[0]);
    std::unordered_set<Id> seen;
    for (std::vector<Id> open{loop.words[1], loop.words[2]}; !open.empty();) {
        const Id inner = open.back();
        open.pop_back();
        if (!seen.insert(inner).second) continue;
        const Node& node = nodes[inner];
        if (node.op != Op::outer || node.tag > loop.tag) {
            open.insert(open.end(), node.operands().begin(), node.operands().end());
        } else if (node.tag == loop.tag) {
            inputs.push_back(inner);
        }
    }
    return inputs;
}

} // namespace clcoll::detail::ir
