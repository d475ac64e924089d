#include "algorithms/reduce.hpp"

namespace clcoll::detail::algorithms {

array::FiberList reduce(runtime::Engine& engine, const Job& job) {
    using runtime::by_value;
    Launcher launcher(engine, job);
    array::FiberList results = launcher.make_outputs(1);
    launcher.bind(as_span(results));
    const std::int64_t groups = launcher.groups();
    if (groups == 1) {
        // A single group touches no partial, so any buffer will do.
        launcher.launch(1, {runtime::writes(results[0]->buffer), by_value(0)});
    } else {
        const runtime::Buffer partials = engine.allocate(groups, 8 * std::ssize(job.kernel.values));
        launcher.launch(groups, {runtime::writes(partials), by_value(0)});
        launcher.launch(1, {runtime::reads(partials), by_value(groups)});
    }
    for (const array::FiberPtr& result : results) result->statuses = launcher.statuses();
    return results;
}

} // namespace clcoll::detail::algorithms
