#include "skeletons/map/map.hpp"

#include "skeletons/grid/grid.hpp"
#include "skeletons/status.hpp"

namespace clcoll::detail::skeletons {

array::FiberList map(runtime::Engine& engine, const Job& job, std::span<const array::FiberPtr> outputs,
                     std::int64_t offset) {
    // Before the write, since it may fail.
    for (const array::FiberPtr& output : outputs) {
        if (job.kernel->shifts_output()) shorten(engine, output->statuses());
    }
    array::StatusList statuses;
    array::FiberList tally;
    if (job.bound > 0) {
        StageLauncher launcher(engine, job);
        launcher.bind(outputs, offset);
        if (job.kernel->traversal.is_grid) {
            launch_grid(launcher, job, outputs);
        } else if (launcher.config().is_cpu()) {
            launcher.launch(launcher.groups(), {runtime::by_value(launcher.bypasses_cache(outputs) ? 1 : 0)});
        } else {
            launcher.launch(launcher.groups());
        }
        statuses = launcher.statuses();
        tally = launcher.tally();
    } else {
        for (const Input& input : job.inputs) array::inherit(statuses, input.fiber->statuses());
    }
    for (const array::FiberPtr& output : outputs) {
        if (!job.kernel->shifts_output()) output->statuses().clear();
        array::inherit(output->statuses(), statuses);
    }
    return tally;
}

} // namespace clcoll::detail::skeletons
