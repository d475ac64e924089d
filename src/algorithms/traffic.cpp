#include "algorithms/traffic.hpp"

#include <algorithm>

namespace clcoll::detail::algorithms {
namespace {

constexpr std::int64_t long_operation = 16;
constexpr std::int64_t register_bytes = 4;

} // namespace

Traffic measure(const ir::Kernel& kernel) {
    Traffic traffic;
    for (const ir::Node& node : kernel.nodes) {
        traffic.depends_on_position =
            traffic.depends_on_position || node.op == Op::stream || node.op == Op::index || node.op == Op::axis;
        traffic.has_loops = traffic.has_loops || node.op == Op::loop;
        traffic.has_handwritten_code = traffic.has_handwritten_code || node.op == Op::external;
        const bool is_tap = node.op == Op::load && node.tap().is_tap;
        if (is_tap) traffic.widest_access = std::max(traffic.widest_access, ir::byte_size(node.type));
        const bool is_long = (node.op == Op::load && !is_tap) || node.op == Op::external || node.touches_output() ||
                             is_library_call(node.op);
        traffic.operations += is_long ? long_operation : 1;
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
    return traffic;
}

std::int64_t value_bytes(const ir::Kernel& kernel) {
    std::int64_t size = 0;
    std::int64_t alignment = 1;
    for (const ir::Id value : kernel.values) {
        const std::int64_t bytes = ir::byte_size(kernel.nodes[value].type);
        size += (bytes - size % bytes) % bytes + bytes;
        alignment = std::max(alignment, bytes);
    }
    return size + (alignment - size % alignment) % alignment;
}

} // namespace clcoll::detail::algorithms
