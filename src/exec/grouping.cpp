// Folding by key. Tables are tried first, and a sort takes over if they overflow. The host does not know which, so it
// enqueues both, and the device gives the one that is not needed a length of zero.

#include "algorithms/tables.hpp"
#include "algorithms/tuning.hpp"
#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "exec/ordering.hpp"
#include "exec/scanning.hpp"
#include "exec/sorts.hpp"
#include "exec/store.hpp"
#include "exec/watching_calls.hpp"
#include "plan/build.hpp"
#include "plan/lengths.hpp"
#include "team/operations.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace clcoll::detail {

using namespace exec;

namespace {

/// Below this, the launches of two ways cost more than sorting.
constexpr std::int64_t min_elements_for_tables = 4096;

/// Gives each group of equal keys one form: +0 for both zeros, and one NaN for all.
NodePtr with_canonical_keys(NodePtr input, std::size_t key_count) {
    if (std::ranges::none_of(as_span(input->types).first(key_count), ir::is_float)) return input;
    return map_rows(nullptr, {input}, input->types.size(), [&](RowView element) {
        Row row = joined({element});
        for (Value& key : as_span(row).first(key_count)) {
            if (!ir::is_float(key.type)) continue;
            key =
                calc.select(calc.unary(Op::isnan, key), calc.number(key.type, std::numeric_limits<float>::quiet_NaN()),
                            calc.binary(Op::add, key, 0));
        }
        return row;
    });
}

struct Tabled {
    /// The tables' entries, and the input itself. At most one has elements.
    NodePtr partials;
    NodePtr remaining;
};

Tabled fold_in_tables(const NodePtr& input, std::size_t key_count, const Operator& op) {
    const Accumulator accumulator(&op, as_span(input->types).subspan(key_count));
    const NodePtr keyed =
        within_limits(map_rows(nullptr, {input}, key_count + accumulator.width(), [&](RowView element) {
            const Row value = accumulator.of(element.subspan(key_count));
            return joined({element.first(key_count), as_span(value)});
        }));
    const plan::Monoid monoid = accumulator.monoid(*input);
    const plan::Stage stage = plan::plan_key_table(*keyed, key_count, monoid);
    const BoundStage bound(*keyed, stage);
    algorithms::KeyTables tables = algorithms::fold_in_key_tables(*input->engine, bound.job());

    const std::int64_t slots = tables.slots[0]->capacity;
    const NodePtr overflowed = plan::stored_scalar(input->engine, {tables.overflowed});
    const NodePtr lengths = store(map_rows(nullptr, {overflowed, plan::count_node(input->length)}, 2, [&](RowView in) {
        const Value none = calc.literal(std::int64_t{0});
        const Value has_overflowed = calc.convert(Type::boolean, in[0]);
        return Row{calc.select(has_overflowed, none, known(slots)), calc.select(has_overflowed, in[1], none)};
    }));
    plan::Stored entries{{}, tables.slots[0], nullptr};
    for (std::size_t k = 0; k < input->types.size(); ++k)
        entries.fibers.push_back(tables.slots[k < key_count ? 1 + k : tables.slots.size() - input->types.size() + k]);
    return {plan::stored(input->engine, std::move(entries), {slots, make_pick(lengths, 0, 1)}),
            truncated(input, {input->length.bound, make_pick(lengths, 1, 1)})};
}

/// With each run of equal keys a segment, and the key after the accumulator.
NodePtr run_accumulators(const NodePtr& sorted, std::size_t key_count, const Accumulator& accumulator) {
    const NodePtr sorted_keys = make_pick(sorted, 0, key_count);
    return map_rows(nullptr, {make_indexed(sorted)}, accumulator.width() + key_count, [&](RowView element) {
        const Value position = element.back();
        const Row previous = read_previous(sorted_keys, position);
        const Value is_new = calc.unary(Op::logical_not, are_tied(as_span(previous), element.first(key_count)));
        const Row own = accumulator.of(element.subspan(key_count, sorted->types.size() - key_count),
                                       calc.binary(Op::bit_or, is_new, calc.binary(Op::equal, position, 0)));
        return joined({as_span(own), element.first(key_count)});
    });
}

Accumulator counting_runs(const plan::Node& input, std::size_t key_count, const Operator& op) {
    return {&op, as_span(input.types).subspan(key_count), Accumulator::Tally::segments, plan::position_type(input)};
}

/// Writes one key and value for each run of equal keys, and their number. An empty input writes nothing.
void fold_runs(const NodePtr& sorted, std::size_t key_count, const Operator& op, NodePtr& keys, NodePtr& values,
               NodePtr& count) {
    const Accumulator accumulator = counting_runs(*sorted, key_count, op);
    scan_with_stores(run_accumulators(sorted, key_count, accumulator), accumulator, [&](const Scanned& at) {
        const auto close_run = [&](RowView run) {
            store_row(values, calc.binary(Op::subtract, Accumulator::tally(run), 1), accumulator.value(run));
        };
        if (decide(Accumulator::tally(at.own))) {
            store_row(keys, Accumulator::tally(at.before), at.rest);
            if (decide(Accumulator::tally(at.before))) close_run(at.before);
        }
        if (!decide(is_last(sorted, at.position))) return;
        close_run(at.after);
        store_row(count, calc.literal(0), at.after.first(1));
    });
}

} // namespace

NodePtr reduce_by_key(NodePtr input, std::size_t key_count, const Operator& op) {
    if (plan::team_of(*input) != nullptr) return team::reduce_by_key(input, key_count, op);
    input = with_canonical_keys(std::move(input), key_count);
    const runtime::Engine& engine = *input->engine;
    // A GPU's tables fold out of order.
    const bool tries_tables = input->length.bound >= min_elements_for_tables &&
                              (op.is_sum || algorithms::runs_as_cpu(engine)) &&
                              algorithms::fits_key_tables(engine, plan::element_bytes(*input));
    plan::NodeList ways{input};
    if (tries_tables) {
        Tabled tabled = fold_in_tables(input, key_count, op);
        ways = {std::move(tabled.partials), std::move(tabled.remaining)};
    }
    std::int64_t bound = 0;
    for (NodePtr& way : ways) {
        way = sort_by_leading_fibers(std::move(way), key_count);
        bound = std::max(bound, way->length.bound);
    }
    NodePtr keys = fresh_array(*input, as_span(input->types).first(key_count), bound);
    NodePtr values = fresh_array(*input, as_span(input->types).subspan(key_count), bound);
    NodePtr count = zeros(*input, Type::i64, 1);
    for (const NodePtr& way : ways) fold_runs(way, key_count, op, keys, values, count);
    const Accumulator accumulator = counting_runs(*input, key_count, op);
    watch_operator(accumulator, nullptr, [&] {
        return run_accumulators(tries_tables ? sort_by_leading_fibers(input, key_count) : ways[0], key_count,
                                accumulator);
    });
    std::array both{std::move(keys), std::move(values)};
    return with_count(store(make_map(both, nullptr)), count);
}

} // namespace clcoll::detail
