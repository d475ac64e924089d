#include "codegen/signature.hpp"

#include "ir/structure.hpp"

#include <algorithm>
#include <unordered_set>

namespace clcoll::detail::codegen {
namespace {

/// Which are kept privately is told to the kernel in one word, and their copies must fit a thread's stack.
constexpr std::size_t max_accumulators = 32;

SmallVector<Accumulator, 2> find_accumulators(const ir::Kernel& kernel) {
    std::unordered_set<ir::Id> used;
    for (const ir::Node& node : kernel.nodes) {
        for (const ir::Id operand : node.operands().subspan(is_atomic(node.op) ? 1 : 0)) used.insert(operand);
    }
    SmallVector<Accumulator, 2> accumulators;
    for (std::size_t output = 0; output < kernel.targets().size() && accumulators.size() < max_accumulators; ++output) {
        const auto touches = [&](const ir::Node& node) { return node.touches_output() && node.tag == output; };
        const auto first = std::ranges::find_if(kernel.nodes, touches);
        const auto only_accumulates = [&](const ir::Node& node) {
            return !touches(node) || (is_atomic(node.op) && node.op == first->op && !used.contains(node.words[0]));
        };
        if (first != kernel.nodes.end() && !is_short_float(kernel.targets()[output]) &&
            std::ranges::all_of(kernel.nodes, only_accumulates))
            accumulators.push_back({output, first->op});
    }
    return accumulators;
}

} // namespace

Signature::Signature(const ir::Kernel& kernel)
    : output_count(kernel.output_count()), offset_count(kernel.shifts_output() ? 1 : 0),
      tally_count(kernel.tally().terms.size()) {
    for (const ir::Node& node : kernel.nodes) {
        if (node.op == Op::constant) constants.push_back(node.type);
        if (node.reads_buffer() && node.slot() == inputs.size()) {
            inputs.push_back(node);
            offset_count += node.tag;
        }
        if (node.op == Op::fail) status_count = std::max<std::size_t>(status_count, node.status() + 1);
        uses_doubles = uses_doubles || node.type == Type::f64;
        has_loops = has_loops || node.op == Op::loop;
        needs_input_status =
            needs_input_status || (node.op == Op::loop && ir::is_unbounded(as_span(kernel.nodes), node));
    }
    uses_doubles = uses_doubles || std::ranges::count(kernel.targets(), Type::f64) > 0;
    if (kernel.has<ir::output::Updates>()) accumulators = find_accumulators(kernel);
}

} // namespace clcoll::detail::codegen
