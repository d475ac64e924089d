#include "codegen/signature.hpp"

namespace clcoll::detail::codegen {

Signature::Signature(const ir::Kernel& kernel)
    : output_count(kernel.outputs().size()), offset_count(kernel.shifts_output ? 1 : 0) {
    for (const ir::Node& node : kernel.nodes) {
        if (node.op == Op::constant) constants.push_back(node.type);
        if (node.reads_buffer() && node.slot() == inputs.size()) {
            inputs.push_back(node);
            offset_count += node.tag;
        }
        can_fail = can_fail || node.op == Op::fail;
        uses_doubles = uses_doubles || node.type == Type::f64;
    }
}

} // namespace clcoll::detail::codegen
