// Sorts and searches with a compiled comparator. The host finds positions, and the device moves the elements.

#include "api/compiled_call.hpp"
#include "api/host_rows.hpp"
#include "graph/build.hpp"
#include "ir/analysis/equality.hpp"
#include "ops/axes/line_sorts.hpp"
#include "ops/sorts/ordering.hpp"

#include <clcoll/detail/core/drop_in.hpp>
#include <clcoll/detail/core/tables.hpp>

#include <algorithm>
#include <numeric>
#include <ranges>

namespace clcoll::detail::api {
namespace {

using exec::calc;
using exec::Row;
using exec::RowView;

template <std::invocable OnDevice, std::invocable<const CompiledFunction&> OnHost>
NodePtr by_order(const Order& order, const NodePtr& like, const OnDevice& on_device, const OnHost& on_host) {
    if (!order.precedes) return on_device();
    return on_device_or_host(*order.precedes, like, on_device, [&] {
        const ScopedContext use(context_of(like));
        return on_host(*order.precedes->compiled);
    });
}

NodePtr positions_on_host(const CompiledFunction& less, const NodePtr& input, bool descends = false) {
    HostRows rows(less.code.arguments[0], input);
    std::vector<std::int64_t> positions(static_cast<std::size_t>(rows.size()));
    std::iota(positions.begin(), positions.end(), 0);
    std::ranges::stable_sort(positions, [&](std::int64_t a, std::int64_t b) {
        return holds_on_host(less, rows[descends ? b : a], rows[descends ? a : b]);
    });
    return array_of_numbers(positions);
}

/// Whether `x` takes the place of the best element before it.
template <class Less, class X>
auto is_better(Extreme wanted, const Less& less, const X& x, const X& best) {
    return wanted == Extreme::first_largest ? less(best, x) : less(x, best);
}

NodePtr position_on_host(const CompiledFunction& less, const NodePtr& input, Extreme wanted) {
    const ScopedContext use(context_of(input));
    HostRows rows(less.code.arguments[0], input);
    const auto holds = [&](void* a, void* b) { return holds_on_host(less, a, b); };
    std::int64_t best = 0;
    for (std::int64_t i = 1; i < rows.size(); ++i) {
        if (is_better(wanted, holds, rows[i], rows[best]) != (wanted == Extreme::last_largest)) best = i;
    }
    return store(make_element(array_of_numbers({best}), 0));
}

/// Of equal elements only `minmax_element` takes the last, so a NaN, which is no part of an order, makes its answer
/// depend on the order of the comparisons. Only the loop of `std` gives that of `std`.
void keep_nans_on_host(const NodePtr& input) {
    if (std::ranges::none_of(input->types, [](Type type) { return ir::is_float(type); })) return;
    FunctionPtr has_nan = exec::trace_rows(nullptr, as_span(input->types), 1, [](RowView row) {
        Value found = calc.literal(false);
        for (const Value& field : row) {
            if (ir::is_float(field.type)) found = calc.binary(Op::bit_or, found, calc.unary(Op::isnan, field));
        }
        return Row{found};
    });
    if (size_of(make_filter(input, std::move(has_nan))) == 0) return;
    note_host_only("minmax_element is given a NaN");
    throw DropInAttempt::StaysOnHost{};
}

} // namespace

NodePtr sort(NodePtr input, const Order& order) {
    if (!order.precedes || order.precedes->compiled == nullptr) return detail::sort(std::move(input), order);
    return by_order(
        order, input, [&] { return detail::sort(input, order); },
        [&](const CompiledFunction& less) {
            input = store(input);
            return store(exec::gather_rows(input, positions_on_host(less, input)));
        });
}

NodePtr argsort(NodePtr input, const Order& order) {
    return by_order(
        order, input, [&] { return detail::argsort(input, order); },
        [&](const CompiledFunction& less) { return positions_on_host(less, input); });
}

NodePtr sort_by_keys(NodePtr input, NodePtr keys, const Order& order) {
    if (!order.precedes) return detail::sort_by_keys(std::move(input), std::move(keys));
    return store(exec::gather_rows(store(std::move(input)), api::argsort(std::move(keys), order)));
}

Shaped sort_along(Shaped input, const LineOrder& wanted, const Order& order) {
    Shaped sorted;
    const auto on_device = [&] { return (sorted = detail::sort_along(input, wanted, order)).node; };
    NodePtr node = by_order(order, input.node, on_device, [&](const CompiledFunction& less) {
        const auto sort_rows = [&](const NodePtr& rows, std::int64_t n, bool wants_positions) {
            const NodePtr stored = store(rows);
            const ScopedContext use(context_of(stored));
            const NodePtr positions =
                ops::positions_within_rows(positions_on_host(less, stored, wanted.top.has_value()), n);
            return wants_positions ? positions : exec::gather_rows(stored, positions);
        };
        return (sorted = ops::sort_lines_by(input, wanted, sort_rows)).node;
    });
    return {std::move(node), sorted.extents};
}

NodePtr top_k(NodePtr input, std::int64_t k, const Order& order) {
    const auto on_device = [&] { return detail::top_k(input, k, order); };
    if (k <= 0) return on_device();
    return by_order(order, input, on_device, [&](const CompiledFunction& less) {
        input = store(input);
        return store(exec::gather_rows(input, make_take(positions_on_host(less, input, true), k)));
    });
}

NodePtr nth_of(NodePtr input, std::int64_t k, const Order& order) {
    if (!order.precedes || k < 0 || k >= read_size(input)) return detail::nth_of(std::move(input), k, order.direction);
    return store(make_element(api::sort(std::move(input), order), k));
}

NodePtr around_nth(NodePtr input, std::int64_t k, const Order& order) {
    if (order.precedes) return api::sort(store(std::move(input)), order);
    input = store(std::move(input));
    const NodePtr pivot = detail::nth_of(input, k, order.direction);
    const auto side = [&](bool is_before, bool is_after) {
        return exec::filter_rows(input, [&](exec::RowView x) {
            const exec::Row middle = exec::read_scalar_row(pivot);
            const auto agrees = [&](exec::RowView a, exec::RowView b, bool wanted) {
                return exec::calc.binary(Op::equal, ops::precedes(order, a, b), wanted);
            };
            return exec::calc.binary(Op::bit_and, agrees(x, as_span(middle), is_before),
                                     agrees(as_span(middle), x, is_after));
        });
    };
    return exec::truncated(make_concat(make_concat(side(true, false), side(false, false)), side(false, true)),
                           input->length);
}

NodePtr search_sorted(NodePtr sorted, NodePtr needles, const Order& order, bool wants_upper_bound) {
    const auto on_host = [&](const CompiledFunction& less) {
        HostRows table(less.code.arguments[0], sorted);
        HostRows wanted(less.code.arguments[0], needles);
        const auto rows = std::views::iota(std::int64_t{0}, table.size());
        std::vector<std::int64_t> positions;
        for (std::int64_t k = 0; k < wanted.size(); ++k) {
            const auto is_before = [&](std::int64_t i) {
                return wants_upper_bound ? !holds_on_host(less, wanted[k], table[i])
                                         : holds_on_host(less, table[i], wanted[k]);
            };
            positions.push_back(
                static_cast<std::int64_t>(std::ranges::partition_point(rows, is_before) - rows.begin()));
        }
        return array_of_numbers(positions);
    };
    return by_order(
        order, needles, [&] { return detail::search_sorted(sorted, needles, order, wants_upper_bound); }, on_host);
}

NodePtr extreme_position(const NodePtr& input, Extreme wanted, const Callback& less) {
    if (wanted == Extreme::last_largest) keep_nans_on_host(input);
    const NodePtr indexed = make_indexed(input);
    const std::size_t width = indexed->types.size();
    const auto keep_better = [&](const Value* both, Value* result) {
        const auto holds = [&](RowView a, RowView b) { return exec::invoke(less, {a, b}, 1)[0]; };
        const Value takes = is_better(wanted, holds, RowView(both + width, width - 1), RowView(both, width - 1));
        const std::size_t if_so = wanted == Extreme::last_largest ? 0 : width;
        for (std::size_t k = 0; k < width; ++k)
            result[k] = calc.select(takes, both[if_so + k], both[width - if_so + k]);
    };
    const Operator op{{less.site, Body(keep_better)}, as_span(indexed->types)};
    const auto on_device = [&] { return make_pick(detail::fold(indexed, make_element(indexed, 0), op), width - 1, 1); };
    return on_device_or_host(less, input, on_device, [&] { return position_on_host(*less.compiled, input, wanted); });
}

NodePtr extreme(NodePtr input, Reduction kind, const Callback& less) {
    input = sliceable(std::move(input));
    if (size_of(input) == 0) ir::throw_failure(ir::Failure::empty_input);
    const auto position = [&](bool is_least) {
        return extreme_position(input, is_least ? Extreme::first_least : Extreme::first_largest, less);
    };
    if (kind == Reduction::argmin || kind == Reduction::argmax) return position(kind == Reduction::argmin);
    if (kind != Reduction::minmax) return store(exec::gather_rows(input, position(kind == Reduction::min)));
    std::array both{exec::gather_rows(input, position(true)), exec::gather_rows(input, position(false))};
    return store(make_map(both, nullptr));
}

// With no order to go by, each distinct key is compared with those before it.
NodePtr with_common_keys(NodePtr input, const Callback& are_equal) {
    const CompiledFunction& equal = *are_equal.compiled;
    const std::size_t key_count = equal.code.arguments[0].types.size();
    const lifting::Recipe& recipe = *equal.call().binding().recipe;
    if (recipe.refusal.empty() && ir::implies_equal_fields(recipe.function, key_count)) return input;
    input = sliceable(std::move(input));
    const ScopedContext use(context_of(input));
    const NodePtr keys = make_pick(input, 0, key_count);
    static LambdaSite site;
    const auto are_tied = [&](const Value* both, Value* out) {
        *out = ops::are_tied({both, key_count}, {both + key_count, key_count});
    };
    const NodePtr distinct = detail::unique(detail::sort(keys, {}), {site, Body(are_tied)});
    HostRows rows(equal.code.arguments[0], distinct);
    std::vector<std::int64_t> leaders;
    std::vector<std::int64_t> leader_of;
    for (std::int64_t i = 0; i < rows.size(); ++i) {
        const auto found = std::ranges::find_if(
            leaders, [&](std::int64_t leader) { return holds_on_host(equal, rows[leader], rows[i]); });
        leader_of.push_back(found != leaders.end() ? *found : leaders.emplace_back(i));
    }
    const NodePtr common = store(exec::gather_rows(distinct, array_of_numbers(leader_of)));
    std::array both{exec::gather_rows(common, detail::search_sorted(distinct, keys, {}, false)),
                    make_pick(input, key_count, input->types.size() - key_count)};
    return make_map(both, nullptr);
}

// `std::unique` compares with the last element that it kept, which matters for a test with a tolerance.
NodePtr unlike_last_kept(const NodePtr& input, const Callback& are_equal) {
    const NodePtr indexed = make_indexed(input);
    const std::size_t width = indexed->types.size();
    const auto keep_first = [&](const Value* both, Value* result) {
        const Value repeats =
            exec::invoke(are_equal, {RowView(both, width - 1), RowView(both + width, width - 1)}, 1)[0];
        for (std::size_t k = 0; k < width; ++k) result[k] = calc.select(repeats, both[k], both[width + k]);
    };
    const Operator op{{are_equal.site, Body(keep_first)}, as_span(indexed->types)};
    const auto on_device = [&] {
        const NodePtr kept = make_indexed(detail::scan(indexed, op, nullptr));
        const auto is_own = [&](RowView x) { return Row{calc.binary(Op::equal, x[width - 1], x[width])}; };
        return make_pick(make_filter(kept, exec::trace_rows(nullptr, as_span(kept->types), 1, is_own)), 0, width - 1);
    };
    return on_device_or_host(are_equal, input, on_device, []() -> NodePtr { throw DropInAttempt::StaysOnHost{}; });
}

} // namespace clcoll::detail::api
