#include "exec/arrays.hpp"
#include "exec/rows.hpp"
#include "exec/statements.hpp"
#include "graph/build.hpp"
#include "ops/folds/in_order.hpp"
#include "ops/folds/watching_calls.hpp"
#include "ops/sorts/grouping.hpp"
#include "ops/sorts/sorts.hpp"
#include "split/parts.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace clcoll::detail {

using namespace ops;

namespace {

/// (index, value) for each update, with the index checked against `input`.
NodePtr checked_updates(const NodePtr& input, NodePtr indices, NodePtr values) {
    std::array both{std::move(indices), std::move(values)};
    const NodePtr updates = make_indexed(make_map(both, nullptr));
    graph::EnginePtr engine = input->engine;
    graph::join_context(engine, *updates);
    const std::size_t width = updates->types.size() - 2;
    return map_rows(nullptr, {updates}, 1 + width, [&](RowView update) {
        const Value size = traced_length(input);
        const Value is_inside = calc.binary(Op::less, calc.convert(Type::u64, update[0]), size);
        const Value index =
            require(*input, is_inside, update[0], ir::Failure::bad_scatter_index, {update.back(), update[0], size});
        return joined({std::array{calc.convert(graph::position_type(*input), index)}, update.subspan(1, width)});
    });
}

/// Each element learns the last update that names it, and then takes that one's value.
NodePtr replace(const NodePtr& input, const NodePtr& updates) {
    NodePtr last_updates = zeros(*input, graph::position_type(*updates), input->length.bound);
    each_position(nullptr, updates, [&](Value number) {
        store_row(last_updates, read_row(updates, number)[0], std::array{calc.binary(Op::add, number, 1)},
                  Op::atomic_max);
    });
    const std::size_t width = input->types.size();
    const NodePtr values = make_pick(updates, 1, width);
    return store(map_rows(nullptr, {input, truncated(last_updates, input->length)}, width, [&](RowView element) {
        return decide(element.back()) ? read_row(values, calc.binary(Op::subtract, element.back(), 1))
                                      : joined({element.first(width)});
    }));
}

/// The values for each index, after the element that is there.
Runs runs_of_updates(const NodePtr& input, const NodePtr& sorted) {
    Runs runs = runs_of_keys(sorted, 1);
    runs.init = [input, indices = make_pick(sorted, 0, 1)](Value position) {
        return read_row(input, read_row(indices, position)[0]);
    };
    return runs;
}

NodePtr fold_in_order(const Folding& folding, const NodePtr& input, const NodePtr& updates) {
    const NodePtr sorted = sort_by_leading_fibers(updates, 1);
    const NodePtr totals = totals_in_order(folding, runs_of_updates(input, sorted));
    std::array both{truncated(make_pick(sorted, 0, 1), totals->length), totals};
    return replace(input, make_map(both, nullptr));
}

NodePtr fold_in_parallel(const Folding& folding, const NodePtr& input, NodePtr updates) {
    const Combiner op = folding.combiner();
    updates = folding.keyed_terms(std::move(updates), 1);
    // Atomics on floats would add in no fixed order, and so are left to `parallel_for`.
    const auto is_exact_atomic = [](Op join, Type type) {
        return join == Op::add && ir::is_integer(type) && ir::byte_size(type) >= 4;
    };
    const bool adds_atomically = std::ranges::equal(op.joins, input->types, is_exact_atomic);
    if (!adds_atomically) updates = fold_by_key(std::move(updates), 1, op);
    NodePtr result = store(input);
    each_position(&op.apply.site, updates, [&](Value number) {
        const Row update = read_row(updates, number);
        const RowView term = as_span(update).subspan(1);
        if (adds_atomically) return store_row(result, update[0], term, Op::atomic_add);
        const Row old = read_target(result, update[0]);
        const Row first = folding.as_term(as_span(old));
        const Row combined = invoke(op.apply, {as_span(first), term}, term.size());
        store_row(result, update[0], as_span(combined).first(folding.width()));
    });
    return result;
}

} // namespace

NodePtr scatter(NodePtr input, NodePtr indices, NodePtr values, const Operator* op) {
    if (graph::team_of(*input) != nullptr)
        return split::collected("scatter", {input, indices, values},
                                [&](auto in) { return scatter(in[0], in[1], in[2], op); });
    input = positioned(std::move(input));
    const NodePtr updates = checked_updates(input, std::move(indices), std::move(values));
    if (op == nullptr) return replace(input, updates);
    const Folding folding(*op, as_span(updates->types).subspan(1));
    NodePtr result =
        folding.needs_order() ? fold_in_order(folding, input, updates) : fold_in_parallel(folding, input, updates);
    watch_operator(folding, [&] { return runs_of_updates(input, sort_by_leading_fibers(updates, 1)); });
    return result;
}

} // namespace clcoll::detail
