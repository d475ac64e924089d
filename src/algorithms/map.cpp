#include "algorithms/map.hpp"

#include "algorithms/status.hpp"

#include <algorithm>

namespace clcoll::detail::algorithms {
namespace {

/// An output that is also read is in the cache already.
bool bypasses_cache(const runtime::Engine& engine, const Job& job, std::span<const array::FiberPtr> outputs) {
    std::int64_t bytes = 0;
    for (const array::FiberPtr& output : outputs) {
        if (std::ranges::count(job.inputs, output.get(), &Input::fiber) > 0) return false;
        bytes += job.bound * ir::byte_size(output->type);
    }
    return bytes > engine.info().cache_bytes;
}

} // namespace

void map(runtime::Engine& engine, const Job& job, std::span<const array::FiberPtr> outputs, std::int64_t offset) {
    array::StatusList statuses;
    if (job.bound > 0) {
        Launcher launcher(engine, job);
        launcher.bind(outputs, offset);
        if (launcher.form().is_cpu()) {
            launcher.launch(launcher.groups(), {runtime::by_value(bypasses_cache(engine, job, outputs) ? 1 : 0)});
        } else {
            launcher.launch(launcher.groups());
        }
        statuses = launcher.statuses();
    } else {
        for (const Input& input : job.inputs) array::inherit(statuses, input.fiber->statuses);
    }
    for (const array::FiberPtr& output : outputs) {
        if (!job.kernel.shifts_output) output->statuses.clear();
        array::inherit(output->statuses, statuses);
        if (job.kernel.shifts_output) shorten(engine, output->statuses);
    }
}

} // namespace clcoll::detail::algorithms
