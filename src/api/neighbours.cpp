// What compares each element with the one before it: tests of order, merges and set operations, and runs. They are made
// of the entry points that fall back on the host, so any comparator will do.

#include "api/compiled_call.hpp"
#include "graph/build.hpp"
#include "graph/fuser.hpp"
#include "graph/lengths.hpp"
#include "ops/folds/field_joins.hpp"
#include "ops/folds/folds.hpp"
#include "ops/sorts/grouping.hpp"
#include "ops/sorts/ordering.hpp"

#include <clcoll/detail/core/tables.hpp>

namespace clcoll::detail::api {
namespace {

using namespace ops;

/// For each element but the first of a positioned input: `test(element, the one before)`, or else `built_in` of those.
NodePtr against_previous(const NodePtr& input, const std::optional<Callback>& test, bool takes_previous_first,
                         const std::function<Value(RowView, RowView)>& built_in) {
    std::array sides{make_drop(input, 1), NodePtr()};
    sides[1] = truncated(input, sides[0]->length);
    if (takes_previous_first) std::swap(sides[0], sides[1]);
    if (test) return map(sides, *test, 1);
    const std::size_t width = input->types.size();
    return map_rows(nullptr, {sides[0], sides[1]}, 1,
                    [&](RowView both) { return Row{built_in(both.first(width), both.last(width))}; });
}

NodePtr falls_of(const NodePtr& input, const Order& order) {
    return against_previous(input, order.precedes, false, [&](RowView a, RowView b) { return precedes(order, a, b); });
}

/// Stored, with a length that fails if they are out of order. Nothing then runs on them.
NodePtr checked_for_order(NodePtr input, const Order& order, int number) {
    input = store(std::move(input));
    if (!graph::has_checks(*input)) return input;
    const NodePtr positions = map_rows(nullptr, {make_indexed(falls_of(input, order))}, 1, [](RowView fall) {
        return Row{calc.select(fall[0], calc.unary(Op::bit_not, calc.convert(Type::u64, fall[1])),
                               calc.literal(std::uint64_t{0}))};
    });
    FieldJoins largest;
    largest.ops.push_back(Op::max);
    const NodePtr first =
        fold_terms(positions, graph::constant(std::array{known(std::uint64_t{0})}), largest.combiner());
    const NodePtr length = map_rows(nullptr, {first, graph::count_node(input->length)}, 1, [&](RowView in) {
        return Row{require(*input, calc.binary(Op::equal, in[0], 0), in[1], ir::Failure::out_of_order,
                           {calc.convert(Type::i64, calc.unary(Op::negate, in[0])), known(number)})};
    });
    return truncated(input, {input->length.bound, store(length)});
}

class SortedInputs {
public:
    explicit SortedInputs(const Order& order) : order_(order) {}

    /// Each element goes to its own position, plus the number of the other input's that come before it.
    NodePtr merged(const NodePtr& a, const NodePtr& b) const {
        const graph::Length length = graph::total_length(a->length, b->length);
        const NodePtr before_a = bounds_in(b, a, false);
        const NodePtr places = store(map_rows(nullptr, {make_indexed(truncated(before_a, a->length))}, 1,
                                              [](RowView in) { return Row{calc.binary(Op::add, in[0], in[1])}; }));
        const NodePtr from_a = search_in_step(places, graph::indices(a->engine, length), {}, true);
        return store(map_rows(nullptr, {make_indexed(truncated(from_a, length))}, a->types.size(), [&](RowView in) {
            const auto [taken, position] = std::array{in[0], in[1]};
            if (decide(taken) && decide(calc.binary(Op::equal, read_previous(places, taken)[0], position)))
                return read_previous(a, taken);
            // Whatever the comparator does, the position exists.
            return read_previous(b, calc.binary(Op::min,
                                                calc.binary(Op::add, calc.binary(Op::subtract, position, taken), 1),
                                                traced_length(b)));
        }));
    }

    /// Of equal elements of `a`, as many as `b` has are shared, from the first on.
    NodePtr shared_or_not(const NodePtr& a, const NodePtr& b, bool keeps_shared) const {
        const auto bounds = [&](const NodePtr& table, bool is_upper) {
            return truncated(bounds_in(table, a, is_upper), a->length);
        };
        std::array sides{bounds(a, false), bounds(b, false), bounds(b, true), make_indexed(a)};
        const NodePtr kept = filter_rows(make_map(sides, nullptr), [&](RowView in) {
            return calc.binary(keeps_shared ? Op::less : Op::greater_equal, calc.binary(Op::subtract, in.back(), in[0]),
                               calc.binary(Op::subtract, in[2], in[1]));
        });
        return store(make_pick(kept, 3, a->types.size()));
    }

private:
    NodePtr bounds_in(const NodePtr& table, const NodePtr& needles, bool is_upper) const {
        const auto on_device = [&] { return search_in_step(table, needles, order_, is_upper); };
        if (!order_.precedes) return on_device();
        return on_device_or_host(*order_.precedes, needles, on_device,
                                 [&] { return api::search_sorted(table, needles, order_, is_upper); });
    }

