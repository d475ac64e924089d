#include "ir/analysis/joins.hpp"

#include "ir/analysis/dependence.hpp"

#include <limits>
#include <unordered_map>

namespace clcoll::detail::ir {
namespace {

/// What a node is in terms of the total.
struct Shape {
    enum class Kind : std::uint8_t { unknown, total, joined };

    Kind kind = Kind::unknown;
    Recognised form = {};
};

constexpr bool is_extreme(Op op) { return op == Op::min || op == Op::max; }

constexpr bool keeps_every_value(Type from, Type to) {
    if (from == Type::boolean) return true;
    if (is_float(from) || is_float(to)) return is_float(from) && is_float(to) && byte_size(to) > byte_size(from);
    return byte_size(to) > byte_size(from) && (is_signed_integer(to) || !is_signed_integer(from));
}

class Recogniser {
public:
    Recogniser(std::span<const Node> nodes, Type type, std::span<const char> uses_totals,
               const std::function<bool(const Node&)>& is_total)
        : nodes_(nodes), type_(type), uses_totals_(uses_totals), is_total_(is_total) {}

    Shape shape_of(Id id, int depth = 0) {
        constexpr int max_depth = 256;
        if (is_free(id) || depth > max_depth) return {};
        if (const auto found = shapes_.find(id); found != shapes_.end()) return found->second;
        const Shape shape = find_shape(nodes_[id], depth + 1);
        return shapes_[id] = shape;
    }

private:
    using Kind = Shape::Kind;

    bool is_free(Id id) const { return uses_totals_[id] == 0; }

    Id without_widening(Id id) const {
        while (nodes_[id].op == Op::convert && keeps_every_value(nodes_[nodes_[id].words[0]].type, nodes_[id].type))
            id = nodes_[id].words[0];
        return id;
    }

    Shape find_shape(const Node& node, int depth) {
        const auto [a, b, c] = node.words;
        if (is_total_(node)) return {Kind::total};
        switch (node.op) {
        case Op::convert: return converted(node, shape_of(a, depth));
        case Op::subtract: return is_free(b) ? extended(shape_of(a, depth), {Op::add}, no_id) : Shape{};
        case Op::fma: return is_free(a) && is_free(b) ? extended(shape_of(c, depth), {Op::add}, no_id) : Shape{};
        case Op::add:
        case Op::multiply:
        case Op::bit_and:
        case Op::bit_or:
        case Op::bit_xor:
        case Op::fmin:
        case Op::fmax:
        case Op::min:
        case Op::max: {
            if (is_free(a) == is_free(b) || (is_extreme(node.op) && node.type != type_)) return {};
            const bool prefers_term = is_free(a) && is_extreme(node.op) && is_float(type_);
            return extended(shape_of(is_free(a) ? b : a, depth), {node.op, prefers_term, prefers_term},
                            is_free(a) ? a : b);
        }
        case Op::select:
        case Op::branch: return is_free(a) ? either(b, c, depth) : decided_by_total(node, depth);
        default: return {};
        }
    }

    /// Cutting off high bits changes no sum, product or bit operator, and rounding is allowed.
    Shape converted(const Node& node, const Shape& operand) const {
        const Type from = nodes_[node.words[0]].type;
        if (type_ == Type::boolean) return converted_truth(node, operand);
        const bool keeps_total = is_float(type_) ? is_float(node.type) : is_integer(node.type) && is_integer(from);
        return keeps_total && byte_size(node.type) >= byte_size(type_) ? operand : Shape{};
    }

    /// C++ promotes a `bool` for every operator.
    Shape converted_truth(const Node& node, Shape operand) const {
        if (operand.kind != Kind::joined) return operand;
        const Id term = operand.form.term;
        if (node.type != Type::boolean || term == no_id || nodes_[without_widening(term)].type != Type::boolean)
            return {};
        Op& op = operand.form.join.op;
        op = op == Op::add ? Op::bit_or : op == Op::multiply ? Op::bit_and : op;
        operand.form.term = without_widening(term);
        return operand;
    }

    static Shape extended(const Shape& inner, Join join, Id term) {
        if (inner.kind == Kind::total) return {Kind::joined, {join, term}};
        const bool is_same = inner.kind == Kind::joined && inner.form.join == join && !join.takes_nan;
        return is_same ? Shape{Kind::joined, {join, no_id}} : Shape{};
    }

