#include "ops/folds/watching_calls.hpp"

#include "exec/arrays.hpp"
#include "inspect/watching/recorder.hpp"
#include "inspect/watching/watching.hpp"
#include "ops/folds/in_order.hpp"
#include "ops/scans/scanning.hpp"
#include "split/parts.hpp"

#include <algorithm>

namespace clcoll::detail::ops {
namespace {

/// The fibers of `calls` are whether there is one, and then its two operands.
void watch_calls(const Callback& callback, const ir::Function& function, const std::function<NodePtr()>& calls) {
    inspect::watch_map(*function.watches, [&] {
        return map_rows(&callback.site, {calls()}, 1, [&](RowView call) {
            if (decide(call[0])) invoke(callback, {call.subspan(1)}, function.results.size());
            return Row{call[0]};
        });
    });
}

Row call_with(Value is_called, RowView total, RowView x) { return joined({{&is_called, 1}, total, x}); }

NodePtr calls_in_order(const Folding& folding, const Runs& runs) {
    const NodePtr totals = totals_in_order(folding, runs);
    const NodePtr indexed = truncated(make_indexed(runs.elements), totals->length);
    return map_rows(nullptr, {indexed}, 1 + folding.width() + folding.element_types().size(), [&](RowView in) {
        const bool starts = decide(runs.is_start(in.back()));
        const Row before = starts && runs.init ? runs.init(in.back()) : read_previous(totals, in.back());
        const Value is_covered = runs.covers ? runs.covers(in.back()) : calc.literal(true);
        return call_with(!starts || runs.init ? is_covered : calc.literal(false), as_span(before),
                         in.first(in.size() - 1));
    });
}

/// A filtered input keeps its positions, and an element that is absent holds nothing.
NodePtr calls_in_parallel(const Folding& folding, Runs runs) {
    if (!runs.init && folding.treats_first_apart()) runs.elements = positioned(std::move(runs.elements));
    // Without an init to follow, a part's first element may not be a total at all.
    const NodePtr terms =
        folding.element_types().size() == folding.width() ? folding.terms(runs) : folding.keyed_terms(runs.elements, 0);
    const Combiner flagged{folding.combiner().apply};
    const Accumulator accumulator(&flagged, as_span(terms->types), graph::Counter::segments, Type::boolean);
    const std::size_t count = folding.element_types().size();
    const NodePtr elements = runs.starts ? make_indexed(runs.elements) : runs.elements;
    const NodePtr accumulators = map_rows(nullptr, {terms, elements}, accumulator.width() + count, [&](RowView in) {
        const Row own =
            accumulator.of(in.first(terms->types.size()), runs.starts ? runs.starts(in.back()) : calc.literal(false));
        return joined({as_span(own), in.subspan(terms->types.size(), count)});
    });
    const auto call_at = [&](const Scanned& at) {
        const bool follows = decide(accumulator.continues(at.before, at.own));
        Row before = joined({accumulator.value(at.before)});
        if (runs.init) {
            const Row init = runs.init(at.position);
            before = folding.as_term(as_span(init));
            if (follows) before = accumulator.after(as_span(before), at.before);
        }
        Value is_called = follows || runs.init ? accumulator.holds(at.own) : calc.literal(false);
        if (runs.covers) is_called = calc.binary(Op::bit_and, is_called, runs.covers(at.position));
        // An absent element must not be computed, since its filter may guard an index.
        Row x = joined({at.rest});
        if (!decide(is_called))
            std::ranges::transform(x, x.begin(), [](Value fiber) { return calc.number(fiber.type, 0); });
        return call_with(is_called, as_span(before).first(folding.width()), as_span(x));
    };
    return scan_to_array(accumulators, accumulator, 1 + folding.width() + count, call_at, accumulator.site());
}

} // namespace

void watch_operator(const Folding& folding, const std::function<Runs()>& runs) {
    if (!folding.function().watches || !inspect::is_open()) return;
    watch_calls(folding.op().apply, folding.function(), [&] {
        return folding.needs_order() ? calls_in_order(folding, runs()) : calls_in_parallel(folding, runs());
    });
}

void watch_operator(const Folding& folding, const NodePtr& input, const NodePtr& init,
                    const std::function<Runs(NodePtr, const NodePtr&)>& runs) {
    const runtime::Team* members = graph::team_of(*input);
    if (members == nullptr) return watch_operator(folding, [&] { return runs(input, init); });
    // Ranks must cut the input together, whether or not each has a report.
    if (!folding.function().watches || (!inspect::is_open() && !members->transport)) return;
    split::Split split(input);
    split.prepare(folding.op().apply, folding.op().total_types, folding.element_types(), folding.width());
    const graph::Locals inits = split.distributor.whole(init);
    split.each([&](std::size_t k) {
        watch_operator(folding, [&] { return runs(split.parts[k], k == 0 ? inits[k] : nullptr); });
        return nullptr;
    });
}

void watch_comparator(const Order& order, std::span<const Type> types, const std::function<NodePtr()>& sorted) {
    if (!order.precedes || !inspect::is_open()) return;
    const FunctionPtr function = trace_on_two(*order.precedes, types, types, 1);
    if (!function->watches) return;
    watch_calls(*order.precedes, *function, [&] {
        const NodePtr elements = sorted();
        return map_rows(nullptr, {make_indexed(elements)}, 1 + 2 * types.size(), [&](RowView in) {
            const Row previous = read_previous(elements, in.back());
            return call_with(calc.convert(Type::boolean, in.back()), as_span(previous), in.first(types.size()));
        });
    });
}

} // namespace clcoll::detail::ops
