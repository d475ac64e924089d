#include "ir/analysis/interpreter.hpp"

#include "ir/evaluate.hpp"
#include "ir/structure.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace clcoll::detail::ir {
namespace {

/// For one trial. It also bounds the depth of the recursion.
constexpr std::int64_t most_steps = 1 << 13;

} // namespace

Interpreter::Interpreter(const Function& function)
    : function_(function), slots_(function.nodes.size()), levels_(function.loop_depth) {}

void Interpreter::start_trial() {
    steps_left_ = most_steps;
    largest_rounded_ = 0;
}

Interpreter::Bits Interpreter::operator()(const Bits& total, const Bits& element) {
    arguments_ = total;
    arguments_.insert(arguments_.end(), element.begin(), element.end());
    ++stamp_;
    return values_of(function_.results);
}

bool Interpreter::has_decided_both_ways() const {
    return std::ranges::none_of(slots_, [](const Slot& slot) { return slot.outcomes == 1 || slot.outcomes == 2; });
}

Interpreter::Bits Interpreter::values_of(const IdList& ids) {
    Bits values;
    for (const Id id : ids) values.push_back(value_of(id));
    return values;
}

std::uint64_t Interpreter::value_of(Id id) {
    Slot& slot = slots_[id];
    if (slot.stamp == stamp_ || --steps_left_ <= 0) return slot.bits;
    const Node& node = function_.nodes[id];
    slot.bits = compute(node);
    slot.stamp = stamp_;
    if (node.type == Type::boolean && arity(node.op) > 0) slot.outcomes |= slot.bits != 0 ? 2U : 1U;
    return slot.bits;
}

std::uint64_t Interpreter::compute(const Node& node) {
    const auto [a, b, c] = node.words;
    switch (node.op) {
    case Op::literal:
    case Op::constant: return convert_bits(node.type, widened(node.type), node.bits());
    case Op::param: return arguments_[node.slot()];
    case Op::counter: return levels_[node.tag].counter;
    case Op::state: return levels_[node.tag].state[node.slot()];
    case Op::result: return run_loop(a)[node.slot()];
    case Op::outer:
    case Op::within: return value_of(a);
    case Op::select:
    case Op::branch: return value_of(value_of(a) != 0 ? b : c);
    case Op::convert: {
        // An element comes in the types of a total already.
        const Node& operand = function_.nodes[a];
        const std::size_t width = function_.results.size();
        const Type from =
            operand.op == Op::param ? function_.nodes[function_.results[operand.slot() % width]].type : operand.type;
        return convert_bits(widened(from), widened(node.type), value_of(a));
    }
    default: return arithmetic(node);
    }
}

std::uint64_t Interpreter::arithmetic(const Node& node) {
    const bool is_arithmetic = kind_of(node.op) != OpKind::structure && !is_atomic(node.op);
    std::array<std::uint64_t, 3> operands{};
    for (std::size_t k = 0; is_arithmetic && k < arity(node.op); ++k) operands[k] = value_of(node.words[k]);
    if (!is_arithmetic || (is_integer_division(node) && operands[1] == 0)) steps_left_ = 0;
    if (gave_up()) return 0;
    const std::uint64_t bits = evaluate(node.op, widened(function_.nodes[node.words[0]].type), operands);
    if (rounds(node)) {
        const double size = std::fabs(from_bits<double>(bits));
        largest_rounded_ =
            std::max({largest_rounded_, std::isfinite(size) ? size : 0, std::numeric_limits<double>::min()});
    }
    return bits;
}

Interpreter::Bits Interpreter::run_loop(Id id) {
    const Loop loop = loop_at(as_span(function_.nodes), id);
    const Type counter_type = function_.nodes[loop.trips].type;
    const std::uint64_t trips = counter_type != Type::none ? value_of(loop.trips) : 0;
    Level& level = levels_[loop.level];
    // What the body has from outside may need another loop of this level.
    const Level outer = std::exchange(level, {0, values_of(loop.start)});
    for (++stamp_; !gave_up(); ++level.counter, ++stamp_) {
        if (counter_type != Type::none && evaluate(Op::less, counter_type, {level.counter, trips}) == 0) break;
        if (--steps_left_ <= 0 || value_of(loop.test.values[0]) == 0) break;
        level.state = values_of(loop.step.values);
    }
    ++stamp_;
    return std::exchange(level, outer).state;
}

} // namespace clcoll::detail::ir