    /// As in `x > 0 ? total + x : total`.
    Shape either(Id first, Id second, int depth) {
        const auto shape_of_arm = [&](Id arm) {
            const bool is_settled = type_ == Type::boolean && nodes_[arm].type == type_ && nodes_[arm].is_known();
            return is_settled ? Shape{Kind::joined, {{nodes_[arm].bits() != 0 ? Op::bit_or : Op::bit_and}}}
                              : shape_of(arm, depth);
        };
        const Shape a = shape_of_arm(first);
        const Shape b = shape_of_arm(second);
        if (a.kind == Kind::total && b.kind == Kind::total) return a;
        const Shape& joined = a.kind == Kind::joined ? a : b;
        if (joined.kind != Kind::joined || joined.form.join.takes_nan) return {};
        return extended(a.kind == Kind::joined ? b : a, joined.form.join, no_id);
    }

    /// As in `total && h(x)` and `total < h(x) ? h(x) : total`.
    Shape decided_by_total(const Node& choice, int depth) {
        const auto [condition, first, second] = choice.words;
        const auto is_total = [&](Id id) { return shape_of(id, depth).kind == Kind::total; };
        if (choice.type != type_) return {};
        if (type_ == Type::boolean && is_total(condition) && is_free(first) && is_free(second)) {
            if (nodes_[first].is_known() && nodes_[first].bits() != 0) return {Kind::joined, {{Op::bit_or}, second}};
            if (nodes_[second].is_known() && nodes_[second].bits() == 0) return {Kind::joined, {{Op::bit_and}, first}};
            return {};
        }
        const Node& test = nodes_[condition];
        if (!is_ordering(test.op)) return {};
        const bool total_is_left = !is_free(test.words[0]);
        const Id total = without_widening(test.words[total_is_left ? 0 : 1]);
        const Id term = test.words[total_is_left ? 1 : 0];
        const bool takes_if_true = is_free(first);
        const Id taken = takes_if_true ? first : second;
        if (!is_free(term) || !is_free(taken) || nodes_[total].type != type_ || !is_total(total) ||
            !is_total(takes_if_true ? second : first) ||
            !have_one_value(nodes_, without_widening(term), without_widening(taken)))
            return {};
        const bool holds_if_term_is_larger = (test.op == Op::less || test.op == Op::less_equal) == total_is_left;
        const bool holds_in_a_tie = test.op == Op::less_equal || test.op == Op::greater_equal;
        const Join join{holds_if_term_is_larger == takes_if_true ? Op::max : Op::min,
                        is_float(type_) && holds_in_a_tie == takes_if_true, is_float(type_) && !takes_if_true};
        return {Kind::joined, {join, taken}};
    }

    std::span<const Node> nodes_;
    Type type_;
    std::span<const char> uses_totals_;
    const std::function<bool(const Node&)>& is_total_;
    std::unordered_map<Id, Shape> shapes_;
};

} // namespace

std::optional<Recognised> recognise_join(std::span<const Node> nodes, Id result, std::span<const char> uses_totals,
                                         const std::function<bool(const Node&)>& is_total) {
    const Type type = nodes[result].type;
    const Shape shape = Recogniser(nodes, type, uses_totals, is_total).shape_of(result);
    if (shape.kind == Shape::Kind::total) return Recognised{{type == Type::boolean ? Op::bit_or : Op::add}};
    // So few digits would show in which order a sum is taken.
    if (is_short_float(type) && !is_extreme(shape.form.join.op)) return std::nullopt;
    return shape.kind == Shape::Kind::joined ? std::optional(shape.form) : std::nullopt;
}

std::uint64_t identity_bits(Op join, Type type) {
    switch (join) {
    case Op::add: return is_float(type) ? bits_as(type, -0.0) : 0; // Adding +0 would change -0.
    case Op::multiply: return bits_as(type, 1);
    case Op::bit_and: return bits_as(type, -1);
    case Op::min:
    case Op::max: return worst_bits(join, type);
    case Op::fmin:
    case Op::fmax: return bits_as(type, std::numeric_limits<float>::quiet_NaN());
    default: return 0;
    }
}

} // namespace clcoll::detail::ir
