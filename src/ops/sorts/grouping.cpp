// Folding by key. Keys that are in order already are folded run by run. Otherwise small tables near the work-items are
// tried. If those overflow, one large table takes over where the operator allows that, and else a sort.

#include "ops/sorts/grouping.hpp"

#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "exec/fusing/held_work.hpp"
#include "exec/store.hpp"
#include "graph/build.hpp"
#include "ops/choices.hpp"
#include "ops/folds/in_order.hpp"
#include "ops/folds/watching_calls.hpp"
#include "ops/in_parts.hpp"
#include "ops/scans/scanning.hpp"
#include "ops/sorts/ordering.hpp"
#include "ops/sorts/sorts.hpp"
#include "ops/tables/key_bits.hpp"
#include "ops/tables/table_folds.hpp"
#include "skeletons/key_table/key_table.hpp"
#include "skeletons/tuning.hpp"
#include "split/chunks/chunks.hpp"
#include "split/parts.hpp"

#include <clcoll/detail/core/tables.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace clcoll::detail {

using namespace ops;

namespace {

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
Ways fold_in_small_tables(const NodePtr& input, std::size_t key_count, const Combiner& op, Waiting waiting) {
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
    return choose(overflowed, graph::stored(input->engine, std::move(entries), {slots, nullptr}), input, waiting);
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

bool suits_small_tables(const graph::Node& input, std::size_t key_count, const Combiner& op) {
    // A GPU's tables fold out of order.
    return (op.commutes(as_span(input.types).subspan(key_count)) || skeletons::runs_as_cpu(*input.engine)) &&
           skeletons::fits_key_tables(*input.engine, graph::element_bytes(input));
}

/// At most one of the collections has elements.
NodePtr fold_sorted(const graph::NodeList& ways, std::size_t key_count, const Combiner& op) {
    const graph::Node& like = *ways[0];
    std::int64_t bound = 0;
    for (const NodePtr& way : ways) bound = std::max(bound, way->length.bound);
    NodePtr keys = fresh_array(like, as_span(like.types).first(key_count), bound);
    NodePtr values = fresh_array(like, as_span(like.types).subspan(key_count), bound);
    NodePtr count = count_from_last(like);
    for (const NodePtr& way : ways) fold_runs(way, key_count, op, keys, values, count);
    std::array both{std::move(keys), std::move(values)};
    return with_count(store(make_map(both, nullptr)), count);
}

NodePtr fold_on_one_device(NodePtr given, std::size_t key_count, const Combiner& op) {
    const NodePtr input = with_canonical_keys(std::move(given), key_count);
    if (is_sorted_in_one_launch(*input)) return fold_sorted({sort_by_leading_fibers(input, key_count)}, key_count, op);
    // A large table rounds its sums otherwise than a sort, so the choice between them must not depend on timing.
    const bool has_table = suits_table(*input, key_count, &op);
    const Waiting waiting = has_table ? Waiting::until_known : Waiting::briefly;
    const auto [ordered, unordered] = has_keys_at_hand(*input)
                                          ? choose(is_out_of_order(input, key_count), input, input, waiting)
                                          : Ways{nullptr, input};
    graph::NodeList ways;
    if (ordered) ways.push_back(with_room_for(ordered, 1));
    if (!unordered) return fold_sorted(ways, key_count, op);
    const auto [partials, remaining] = suits_small_tables(*input, key_count, op)
                                           ? fold_in_small_tables(unordered, key_count, op, waiting)
                                           : Ways{nullptr, unordered};
    if (remaining && has_table) {
        const FoldedInTable folded = fold_in_table(remaining, key_count, &op);
        if (folded.rows) return folded.has_each_key_once ? folded.rows : fold_sorted({folded.rows}, key_count, op);
    }
    for (const NodePtr& way : {partials, remaining}) {
        if (way) ways.push_back(sort_by_leading_fibers(way, key_count));
    }
    return fold_sorted(ways, key_count, op);
}

NodePtr without_repeats(NodePtr sorted) {
    static LambdaSite site;
    const std::size_t width = sorted->types.size();
    const auto compare = [width](const Value* both, Value* out) {
        *out = are_tied({both, width}, {both + width, width});
    };
    return unique(std::move(sorted), {site, Body(compare)});
}

NodePtr distinct_on_one_device(NodePtr input) {
    const std::size_t width = input->types.size();
    FoldedInTable found = suits_table(*input, width, nullptr) ? fold_in_table(input, width, nullptr) : FoldedInTable();
    if (!found.rows) return without_repeats(sorted_by_key(std::move(input), width));
    return found.has_each_key_once ? found.rows : without_repeats(std::move(found.rows));
}

/// `fold` reads its input more than once. So borrowed memory is stored first, a chunk at a time if it is large, and the
/// chunks' results are folded again whenever they have doubled.
NodePtr fold_in_chunks(NodePtr input, const Arrange& fold) {
    if (input->estimate.streamed_bytes == 0) return fold(std::move(input));
    constexpr std::int64_t copies_while_folding = 4;
    const split::Chunks chunks = split::Chunks::to_store(*input, copies_while_folding * graph::element_bytes(*input));
    if (chunks.count() == 1) return fold(store(std::move(input)));
    NodePtr folded;
    std::int64_t length_when_folded = 0;
    chunks.for_each([&](const split::Chunk& chunk) {
        const auto counted = [](const NodePtr& rows) { return truncated(rows, {size_of(rows), nullptr}); };
        const NodePtr piece = counted(fold(store(chunk.node)));
        folded = store(folded ? make_concat(folded, piece) : piece);
        if (chunk.number + 1 < chunks.count() && folded->length.bound <= 2 * length_when_folded) return;
        folded = store(counted(fold(folded)));
        length_when_folded = folded->length.bound;
    });
    return folded;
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
    if (graph::team_of(*input) != nullptr) return in_parts::reduce_by_key(input, key_count, op);
    const LaunchAtOnce methods_are_chosen_now;
    return fold_in_chunks(std::move(input),
                          [&](NodePtr part) { return fold_on_one_device(std::move(part), key_count, op); });
}

NodePtr distinct(NodePtr input) {
    if (graph::team_of(*input) != nullptr) return in_parts::distinct(input);
    const LaunchAtOnce methods_are_chosen_now;
    return fold_in_chunks(std::move(input), distinct_on_one_device);
}

NodePtr ops::fold_neighbours(NodePtr input, std::size_t key_count, const Combiner& op) {
    return fold_sorted({with_room_for(positioned(std::move(input)), 1)}, key_count, op);
}

} // namespace clcoll::detail
