#pragma once
// Questions about the nodes of a traced function.

#include "ir/graph.hpp"

#include <algorithm>
#include <concepts>
#include <span>
#include <vector>

namespace clcoll::detail::ir {

/// For each node, whether it or any node below it passes `test`.
template <std::predicate<const Node&> Test>
std::vector<char> reaching(std::span<const Node> nodes, const Test& test) {
    std::vector<char> reaches;
    reaches.reserve(nodes.size());
    for (const Node& node : nodes) {
        const bool is_below = std::ranges::any_of(node.operands(), [&](Id operand) { return reaches[operand] != 0; });
        reaches.push_back(is_below || test(node) ? 1 : 0);
    }
    return reaches;
}

/// Whether two nodes surely have one value. Unlike other nodes, equal constants are not shared.
inline bool have_one_value(std::span<const Node> nodes, Id a, Id b, int depth = 8) {
    if (a == b) return true;
    const Node& x = nodes[a];
    const Node& y = nodes[b];
    if (x.type != y.type || depth == 0) return false;
    if (x.is_known() && y.is_known()) return x.bits() == y.bits();
    if (x.op != y.op || x.tag != y.tag) return false;
    for (std::size_t k = 0; k < x.words.size(); ++k) {
        const bool is_operand = k < arity(x.op);
        if (is_operand ? !have_one_value(nodes, x.words[k], y.words[k], depth - 1) : x.words[k] != y.words[k])
            return false;
    }
    return true;
}

} // namespace clcoll::detail::ir
