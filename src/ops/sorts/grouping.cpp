// Folding by key. Keys that are in order already are folded run by run. Otherwise tables are tried, and a sort takes
// over if they overflow.

#include "ops/sorts/grouping.hpp"

#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "exec/store.hpp"
#include "graph/build.hpp"
#include "ops/choices.hpp"
#include "ops/folds/in_order.hpp"
#include "ops/folds/watching_calls.hpp"
#include "ops/in_parts.hpp"
#include "ops/scans/scanning.hpp"
#include "ops/sorts/ordering.hpp"
#include "ops/sorts/sorts.hpp"
#include "skeletons/key_table/key_table.hpp"
#include "skeletons/tuning.hpp"
#include "split/parts.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace clcoll::detail {

using namespace ops;

namespace {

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

/// It stops at the first key that comes before its neighbour, so only keys in order are all read.
NodePtr is_out_of_order(const NodePtr& input, std::size_t key_count) {
    const NodePtr keys = make_pick(input, 0, key_count);
    const NodePtr falls = map_rows(nullptr, {make_indexed(keys)}, 1, [&](RowView in) {
        const Row previous = read_previous(keys, in.back());
        return Row{precedes({}, in.first(key_count), as_span(previous))};
    });
    return store(reduce(falls, Reduction::any, std::array{Type::boolean}));
}

/// Runs compute each key twice, and so does the look at their order.
bool has_keys_at_hand(const graph::Node& input) {
    constexpr std::int64_t most_cost = 64;
    const graph::Estimate& estimate = input.estimate;
    return !input.is_filtered() && estimate.cost <= most_cost && !estimate.can_fail && !estimate.borrows;
}

/// Gives the tables' entries, or the input itself.
Ways fold_in_tables(const NodePtr& input, std::size_t key_count, const Combiner& op) {
    const Accumulator accumulator(&op, as_span(input->types).subspan(key_count));
    const NodePtr keyed =
        within_limits(map_rows(nullptr, {input}, key_count + accumulator.width(), [&](RowView element) {
            const Row value = accumulator.of(element.subspan(key_count));
            return joined({element.first(key_count), as_span(value)});
        }));
    const graph::Accumulation accumulation = accumulator.traced(*input, false);
    const graph::Stage stage = graph::plan_key_table(*keyed, key_count, accumulation);
    const BoundStage bound(*keyed, stage);
    skeletons::KeyTables tables = skeletons::fold_in_key_tables(*input->engine, bound.job());

    const std::int64_t slots = tables.slots[0]->capacity;
    const NodePtr overflowed = graph::stored_scalar(input->engine, {tables.overflowed});
    graph::Stored entries{{}, tables.slots[0], nullptr};
    for (std::size_t k = 0; k < input->types.size(); ++k)
        entries.fibers.push_back(tables.slots[k < key_count ? 1 + k : tables.slots.size() - input->types.size() + k]);
    return choose(overflowed, graph::stored(input->engine, std::move(entries), {slots, nullptr}), input);
}

/// Whether the key at a position of sorted keys differs from the one before it.
Value starts_run(const NodePtr& keys, RowView key, Value position) {
    const Row previous = read_previous(keys, position);
    const Value is_new = calc.unary(Op::logical_not, are_tied(as_span(previous), key));
    return calc.binary(Op::bit_or, is_new, calc.binary(Op::equal, position, 0));
}

/// With each run of equal keys a segment, and the key after the accumulator.
NodePtr run_accumulators(const NodePtr& sorted, std::size_t key_count, const Accumulator& accumulator) {
    const NodePtr keys = make_pick(sorted, 0, key_count);
    return map_rows(nullptr, {make_indexed(sorted)}, accumulator.width() + key_count, [&](RowView element) {
        const Row own = accumulator.of(element.subspan(key_count, sorted->types.size() - key_count),
                                       starts_run(keys, element.first(key_count), element.back()));
        return joined({as_span(own), element.first(key_count)});
    });
}

/// Writes one key and value for each run of equal keys, and their number. An empty input writes nothing.
void fold_runs(const NodePtr& sorted, std::size_t key_count, const Combiner& op, NodePtr& keys, NodePtr& values,
               NodePtr& count) {
    const Accumulator accumulator(&op, as_span(sorted->types).subspan(key_count), graph::Counter::segments,
                                  graph::position_type(*sorted));
    scan_with_stores(run_accumulators(sorted, key_count, accumulator), accumulator, [&](const Scanned& at) {
        const auto close_run = [&](RowView run) {
            store_row(values, calc.binary(Op::subtract, Accumulator::counter(run), 1), accumulator.value(run));
        };
        if (decide(Accumulator::counter(at.own))) {
            store_row(keys, Accumulator::counter(at.before), at.rest);
            if (decide(Accumulator::counter(at.before))) close_run(at.before);
        }
        if (!decide(is_last(sorted, at.position))) return;
        close_run(at.after);
        store_row(count, calc.literal(0), at.after.first(1));
    });
}

NodePtr sorted_by_key(NodePtr input, std::size_t key_count) {
    return sort_by_leading_fibers(with_canonical_keys(std::move(input), key_count), key_count);
}

NodePtr group_in_order(const Folding& folding, const NodePtr& input, std::size_t key_count) {
    const NodePtr sorted = sorted_by_key(input, key_count);
    const Runs runs = runs_of_keys(sorted, key_count);
    const NodePtr totals = totals_in_order(folding, runs);
    std::array both{truncated(make_pick(sorted, 0, key_count), totals->length), totals};
    const NodePtr indexed = make_indexed(make_map(both, nullptr));
    FunctionPtr ends_run = trace_rows(nullptr, as_span(indexed->types), 1, [&](RowView in) {
        return Row{decide(is_last(totals, in.back())) ? calc.literal(true)
                                                      : runs.starts(calc.binary(Op::add, in.back(), 1))};
    });
    return store(make_pick(make_filter(indexed, std::move(ends_run)), 0, key_count + folding.width()));
}

/// Which value is a key's first is not known in advance. So each partial fold is kept twice: as if it began the key's
/// values, and as if it continued them.
NodePtr group_with_first_apart(const Folding& folding, const NodePtr& input, std::size_t key_count) {
    const Combiner combiner = folding.combiner();
    const std::size_t width = folding.term_width();
    const NodePtr twice = map_rows(&folding.op().apply.site, {input}, key_count + 2 * width, [&](RowView in) {
        const Row total = folding.converted(in.subspan(key_count));
        const Row first = folding.as_term(as_span(total));
        const Row term = folding.term(in.subspan(key_count));
        return joined({in.first(key_count), as_span(first), as_span(term)});
    });
    const auto combine = [&](const Value* both, Value* result) {
        for (const std::size_t half : {std::size_t{0}, width})
            std::ranges::copy(invoke(combiner.apply, {{both + half, width}, {both + 3 * width, width}}, width),
                              result + half);
    };
    return fold_by_key(twice, key_count, {{combiner.apply.site, Body(combine)}});
}

bool suits_tables(const graph::Node& input, std::size_t key_count, const Combiner& op) {
    // A GPU's tables fold out of order.
    return (op.commutes(as_span(input.types).subspan(key_count)) || skeletons::runs_as_cpu(*input.engine)) &&
           skeletons::fits_key_tables(*input.engine, graph::element_bytes(input));
}

/// The input's pairs, or folds of some that have equal keys. At most one of the collections has elements.
graph::NodeList in_order_of_keys(const NodePtr& input, std::size_t key_count, const Combiner& op) {
    if (is_sorted_in_one_launch(*input)) return {sort_by_leading_fibers(input, key_count)};
    const auto [ordered, unordered] =
        has_keys_at_hand(*input) ? choose(is_out_of_order(input, key_count), input, input) : Ways{nullptr, input};
    graph::NodeList ways;
    if (ordered) ways.push_back(with_room_for(ordered, 1));
    if (!unordered) return ways;
    const auto [partials, remaining] =
        suits_tables(*input, key_count, op) ? fold_in_tables(unordered, key_count, op) : Ways{nullptr, unordered};
    for (const NodePtr& way : {partials, remaining}) {
        if (way) ways.push_back(sort_by_leading_fibers(way, key_count));
    }
    return ways;
}

} // namespace

