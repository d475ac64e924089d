#pragma once
// LLVM's analysis of loops takes minutes over a long sum or product of a position and some arguments. An xor with an
// argument that is zero ends what it can follow.

#include "ir/graph.hpp"

#include <algorithm>
#include <vector>

namespace clcoll::detail::ir {

class ChainBreaker {
public:
    void clear() { lengths_.clear(); }

    /// `graph.add(node)`, behind such an xor if it ends a long chain of integer operations.
    Id add(Graph& graph, const Node& node) {
        constexpr int longest_chain = 16;
        const Id id = graph.add(node);
        if (!extends_chain(node.op) || !is_integer(node.type)) return id;
        lengths_.resize(graph.size());
        int length = 0;
        for (const Id operand : graph[id].operands()) length = std::max<int>(length, lengths_[operand]);
        if (length >= longest_chain && byte_size(node.type) >= 4)
            return graph.binary(Op::bit_xor, id, graph.constant(node.type, 0));
        lengths_[id] =
            static_cast<std::uint8_t>(std::min(length + (graph[id].op == Op::convert ? 0 : 1), longest_chain));
        return id;
    }

private:
    static constexpr bool extends_chain(Op op) {
        return op == Op::add || op == Op::subtract || op == Op::multiply || op == Op::shift_left || op == Op::min ||
               op == Op::max || op == Op::negate || op == Op::bit_not || op == Op::convert;
    }

    /// By node: the integer operations that lead up to it in a row.
    std::vector<std::uint8_t> lengths_;
};

} // namespace clcoll::detail::ir
