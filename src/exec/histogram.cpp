#include "algorithms/tables.hpp"
#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "exec/reductions.hpp"
#include "exec/store.hpp"
#include "team/operations.hpp"

#include <clcoll/errors.hpp>

#include <string>
#include <utility>

namespace clcoll::detail {

NodePtr histogram(NodePtr input, std::int64_t bins) {
    if (bins < 0 || !std::in_range<std::int32_t>(bins))
        throw UsageError("histogram: the number of bins must be from 0 to 2^31 - 1, but is " + std::to_string(bins));
    return plan::team_of(*input) != nullptr ? team::histogram(input, bins)
                                            : exec::count_bins(std::move(input), bins, 0);
}

NodePtr exec::count_bins(NodePtr input, std::int64_t bins, std::int64_t first) {
    input = within_limits(std::move(input));
    const plan::Stage stage = plan::plan_histogram(*input, bins, first);
    const BoundStage bound(*input, stage);
    return array_of(*input, {algorithms::histogram(*input->engine, bound.job(), bins)}, {bins, nullptr});
}

} // namespace clcoll::detail
