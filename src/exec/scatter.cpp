#include "exec/arrays.hpp"
#include "exec/rows.hpp"
#include "exec/statements.hpp"
#include "plan/build.hpp"
#include "team/parts.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace clcoll::detail {

using namespace exec;

namespace {

/// (index, value) for each update, with the index checked against `input`.
NodePtr checked_updates(const NodePtr& input, NodePtr indices, NodePtr values) {
    std::array both{std::move(indices), std::move(values)};
    const NodePtr updates = make_indexed(make_map(both, nullptr));
    plan::EnginePtr engine = input->engine;
    plan::join_context(engine, *updates);
    return map_rows(nullptr, {updates}, 1 + input->types.size(), [&](RowView update) {
        const Value size = traced_length(input);
        const Value is_inside = calc.binary(Op::less, calc.convert(Type::u64, update[0]), size);
        const Value index =
            require(*input, is_inside, update[0], ir::Failure::bad_scatter_index, {update.back(), update[0], size});
        return joined(
            {std::array{calc.convert(plan::position_type(*input), index)}, update.subspan(1, input->types.size())});
    });
}

/// Each element learns the last update that names it, and then takes that one's value.
NodePtr replace(const NodePtr& input, const NodePtr& updates) {
    NodePtr last_updates = zeros(*input, plan::position_type(*updates), input->length.bound);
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

} // namespace

NodePtr scatter(NodePtr input, NodePtr indices, NodePtr values, const Operator* op) {
    if (plan::team_of(*input) != nullptr)
        return team::collected("scatter", {input, indices, values},
                               [&](auto in) { return scatter(in[0], in[1], in[2], op); });
    input = positioned(std::move(input));
    NodePtr updates = checked_updates(input, std::move(indices), std::move(values));
    if (op == nullptr) return replace(input, updates);

    // Atomics on floats would add in no fixed order, and so are left to `parallel_for`.
    const auto has_exact_atomics = [](Type type) { return ir::is_integer(type) && ir::byte_size(type) >= 4; };
    const bool adds_atomically = op->is_sum && std::ranges::all_of(input->types, has_exact_atomics);
    if (!adds_atomically) updates = reduce_by_key(std::move(updates), 1, *op);
    const std::size_t width = input->types.size();
    NodePtr result = store(input);
    each_position(&op->apply.site, updates, [&](Value number) {
        const Row update = read_row(updates, number);
        const RowView value = as_span(update).last(width);
        if (adds_atomically) return store_row(result, update[0], value, Op::atomic_add);
        const Row old = read_target(result, update[0]);
        const Row combined = invoke(op->apply, {as_span(old), value}, width);
        store_row(result, update[0], as_span(combined));
    });
    return result;
}

} // namespace clcoll::detail
