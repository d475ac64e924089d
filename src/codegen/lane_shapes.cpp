#include "codegen/lane_shapes.hpp"

#include "ir/kernel.hpp"

#include <algorithm>

namespace clcoll::detail::codegen {
namespace {

LaneShape shape_of(std::span<const ir::Node> nodes, const ir::Node& node, const std::vector<LaneShape>& shapes) {
    const auto operand = [&](std::size_t k) { return shapes[node.words[k]]; };
    switch (node.op) {
    case Op::index: return LaneShape::consecutive;
    case Op::axis: return node.slot() == ir::last_axis ? LaneShape::consecutive : LaneShape::same;
    case Op::stream:
    case Op::param:
    case Op::state:
    case Op::variable:
    case Op::result: return LaneShape::any;
    case Op::outer:
    case Op::within: return operand(0);
    default: break;
    }
    if (std::ranges::all_of(node.operands(), [&](ir::Id id) { return shapes[id] == LaneShape::same; }))
        return LaneShape::same;
    if (!ir::is_integer(node.type)) return LaneShape::any;
    if (node.op == Op::convert) return operand(0);
    // A boundary or a clamp never lets an index rise by more than one, which is all that `is_one_run` relies on.
    if (node.op == Op::select && nodes[node.words[0]].op == Op::inside) return operand(1);
    if ((node.op == Op::add || node.op == Op::subtract || node.op == Op::min || node.op == Op::max) &&
        operand(1) == LaneShape::same)
        return operand(0);
    return node.op == Op::add && operand(0) == LaneShape::same ? operand(1) : LaneShape::any;
}

} // namespace

std::vector<LaneShape> find_lane_shapes(std::span<const ir::Node> nodes) {
    std::vector<LaneShape> shapes;
    shapes.reserve(nodes.size());
    for (const ir::Node& node : nodes) shapes.push_back(shape_of(nodes, node, shapes));
    return shapes;
}

} // namespace clcoll::detail::codegen