    const Order& order_;
};

/// Where each run of a positioned input starts, and then its length. An empty input has one offset.
NodePtr run_offsets(const NodePtr& input, const Keys& keys) {
    const NodePtr own = make_pick(input, 0, keys.count);
    NodePtr repeats = against_previous(own, keys.are_equal, true, are_tied);
    if (keys.order.precedes) {
        const auto neither = [](RowView either) {
            return Row{calc.unary(Op::logical_not, calc.binary(Op::bit_or, either[0], either[1]))};
        };
        repeats = map_rows(nullptr,
                           {against_previous(own, keys.order.precedes, true, nullptr),
                            against_previous(own, keys.order.precedes, false, nullptr)},
                           1, neither);
    }
    const graph::Length length = map_length(input->length, [](Value n) { return calc.binary(Op::add, n, 1); });
    return store(filter_rows(graph::indices(input->engine, length), [&](RowView position) {
        const Value is_end = calc.binary(Op::bit_or, calc.binary(Op::equal, position[0], 0),
                                         calc.binary(Op::equal, position[0], traced_length(input)));
        return decide(is_end) ? calc.literal(true)
                              : calc.unary(Op::logical_not, read_previous(repeats, position[0])[0]);
    }));
}

/// The key of each run, and `rest(start, end)`.
NodePtr for_each_run(const NodePtr& input, const NodePtr& offsets, std::size_t key_count, std::size_t width,
                     const std::function<Row(Value, Value)>& rest) {
    const NodePtr ends = make_drop(offsets, 1);
    return store(map_rows(nullptr, {truncated(offsets, ends->length), ends}, key_count + width, [&](RowView run) {
        const Row first = read_row(input, run[0]);
        const Row others = rest(run[0], run[1]);
        return joined({as_span(first).first(key_count), as_span(others)});
    }));
}

} // namespace

NodePtr is_sorted(NodePtr input, const Order& order) {
    const NodePtr any_fall =
        reduce(falls_of(positioned(std::move(input)), order), Reduction::any, std::array{Type::boolean});
    return map_rows(nullptr, {any_fall}, 1, [](RowView falls) { return Row{calc.unary(Op::logical_not, falls[0])}; });
}

NodePtr merge_inputs(Merging kind, NodePtr a, NodePtr b, const Order& order) {
    graph::EnginePtr engine = a->engine;
    graph::join_context(engine, *b);
    a = checked_for_order(std::move(a), order, 0);
    b = checked_for_order(std::move(b), order, 1);
    const SortedInputs inputs(order);
    switch (kind) {
    case Merging::merge: return inputs.merged(a, b);
    case Merging::set_union: return inputs.merged(a, inputs.shared_or_not(b, a, false));
    case Merging::set_symmetric_difference:
        return inputs.merged(inputs.shared_or_not(a, b, false), inputs.shared_or_not(b, a, false));
    default: return inputs.shared_or_not(a, b, kind == Merging::set_intersection);
    }
}

NodePtr reduce_runs(NodePtr input, const Keys& keys, const Operator& op) {
    input = positioned(std::move(input));
    const auto by_scan = [&] {
        const NodePtr offsets = run_offsets(input, keys);
        const NodePtr totals = api::scan_segments(fibers_from(input, keys.count), offsets, op);
        return for_each_run(input, offsets, keys.count, op.total_types.size(),
                            [&](Value /*start*/, Value end) { return read_previous(totals, end); });
    };
    if (keys.order.precedes || keys.are_equal || graph::team_of(*input) != nullptr) return by_scan();
    const auto in_one_pass = [&] {
        const Folding folding(op, as_span(input->types).subspan(keys.count));
        if (folding.needs_order() || folding.treats_first_apart()) return by_scan();
        return folding.totals(fold_neighbours(folding.keyed_terms(input, keys.count), keys.count, folding.combiner()),
                              keys.count);
    };
    return on_device_or_host(op.apply, input, in_one_pass, by_scan);
}

NodePtr scan_runs(NodePtr input, const Keys& keys, const Operator& op) {
    input = positioned(std::move(input));
    return api::scan_segments(fibers_from(input, keys.count), run_offsets(input, keys), op);
}

NodePtr run_lengths(NodePtr input, const Keys& keys) {
    input = positioned(std::move(input));
    return for_each_run(input, run_offsets(input, keys), keys.count, 1,
                        [](Value start, Value end) { return Row{calc.binary(Op::subtract, end, start)}; });
}

} // namespace clcoll::detail::api
