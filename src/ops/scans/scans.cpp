#include "ops/scans/scans.hpp"

#include "exec/arrays.hpp"
#include "graph/build.hpp"
#include "ops/folds/in_order.hpp"
#include "ops/folds/watching_calls.hpp"
#include "ops/in_parts.hpp"
#include "ops/scans/running_scan.hpp"
#include "ops/scans/scanning.hpp"
#include "split/chunks/collect.hpp"
#include "split/parts.hpp"

#include <utility>

namespace clcoll::detail {

using namespace ops;

NodePtr scan(NodePtr input, const Operator& op, const NodePtr& init) {
    return scan_elements(Folding(op, as_span(input->types)), input, init, init != nullptr);
}

NodePtr ops::scan_elements(const Folding& folding, const NodePtr& input, const NodePtr& init, bool is_exclusive) {
    if (folding.needs_order() && graph::team_of(*input) != nullptr)
        return split::collected("a scan", {input, init},
                                [&](auto in) { return scan_elements(folding, in[0], in[1], is_exclusive); });
    const Runs runs = one_run(input, init);
    NodePtr totals = folding.needs_order()
                         ? totals_in_order(folding, runs)
                         : folding.totals(scan_terms(folding.terms(runs),
                                                     {folding.combiner(), folding.as_term(init), is_exclusive}));
    watch_operator(folding, input, init);
    if (!folding.needs_order() || !is_exclusive) return totals;
    return store(map_positions(nullptr, *totals, totals->length, folding.width(), [&](Value position) {
        return decide(position) ? read_previous(totals, position) : read_scalar_row(init);
    }));
}

NodePtr ops::scan_terms(NodePtr input, const Scan& scan) {
    if (graph::team_of(*input) != nullptr) return ops::in_parts::scan(input, scan);
    if (input->estimate.streamed_bytes > 0) {
        const std::int64_t bytes = graph::element_bytes(*input);
        const split::Chunks chunks = split::Chunks::to_device(*input, bytes, RunningScan::copies * bytes);
        if (chunks.count() > 1) {
            RunningScan running(*input, scan);
            return stored_like(*input, split::collect(*input, chunks, std::ref(running)));
        }
    }
    return scan_at_once(std::move(input), scan);
}

NodePtr ops::running_folds(const NodePtr& accumulators, const Accumulator& accumulator) {
    return scan_to_array(accumulators, accumulator, accumulator.value_types().size(),
                         [&](const Scanned& at) { return joined({accumulator.value(at.after)}); });
}

NodePtr ops::scan_at_once(NodePtr input, const Scan& scan, array::FiberList outputs) {
    const NodePtr& init = scan.init;
    input = with_room_for(std::move(input), 1);
    const std::size_t width = input->types.size();
    const Accumulator accumulator(&scan.op, as_span(input->types),
                                  input->is_filtered() ? graph::Counter::elements : graph::Counter::none,
                                  graph::position_type(*input));
    const NodePtr accumulators =
        map_rows(nullptr, {input}, accumulator.width(), [&](RowView x) { return accumulator.of(x); });
    const auto result_at = [&](const Scanned& at) {
        if (!init) return joined({accumulator.value(at.after)});
        const Row first = read_scalar_row(init);
        return accumulator.after(as_span(first), scan.is_exclusive ? at.before : at.after);
    };
    LambdaSite* const site = init ? accumulator.site() : nullptr;
    if (!input->is_filtered())
        return scan_to_array(accumulators, accumulator, width, result_at, site, std::move(outputs));

    NodePtr results = fresh_array(*input, as_span(input->types), input->length.bound);
    NodePtr count = count_from_last(*input);
    const auto place = [&](const Scanned& at) {
        if (decide(is_last(input, at.position))) store_row(count, calc.literal(0), at.after.first(1));
        if (!decide(Accumulator::counter(at.own))) return;
        const Row result = result_at(at);
        store_row(results, Accumulator::counter(at.before), as_span(result));
    };
    scan_with_stores(accumulators, accumulator, place, site, true);
    return with_count(results, count);
}

} // namespace clcoll::detail
