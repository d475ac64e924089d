#include "ir/baking.hpp"

namespace clcoll::detail::ir {

void bake_steady_operands(Function& function, SiteHistory& history) {
    std::unique_lock lock(history.mutex, std::defer_lock);
    std::size_t ordinal = 0;
    for (const Node& node : function.nodes) {
        if (!bakes_operand(node) || !function.nodes[node.words[1]].is_known()) continue;
        Node& operand = function.nodes[node.words[1]];
        if (!lock) lock.lock();
        if (ordinal == history.operands.size()) history.operands.push_back({operand.bits(), false});
        SiteHistory::Operand& seen = history.operands[ordinal++];
        seen.has_varied = seen.has_varied || seen.first_bits != operand.bits();
        if (!seen.has_varied) operand.op = Op::literal;
    }
}

} // namespace clcoll::detail::ir