Runs ops::runs_of_keys(const NodePtr& sorted, std::size_t key_count) {
    const auto starts = [keys = make_pick(sorted, 0, key_count)](Value position) {
        const Row key = read_row(keys, position);
        return starts_run(keys, as_span(key), position);
    };
    return {make_pick(sorted, key_count, sorted->types.size() - key_count), starts};
}

NodePtr reduce_by_key(NodePtr input, std::size_t key_count, const Operator& op) {
    const Folding folding(op, as_span(input->types).subspan(key_count));
    if (folding.needs_order() && graph::team_of(*input) != nullptr)
        return split::collected("reduce_by_key", {input}, [&](auto in) { return reduce_by_key(in[0], key_count, op); });
    NodePtr groups = folding.needs_order() ? group_in_order(folding, input, key_count)
                     : folding.treats_first_apart()
                         ? group_with_first_apart(folding, input, key_count)
                         : fold_by_key(folding.keyed_terms(input, key_count), key_count, folding.combiner());
    watch_operator(folding, input, nullptr, [key_count](NodePtr part, const NodePtr& /*init*/) {
        return runs_of_keys(sorted_by_key(std::move(part), key_count), key_count);
    });
    return folding.totals(std::move(groups), key_count);
}

NodePtr ops::fold_by_key(NodePtr input, std::size_t key_count, const Combiner& op) {
    if (graph::team_of(*input) != nullptr) return ops::in_parts::reduce_by_key(input, key_count, op);
    input = with_canonical_keys(std::move(input), key_count);
    const graph::NodeList ways = in_order_of_keys(input, key_count, op);
    std::int64_t bound = 0;
    for (const NodePtr& way : ways) bound = std::max(bound, way->length.bound);
    NodePtr keys = fresh_array(*input, as_span(input->types).first(key_count), bound);
    NodePtr values = fresh_array(*input, as_span(input->types).subspan(key_count), bound);
    NodePtr count = count_from_last(*ways[0]);
    for (const NodePtr& way : ways) fold_runs(way, key_count, op, keys, values, count);
    std::array both{std::move(keys), std::move(values)};
    return with_count(store(make_map(both, nullptr)), count);
}

} // namespace clcoll::detail
