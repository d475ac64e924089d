#include "ir/kernel.hpp"

#include <algorithm>

namespace clcoll::detail::ir {

Id place_in(IdList& list, Id id) {
    auto found = std::ranges::find(list, id);
    if (found == list.end()) found = list.insert(found, id);
    return static_cast<Id>(found - list.begin());
}

Arguments extract_kernel(Graph& graph, Kernel& kernel) {
    for (Id k = kernel.sink == Sink::key_table ? 1 + kernel.key_count : 0; k < kernel.values.size(); ++k) {
        if (kernel.fold.is_sum && is_float(graph.type(kernel.values[k]))) place_in(kernel.fold.sums, k);
    }
    const auto if_any = [](Id& root) { return std::span<Id>(&root, root == no_id ? 0 : 1); };
    graph.extract(std::array{if_any(kernel.length), if_any(kernel.presence), if_any(kernel.statements),
                             as_span(kernel.values), as_span(kernel.fold.identity), as_span(kernel.fold.combine),
                             as_span(kernel.fold.finish), as_span(kernel.tally.values),
                             as_span(kernel.tally.fold.identity), as_span(kernel.tally.fold.combine)},
                  kernel.nodes);
    Arguments arguments;
    for (Node& node : kernel.nodes) {
        if (node.op == Op::constant) {
            arguments.constants.push_back(node.bits());
            node.words = {0, static_cast<Id>(arguments.constants.size() - 1), 0};
        } else if (node.op == Op::variable) {
            node.words = {}; // Its id names it now.
        } else if (node.op == Op::neighbour) {
            node = {Op::cell, node.type, 0, {node.words[0], place_in(kernel.cached, node.words[1]), 0}};
        } else if (node.reads_buffer()) {
            node.words[1] = place_in(arguments.slots, node.slot());
        }
    }
    return arguments;
}

} // namespace clcoll::detail::ir
