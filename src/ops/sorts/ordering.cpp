#include "ops/sorts/ordering.hpp"

#include "exec/arrays.hpp"
#include "ir/extremes.hpp"

#include <array>
#include <utility>

namespace clcoll::detail {
namespace ops {

LambdaSite* comparator_site(const Order& order) { return order.precedes ? &order.precedes->site : nullptr; }

Value precedes(const Order& order, RowView a, RowView b) {
    if (order.precedes) return invoke(*order.precedes, {a, b}, 1)[0];
    // What wins a `max` or `min` comes last, as a NaN wins both.
    const auto [descends, puts_nan_first] = order.direction;
    const Op extreme = descends != puts_nan_first ? Op::min : Op::max;
    return ir::replaces(calc, extreme, puts_nan_first ? b : a, puts_nan_first ? a : b, calc.literal(false));
}

graph::Closure comparator_over(const graph::Node& input, const Order& order, std::size_t key_count) {
    const std::size_t width = input.types.size();
    graph::TypeList params = input.types;
    params.insert(params.end(), input.types.begin(), input.types.end());
    const auto compare = [&](RowView both) {
        return Row{precedes(order, both.first(key_count), both.subspan(width, key_count))};
    };
    return close_over(trace_rows(comparator_site(order), as_span(params), 1, compare), input);
}

NodePtr with_largest_first(const Order& order, std::size_t width, const std::function<NodePtr(const Order&)>& use) {
    const auto follows = [&](const Value* both, Value* result) {
        const Row swapped = joined({{both + width, width}, {both, width}});
        order.precedes->body(swapped.data(), result);
    };
    Order largest_first{{!order.direction.descends, !order.direction.puts_nan_first}};
    if (order.precedes) largest_first.precedes.emplace(Callback{order.precedes->site, Body(follows)});
    return use(largest_first);
}

Value are_tied(RowView a, RowView b) {
    Value all = calc.literal(true);
    for (std::size_t k = 0; k < a.size(); ++k) {
        Value is_tied = calc.binary(Op::equal, a[k], b[k]);
        if (ir::is_float(a[k].type))
            is_tied = calc.binary(Op::bit_or, is_tied,
                                  calc.binary(Op::bit_and, calc.unary(Op::isnan, a[k]), calc.unary(Op::isnan, b[k])));
        all = k == 0 ? is_tied : calc.binary(Op::bit_and, all, is_tied);
    }
    return all;
}

Value search_between(const NodePtr& table, Value from, Value to, RowView needle, const Order& order,
                     bool wants_upper_bound) {
    const auto is_open = [](const Value* in, Value* out) { *out = calc.binary(Op::less, in[1], in[2]); };
    const auto halve = [&](const Value* in, Value* out) {
        const Value middle = calc.binary(Op::shift_right, calc.binary(Op::add, in[1], in[2]), 1);
        const Row element = read_row(table, middle);
        const Value is_before = wants_upper_bound
                                    ? calc.unary(Op::logical_not, precedes(order, needle, as_span(element)))
                                    : precedes(order, as_span(element), needle);
        out[0] = calc.select(is_before, calc.binary(Op::add, middle, 1), in[1]);
        out[1] = calc.select(is_before, in[2], middle);
    };
    const Value most_steps = calc.literal(64);
    const Body test(is_open);
    std::array range{from, to};
    run_loop(&most_steps, range, &test, Body(halve));
    return range[0];
}

NodePtr search_in_step(NodePtr sorted, NodePtr needles, const Order& order, bool wants_upper_bound) {
    constexpr int stretch_shift = 5;
    sorted = positioned(std::move(sorted));
    needles = positioned(std::move(needles));
    const NodePtr coarse = search_sorted(sorted, make_slice(needles, 0, needles->length.bound, 1 << stretch_shift),
                                         order, wants_upper_bound);
    return store(map_rows(comparator_site(order), {make_indexed(needles)}, 1, [&](RowView needle) {
        const Value stretch = calc.binary(Op::shift_right, needle.back(), stretch_shift);
        const Value next = calc.binary(Op::add, stretch, 1);
        const Value to = decide(calc.binary(Op::less, next, traced_length(coarse))) ? read_row(coarse, next)[0]
                                                                                    : traced_length(sorted);
        return Row{search_between(sorted, read_row(coarse, stretch)[0], to, needle.first(needle.size() - 1), order,
                                  wants_upper_bound)};
    }));
}

} // namespace ops

NodePtr search_sorted(NodePtr sorted, NodePtr needles, const Order& order, bool wants_upper_bound) {
    using namespace ops;
    sorted = positioned(std::move(sorted));
    return store(map_rows(comparator_site(order), {std::move(needles)}, 1, [&](RowView needle) {
        return Row{search_between(sorted, calc.literal(std::int64_t{0}), traced_length(sorted), needle, order,
                                  wants_upper_bound)};
    }));
}

} // namespace clcoll::detail
