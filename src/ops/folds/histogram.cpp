#include "skeletons/histogram/histogram.hpp"
#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "exec/store.hpp"
#include "ops/folds/folds.hpp"
#include "ops/in_parts.hpp"
#include "ops/sorts/ordering.hpp"

#include <clcoll/errors.hpp>

#include <string>
#include <utility>

namespace clcoll::detail {

NodePtr histogram(NodePtr input, std::int64_t bins) {
    if (bins < 0 || !std::in_range<std::int32_t>(bins))
        throw UsageError("histogram: the number of bins must be from 0 to 2^31 - 1, but is " + std::to_string(bins));
    return graph::team_of(*input) != nullptr ? ops::in_parts::histogram(input, bins)
                                             : ops::count_bins(std::move(input), bins, 0);
}

NodePtr histogram_between(NodePtr input, NodePtr edges) {
    using namespace ops;
    edges = positioned(std::move(edges));
    const std::int64_t bins = read_size(edges) - 1;
    if (bins < 1) throw UsageError("histogram: n bins need n + 1 edges, but there are " + std::to_string(bins + 1));
    const NodePtr checked = store(map_rows(nullptr, {make_indexed(edges)}, 1, [&](RowView edge) {
        const Value rises = calc.binary(Op::greater_equal, edge[0], read_previous(edges, edge[1])[0]);
        return Row{require(*edges, rises, edge[0], ir::Failure::edges_decrease, {edge[1]})};
    }));
    const auto is_within = [&](RowView x) {
        return calc.binary(Op::bit_and, calc.binary(Op::greater_equal, x[0], read_row(checked, calc.literal(0))[0]),
                           calc.binary(Op::less_equal, x[0], read_row(checked, known(bins))[0]));
    };
    // The last edge is left out of the search, since it belongs to the last bin.
    return histogram(
        map_rows(nullptr, {filter_rows(std::move(input), is_within)}, 1,
                 [&](RowView x) {
                     return Row{calc.binary(
                         Op::subtract, search_between(checked, known(std::int64_t{1}), known(bins), x, {}, true), 1)};
                 }),
        bins);
}

NodePtr ops::count_bins(NodePtr input, std::int64_t bins, std::int64_t first) {
    input = within_limits(std::move(input));
    const graph::Stage stage = graph::plan_histogram(*input, bins, first);
    const BoundStage bound(*input, stage);
    return array_of(*input, {skeletons::histogram(*input->engine, bound.job(), bins)}, {bins, nullptr});
}

} // namespace clcoll::detail
