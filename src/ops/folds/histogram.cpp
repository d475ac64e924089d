#include "skeletons/histogram/histogram.hpp"
#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "exec/store.hpp"
#include "ops/folds/folds.hpp"
#include "ops/in_parts.hpp"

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

NodePtr ops::count_bins(NodePtr input, std::int64_t bins, std::int64_t first) {
    input = within_limits(std::move(input));
    const graph::Stage stage = graph::plan_histogram(*input, bins, first);
    const BoundStage bound(*input, stage);
    return array_of(*input, {skeletons::histogram(*input->engine, bound.job(), bins)}, {bins, nullptr});
}

} // namespace clcoll::detail
