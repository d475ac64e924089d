#include "graph/lengths.hpp"

#include "graph/build.hpp"
#include "ir/failure.hpp"

#include <clcoll/detail/core/shapes.hpp>
#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace clcoll::detail::graph {
namespace {

using ir::Id;

/// The scalar `build(graph, a, b)` of two lengths.
template <std::invocable<ir::Graph&, Id, Id> Build>
NodePtr derive(const Length& a, const Length& b, const Build& build) {
    std::array inputs{count_node(a), count_node(b)};
    return map_with(inputs,
                    [&](ir::Graph& graph, const ir::IdList& in) { return ir::IdList{build(graph, in[0], in[1])}; });
}

NodePtr combine(Op op, const Length& a, const Length& b) {
    return derive(a, b, [op](ir::Graph& graph, Id x, Id y) { return graph.binary(op, x, y); });
}

const array::Fiber* stored_count(const Length& length) {
    const Stored* stored = length.count ? length.count->as<Stored>() : nullptr;
    return stored != nullptr ? stored->fibers[0].get() : nullptr;
}

// The two places where a slice's arithmetic can run.

struct OnHost {
    using Number = std::int64_t;
    static Number number(std::int64_t value) { return value; }
    static Number add(Number a, Number b) { return a + b; }
    static Number subtract(Number a, Number b) { return a - b; }
    static Number clamp(Number x, Number low, Number high) { return std::min(std::max(x, low), high); }
    static Number if_negative(Number x, Number a, Number b) { return x < 0 ? a : b; }
    static Number divide(Number a, std::int64_t b) { return a / b; }
};

struct InGraph {
    using Number = Id;
    Number number(std::int64_t value) const { return graph.constant(value); }
    Number add(Number a, Number b) const { return graph.binary(Op::add, a, b); }
    Number subtract(Number a, Number b) const { return graph.binary(Op::subtract, a, b); }
    Number clamp(Number x, Number low, Number high) const {
        return graph.binary(Op::min, graph.binary(Op::max, x, low), high);
    }
    Number if_negative(Number x, Number a, Number b) const {
        return graph.select(graph.binary(Op::less, x, graph.literal(std::int64_t{0})), a, b);
    }
    Number divide(Number a, std::int64_t b) const { return b == 1 ? a : graph.binary(Op::divide, a, number(b)); }

    ir::Graph& graph;
};

/// The first position, and the number of positions.
template <class Where, class Number = typename Where::Number>
std::pair<Number, Number> slice_of(const Where& in, Number n, std::int64_t from, std::int64_t to, std::int64_t step) {
    const Number zero = in.number(0);
    const Number one = in.number(1);
    const Number lowest = step > 0 ? zero : in.number(-1);
    const auto position = [&](std::int64_t given) {
        const Number value = in.number(given);
        return in.clamp(in.add(value, in.if_negative(value, n, zero)), lowest, in.add(n, lowest));
    };
    const Number start = position(from);
    const Number stop = position(to);
    const Number gap = in.subtract(step > 0 ? in.subtract(stop, start) : in.subtract(start, stop), one);
    return {start, in.if_negative(gap, zero, in.add(in.divide(gap, std::abs(step)), one))};
}

} // namespace

NodePtr count_node(const Length& length) {
    return length.count ? length.count : constant(std::array{known(length.bound)});
}

Length equal_length(const Length& a, const Length& b) {
    if (!a.count && !b.count && a.bound != b.bound) ir::throw_failure(ir::Failure::unequal_lengths, a.bound, b.bound);
    if (a.count == b.count || (stored_count(a) != nullptr && stored_count(a) == stored_count(b))) {
        return a.bound <= b.bound ? a : b;
    }
    return {std::min(a.bound, b.bound), derive(a, b, [](ir::Graph& graph, Id x, Id y) {
                return graph.checked(graph.binary(Op::equal, x, y), x, ir::Failure::unequal_lengths, x, y);
            })};
}

Length shorter_length(const Length& a, const Length& b) {
    return {std::min(a.bound, b.bound), a.count || b.count ? combine(Op::min, a, b) : nullptr};
}

Length total_length(const Length& a, const Length& b) {
    std::int64_t bound = 0;
    if (__builtin_add_overflow(a.bound, b.bound, &bound)) {
        throw UsageError("concat: lengths " + std::to_string(a.bound) + " and " + std::to_string(b.bound) +
                         " add up to more than 2^63 - 1");
    }
    return {bound, a.count || b.count ? combine(Op::add, a, b) : nullptr};
}

NodePtr lengths_are_equal(const Length& a, const Length& b) { return combine(Op::equal, a, b); }

SliceBounds slice_bounds(const Length& length, std::int64_t from, std::int64_t to, std::int64_t step) {
    step = std::max(step, -std::numeric_limits<std::int64_t>::max());
    const auto [start, size] = slice_of(OnHost{}, length.bound, from, to, step);
    if (!length.count) return {std::max<std::int64_t>(start, 0), nullptr, {size, nullptr}};

    const auto on_device = [&](Id std::pair<Id, Id>::* part) {
        return derive(length, {},
                      [&](ir::Graph& graph, Id n, Id) { return slice_of(InGraph{graph}, n, from, to, step).*part; });
    };
    // A slice grows with its input, unless its lower end counts from the back and its upper end from the front.
    const bool may_shrink = step > 0 ? from < 0 && to >= 0 : to < 0 && from >= 0;
    const Length sliced{may_shrink ? length.bound : size, on_device(&std::pair<Id, Id>::second)};
    // Clamping moves a forward start only when the slice is empty, and then nothing is read.
    if (step > 0 && from >= 0) return {start, nullptr, sliced};
    return {0, on_device(&std::pair<Id, Id>::first), sliced};
}

} // namespace clcoll::detail::graph

namespace clcoll::detail {

std::int64_t count_elements(const char* operation, std::span<const std::int64_t> extents) {
    std::int64_t count = 1;
    bool is_empty = false;
    for (const std::int64_t extent : extents) {
        if (extent < 0)
            throw UsageError(fmt::format("{}: an extent must not be negative, but is {}", operation, extent));
        is_empty = is_empty || extent == 0;
        if (__builtin_mul_overflow(count, std::max<std::int64_t>(extent, 1), &count))
            throw UsageError(fmt::format("{}: the extents multiply to more than 2^63 - 1", operation));
    }
    return is_empty ? 0 : count;
}

} // namespace clcoll::detail
