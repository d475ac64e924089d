#include "algorithms/traffic.hpp"

#include "ir/structure.hpp"

#include <algorithm>

namespace clcoll::detail::algorithms {
namespace {

constexpr std::int64_t long_operation = 16;
constexpr std::int64_t register_bytes = 4;

std::int64_t weight_of(const ir::Node& node) {
    const bool is_long = (node.op == Op::load && !node.tap().is_tap) || node.op == Op::external ||
                         node.touches_output() || is_library_call(node.op);
    return is_long ? long_operation : 1;
}

std::int64_t count_inside_operations(const ir::Kernel& kernel) {
    SmallVector<char, 256> is_used(kernel.nodes.size());
    for (const ir::Id value : kernel.values) is_used[value] = 1;
    for (const ir::Id value : kernel.tally.values) is_used[value] = 1;
    std::int64_t operations = 0;
    for (std::size_t id = is_used.size(); id-- > 0;) {
        const ir::Node& node = kernel.nodes[id];
        if (is_used[id] == 0 || node.operands().empty()) continue;
        const bool asks_for_edge = node.op == Op::select && kernel.nodes[node.words[0]].op == Op::inside;
        for (const ir::Id operand : node.operands().first(asks_for_edge ? 2 : node.operands().size()))
            is_used[operand] = 1;
        if (!asks_for_edge) operations += weight_of(node);
    }
    return std::max<std::int64_t>(operations, 1);
}

} // namespace

Traffic measure(const ir::Kernel& kernel) {
    Traffic traffic{.kept_values = kernel.values.size() + kernel.tally.values.size()};
    for (const ir::Node& node : kernel.nodes) {
        traffic.depends_on_position =
            traffic.depends_on_position || node.op == Op::stream || node.op == Op::index || node.op == Op::axis;
        traffic.has_loops = traffic.has_loops || node.op == Op::loop;
        traffic.has_handwritten_code = traffic.has_handwritten_code || node.op == Op::external;
        traffic.has_doubles = traffic.has_doubles || node.type == Type::f64;
        if (node.op == Op::loop) {
            const auto id = static_cast<ir::Id>(&node - kernel.nodes.data());
            traffic.kept_values = std::max(traffic.kept_values, ir::loop_at(as_span(kernel.nodes), id).start.size());
        }
        const bool is_tap = node.op == Op::load && node.tap().is_tap;
        if (is_tap) traffic.widest_access = std::max(traffic.widest_access, ir::byte_size(node.type));
        traffic.operations += weight_of(node);
        if (node.op != Op::stream) continue;
        traffic.read += ir::byte_size(node.type);
        traffic.widest_access = std::max(traffic.widest_access, ir::byte_size(node.type));
    }
    for (const ir::Id value : kernel.values) {
        const std::int64_t bytes = ir::byte_size(kernel.nodes[value].type);
        traffic.computed += kernel.has_monoid() ? std::max(bytes, register_bytes) : bytes;
    }
    const bool stores_in_order =
        kernel.targets.empty() && !kernel.is_fold() && !kernel.folds_axis() && kernel.sink != ir::Sink::key_table;
    for (std::size_t k = 0; stores_in_order && k < kernel.output_count(); ++k)
        traffic.widest_access = std::max(traffic.widest_access, ir::byte_size(kernel.output_type(k)));
    if (kernel.sink == ir::Sink::grid) traffic.inside_operations = count_inside_operations(kernel);
    return traffic;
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

} // namespace clcoll::detail::algorithms
