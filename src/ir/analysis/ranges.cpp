#include "ir/analysis/ranges.hpp"

#include "ir/structure.hpp"

#include <algorithm>
#include <limits>

namespace clcoll::detail::ir {
namespace {

using Wide = Ranges::Wide;
using Range = Ranges::Range;

/// Stands for any float too, of which nothing is known.
constexpr Range unbounded{-(Wide{1} << 64U), Wide{1} << 64U};

Range range_of_type(Type type) {
    if (type != Type::boolean && !is_integer(type)) return unbounded;
    return with_type(type, []<class T>(T) {
        return Range{static_cast<Wide>(std::numeric_limits<T>::lowest()),
                     static_cast<Wide>(std::numeric_limits<T>::max())};
    });
}

Range either(Range a, Range b) {
    if (a.is_empty() || b.is_empty()) return a.is_empty() ? b : a;
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

Range product(Range a, Range b) {
    Range result{1, 0};
    for (const Wide x : {a.low, a.high}) {
        for (const Wide y : {b.low, b.high}) {
            Wide corner = 0;
            if (__builtin_mul_overflow(x, y, &corner)) return unbounded;
            result = either(result, {corner, corner});
        }
    }
    return result;
}

Range truth(bool is_sure, bool is_impossible) { return {is_sure ? 1 : 0, is_impossible ? 0 : 1}; }

} // namespace

void Ranges::clear() {
    ranges_.clear();
    extents_.fill(std::numeric_limits<std::int64_t>::max());
}

bool Ranges::is_valid_index(const Graph& graph, Id index, Id size) {
    const Range range = of(graph, index);
    if (range.is_empty()) return true;
    // A length that is on the device has no useful range, but may be the loop's own end.
    const Node& node = graph[without_copies(graph, index)];
    const bool ends_at_size = node.op == Op::within && without_copies(graph, node.words[2]) == size;
    return range.low >= 0 && (ends_at_size || range.high < of(graph, size).low);
}

bool Ranges::always_holds(const Graph& graph, Id condition) { return of(graph, condition).low > 0; }

Range Ranges::of(const Graph& graph, Id id) {
    while (ranges_.size() <= id) {
        const Node& node = graph[static_cast<Id>(ranges_.size())];
        const Range all = range_of_type(node.type);
        const Range range = node.type == Type::boolean || is_integer(node.type) ? find(node) : all;
        // A result that may leave its type wraps, and could then be anything.
        ranges_.push_back(range.is_empty() || (range.low >= all.low && range.high <= all.high) ? range : all);
    }
    return ranges_[id];
}

Range Ranges::find(const Node& node) const {
    const auto operand = [&](std::size_t k) { return ranges_[node.words[k]]; };
    switch (node.op) {
    case Op::literal:
    case Op::constant: {
        const Wide value =
            with_type(node.type, [&]<class T>(T) { return static_cast<Wide>(from_bits<T>(node.bits())); });
        return {value, value};
    }
    case Op::index: return {0, extents_[0] - 1};
    case Op::coordinate: return {0, extents_[node.slot() + 1] - 1};
    case Op::axis: return {0, grid_[node.slot()] - 1};
    case Op::fail: return {0, 0};
    case Op::outer:
    case Op::convert: return operand(0);
    case Op::within:
        if (operand(1).is_empty() || operand(2).is_empty()) return {1, 0};
        return {operand(1).low, operand(2).high - 1};
    case Op::select:
    case Op::branch:
        if (operand(0).low == operand(0).high) return operand(operand(0).low != 0 ? 1 : 2);
        return either(operand(1), operand(2));
    default: return arity(node.op) == 2 ? arithmetic(node) : unbounded;
    }
}

Range Ranges::arithmetic(const Node& node) const {
    const Range a = ranges_[node.words[0]];
    const Range b = ranges_[node.words[1]];
    if (a.is_empty() || b.is_empty()) return {1, 0};
    switch (node.op) {
    case Op::add: return {a.low + b.low, a.high + b.high};
    case Op::subtract: return {a.low - b.high, a.high - b.low};
    case Op::multiply: return product(a, b);
    case Op::divide: return a.low >= 0 && b.low > 0 ? Range{a.low / b.high, a.high / b.low} : unbounded;
    case Op::modulo: return a.low >= 0 && b.low > 0 ? Range{0, std::min(a.high, b.high - 1)} : unbounded;
    case Op::shift_left:
    case Op::shift_right: {
        if (b.low != b.high || b.low < 0 || b.low >= Wide{8} * byte_size(node.type)) return unbounded;
        const auto count = static_cast<unsigned>(b.low);
        if (node.op == Op::shift_right) return {a.low >> count, a.high >> count};
        return product(a, {Wide{1} << count, Wide{1} << count});
    }
    case Op::bit_and:
        if (node.type == Type::boolean) return {a.low & b.low, a.high & b.high};
        if (a.low < 0 && b.low < 0) return unbounded;
        return {0, std::min(a.low < 0 ? b.high : a.high, b.low < 0 ? a.high : b.high)};
    case Op::bit_xor: return b.low == 0 && b.high == 0 ? a : unbounded;
    case Op::min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::less: return truth(a.high < b.low, a.low >= b.high);
    case Op::not_equal: return truth(a.high < b.low || b.high < a.low, false);
    default: return unbounded;
    }
}

} // namespace clcoll::detail::ir
