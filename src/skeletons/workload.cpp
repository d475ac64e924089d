#include "skeletons/workload.hpp"

#include "ir/cost.hpp"
#include "ir/structure.hpp"

#include <algorithm>

namespace clcoll::detail::skeletons {
namespace {

constexpr std::int64_t register_bytes = 4;

std::int64_t count_inside_operations(const ir::Kernel& kernel) {
    SmallVector<char, 256> is_used(kernel.nodes.size());
    for (const ir::Id value : kernel.values()) is_used[value] = 1;
    for (const ir::Id value : kernel.tally().terms) is_used[value] = 1;
    std::int64_t operations = 0;
    for (std::size_t id = is_used.size(); id-- > 0;) {
        const ir::Node& node = kernel.nodes[id];
        if (is_used[id] == 0 || node.operands().empty()) continue;
        const bool asks_for_edge = node.op == Op::select && kernel.nodes[node.words[0]].op == Op::inside;
        for (const ir::Id operand : node.operands().first(asks_for_edge ? 2 : node.operands().size()))
            is_used[operand] = 1;
        if (!asks_for_edge) operations += ir::cost_of(node).size;
    }
    return std::max<std::int64_t>(operations, 1);
}

} // namespace

Workload measure(const ir::Kernel& kernel) {
    Workload workload{.kept_values = kernel.values().size() + kernel.tally().terms.size()};
    for (const ir::Node& node : kernel.nodes) {
        workload.depends_on_position =
            workload.depends_on_position || node.op == Op::stream || node.op == Op::index || node.op == Op::axis;
        workload.has_loops = workload.has_loops || node.op == Op::loop;
        workload.has_handwritten_code = workload.has_handwritten_code || node.op == Op::external;
        workload.has_doubles = workload.has_doubles || node.type == Type::f64;
        if (node.op == Op::loop) {
            const auto id = static_cast<ir::Id>(&node - kernel.nodes.data());
            workload.kept_values = std::max(workload.kept_values, ir::loop_at(as_span(kernel.nodes), id).start.size());
        }
        const bool is_tap = node.op == Op::load && node.tap().is_tap;
        workload.has_gathers = workload.has_gathers || (node.op == Op::load && !is_tap);
        if (is_tap) workload.widest_access = std::max(workload.widest_access, ir::byte_size(node.type));
        workload.operations += ir::cost_of(node).size;
        if (node.op != Op::stream) continue;
        workload.read += ir::byte_size(node.type);
        workload.widest_access = std::max(workload.widest_access, ir::byte_size(node.type));
    }
    for (const ir::Id value : kernel.values()) {
        const std::int64_t bytes = ir::byte_size(kernel.nodes[value].type);
        workload.computed += kernel.monoid() != nullptr ? std::max(bytes, register_bytes) : bytes;
    }
    const bool stores_in_order = kernel.targets().empty() && !kernel.is_reduction() &&
                                 !kernel.has<ir::output::AxisReduction>() && !kernel.has<ir::output::KeyTable>();
    for (std::size_t k = 0; stores_in_order && k < kernel.output_count(); ++k)
        workload.widest_access = std::max(workload.widest_access, ir::byte_size(kernel.output_type(k)));
    if (kernel.traversal.is_grid) workload.inside_operations = count_inside_operations(kernel);
    return workload;
}

std::int64_t struct_bytes(const ir::Kernel& kernel, const ir::IdList& fields) {
    std::int64_t size = 0;
    std::int64_t alignment = 1;
    for (const ir::Id value : fields) {
        const std::int64_t bytes = ir::byte_size(kernel.nodes[value].type);
        size += (bytes - size % bytes) % bytes + bytes;
        alignment = std::max(alignment, bytes);
    }
    return size + (alignment - size % alignment) % alignment;
}

} // namespace clcoll::detail::skeletons
