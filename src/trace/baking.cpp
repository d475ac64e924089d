#include "trace/baking.hpp"

namespace clcoll::detail::tracing {

void bake_steady_operands(Function& function, SiteHistory& history) {
    IdList operands;
    for (const Node& node : function.nodes) {
        if (bakes_operand(node) && function.nodes[node.words[1]].op == Op::constant) operands.push_back(node.words[1]);
    }
    if (operands.empty()) return;
    const std::lock_guard lock(history.mutex);
    for (std::size_t k = 0; k < operands.size(); ++k) {
        Node& operand = function.nodes[operands[k]];
        if (k == history.operands.size()) history.operands.push_back({operand.bits(), false});
        SiteHistory::Operand& seen = history.operands[k];
        seen.has_varied = seen.has_varied || seen.first_bits != operand.bits();
        if (!seen.has_varied) operand.op = Op::literal;
    }
}

} // namespace clcoll::detail::tracing
