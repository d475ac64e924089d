#include "skeletons/lines/lines.hpp"

namespace clcoll::detail::skeletons {

bool suit_line_kernel(const runtime::Engine& engine, const ir::LineSpace& space) {
    constexpr std::int64_t longest_short = 4096;
    constexpr std::int64_t columns_in_group = 32;
    constexpr std::int64_t groups_per_unit = 2;
    // A CPU's vector would hold several columns, each a cache line further down at every step.
    if (space.n < 2 || (space.inner > 1 && runs_as_cpu(engine))) return false;
    const std::int64_t groups = space.inner > 1 ? space.lines() / columns_in_group : space.lines();
    return space.n <= longest_short || groups >= groups_per_unit * engine.info().compute_units;
}

array::FiberList run_lines(runtime::Engine& engine, const Job& job) {
    using runtime::by_value;
    const ir::LineSpace space = job.kernel->line_space(job.grid);
    StageLauncher launcher(engine, job);
    array::FiberList results;
    for (std::size_t k = 0; k < job.kernel->output_count(); ++k) {
        results.push_back(
            array::make_fiber(engine, job.kernel->output_type(k), job.kernel->output_length(k, job.bound, job.grid)));
    }
    launcher.bind(as_span(results));
    const codegen::Config& config = launcher.config();
    if (config.is_cpu()) {
        const std::size_t spread = job.kernel->find<ir::output::Lines>()->position_results;
        const bool bypasses_cache =
            space.n % config.width == 0 && launcher.bypasses_cache(as_span(results).first(spread));
        launcher.launch(launcher.groups(),
                        {by_value(space.outer), by_value(space.n), by_value(bypasses_cache ? 1 : 0)});
    } else {
        launcher.launch(ceil_div(space.lines(), config.group_size / config.team),
                        {by_value(space.lines()), by_value(space.n), by_value(space.inner)});
    }
    launcher.pass_statuses_to(as_span(results));
    return results;
}

} // namespace clcoll::detail::skeletons
