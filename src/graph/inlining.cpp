// Copies a traced function into the stage's graph, and adds the checks that its ranges do not make needless.

#include "graph/fuser.hpp"
#include "ir/division.hpp"
#include "ir/structure.hpp"

#include <array>

namespace clcoll::detail::graph {

using ir::Id;

Id Fuser::look_up(const Node& table, const ir::Node& lookup) {
    const Id index = lookup.words[0];
    const Id value = visit(table, {index, Walk::scattered}).values[lookup.fiber()];
    if (!checks_ || lookup.tag == ir::trusted_bit) return value;
    const Id size = length_of(table);
    return ranges_.is_valid_index(graph_, index, size) ? value : graph_.checked_index(index, size, value);
}

Id Fuser::inline_access(ir::Node statement) {
    const bool is_trusted = statement.tag >= ir::trusted_bit;
    statement.tag %= ir::trusted_bit;
    const Id access = graph_.add(statement);
    if (!checks_ || is_trusted) return access;
    const Id index = statement.words[statement.op == Op::store ? 0 : 1];
    const Id size = length_of(*outputs_[statement.tag]);
    if (ranges_.is_valid_index(graph_, index, size)) return access;
    const Id failure = graph_.failure(Type::i32, ir::Failure::bad_index, index, size);
    return graph_.add({Op::when,
                       Type::none,
                       0,
                       {graph_.is_in_range(index, size), graph_.list({&access, 1}), graph_.list({&failure, 1})}});
}

Id Fuser::inline_operation(ir::Node node) {
    const auto [a, b, c] = node.words;
    if (ir::is_integer_division(node)) return ir::safe_division(graph_, node.op, a, b, checks_);
    if (node.op == Op::equal || node.op == Op::not_equal) {
        const auto is_constant = [this](Id id) { return graph_[id].op == Op::constant; };
        const auto is_remainder = [this](Id id) { return graph_[id].op == Op::modulo; };
        if ((is_remainder(a) && is_constant(b)) || (is_remainder(b) && is_constant(a))) depends_on_integers_ = true;
        const Id test =
            graph_[a].op == Op::modulo ? ir::remainder_test(graph_, a, b) : ir::remainder_test(graph_, b, a);
        if (test != ir::no_id) return node.op == Op::equal ? test : graph_.unary(Op::logical_not, test);
    }
    // Its input is computed for other positions, and not before the loops around it.
    if (node.op == Op::neighbour) node.words[1] = ir::without_copies(graph_, b);
    if (node.op == Op::branch && graph_[c].op == Op::fail && ranges_.always_holds(graph_, a)) return b;
    if (node.touches_output()) return inline_access(node);
    return chains_.add(graph_, node);
}

Id Fuser::variable_for(const ir::Node& variable) {
    const auto [found, is_new] = variables_.try_emplace(variable.slot());
    if (is_new) found->second = graph_.variable(variable.type);
    return found->second;
}

ir::IdList Fuser::call(const ir::Function& function, std::span<const Id> arguments, std::span<const NodePtr> captures) {
    const std::uint16_t level = first_free_level_;
    first_free_level_ = static_cast<std::uint16_t>(level + function.loop_depth);
    prefers_scalars_ = prefers_scalars_ || function.prefers_scalars;
    rounds_each_operation_ = rounds_each_operation_ || function.rounds_each_operation;
    SmallVector<Id, 64> ids(function.nodes.size(), boost::container::default_init);
    for (std::size_t i = 0; i < ids.size(); ++i) {
        ir::Node node = function.nodes[i].renamed(ids.data());
        if (level > 0 && node.has_level()) node.tag = static_cast<std::uint16_t>(node.tag + level);
        switch (node.op) {
        case Op::param: ids[i] = arguments[node.slot()]; break;
        case Op::constant: ids[i] = copy_constant(node.type, node.bits(), &function.nodes[i]); break;
        case Op::place: ids[i] = locator_.lower_place(node); break;
        case Op::variable: ids[i] = variable_for(node); break;
        case Op::captured: ids[i] = visit_scalar(*captures[node.slot()]).values[node.fiber()]; break;
        case Op::lookup: ids[i] = look_up(*captures[node.slot()], node); break;
        default: ids[i] = inline_operation(node);
        }
    }
    first_free_level_ = level;
    ir::IdList results;
    for (const Id result : function.results) results.push_back(ids[result]);
    return results;
}

SmallVector<Type> Fuser::set_targets(std::span<const NodePtr> targets) {
    outputs_.clear();
    variables_.clear();
    SmallVector<Type> types;
    for (const NodePtr& target : targets) {
        outputs_.insert(outputs_.end(), target->types.size(), target.get());
        types.insert(types.end(), target->types.begin(), target->types.end());
    }
    return types;
}

ir::IdList Fuser::position_within(std::span<const std::int64_t> extents) {
    std::array<std::int64_t, 3> from_last{1, 1, 1};
    ir::IdList position;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        const auto from_end = static_cast<Id>(extents.size() - 1 - axis);
        from_last[from_end] = extents[axis];
        position.push_back(from_end == 0 ? graph_.leaf(Op::index, Type::i64)
                                         : graph_.leaf(Op::coordinate, Type::i64, from_end - 1));
    }
    ranges_.set_extents(from_last);
    return position;
}

} // namespace clcoll::detail::graph
