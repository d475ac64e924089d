#include "exec/execute.hpp"

#include "exec/fusing/held_work.hpp"
#include "skeletons/axis_fold/axis_fold.hpp"
#include "skeletons/lines/lines.hpp"
#include "skeletons/map/map.hpp"
#include "skeletons/reduce/reduce.hpp"
#include "skeletons/scan/scan.hpp"

#include <utility>

namespace clcoll::detail::exec {

Launched launch(runtime::Engine& engine, const skeletons::Job& job, const Reuse& reuse) {
    if (job.kernel->is_reduction()) return {skeletons::reduce(engine, job), {}};
    if (job.kernel->has<ir::output::AxisReduction>()) return {skeletons::fold_axis(engine, job, 1), {}};
    if (job.kernel->has<ir::output::Lines>()) return {skeletons::run_lines(engine, job), {}};
    Launched launched;
    for (std::size_t k = 0; k < job.kernel->output_count(); ++k) {
        array::FiberPtr old = reuse ? reuse(k) : nullptr;
        launched.outputs.push_back(old ? std::move(old)
                                       : array::make_fiber(engine, job.kernel->output_type(k), job.bound));
    }
    launched.tally = job.kernel->has<ir::output::Scan>() ? skeletons::scan(engine, job, as_span(launched.outputs))
                                                         : skeletons::map(engine, job, as_span(launched.outputs));
    return launched;
}

array::FiberList execute(const BoundStage& stage, const Reuse& reuse) {
    array::FiberList held = hold_back(stage);
    return held.empty() ? launch(*stage.engine(), stage.job(), reuse).outputs : std::move(held);
}

} // namespace clcoll::detail::exec
