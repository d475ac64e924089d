#include "skeletons/merge_sort/merge_sort.hpp"

#include "skeletons/workload.hpp"

#include <algorithm>
#include <array>

namespace clcoll::detail::skeletons {

array::FiberList merge_sort(runtime::Engine& engine, const Job& job) {
    using runtime::by_value;
    using runtime::writes;
    StageLauncher launcher(engine, job);
    array::FiberList outputs = launcher.make_outputs(job.bound);
    launcher.bind(as_span(outputs));
    const codegen::Config& config = launcher.config();
    const std::int64_t first_run = config.is_cpu() ? config.table_size : config.tile();
    const std::int64_t groups = launcher.groups();
    const std::array scratch{engine.allocate(job.bound, value_bytes(*job.kernel)),
                             engine.allocate(job.bound, value_bytes(*job.kernel))};
    const runtime::Buffer splits = engine.allocate(groups + 1, 8);
    std::size_t side = 0;
    for (std::int64_t span = 0, sorted = first_run;; span = sorted, sorted *= 2, side = 1 - side) {
        const runtime::Argument from = writes(scratch[side]);
        const runtime::Argument to = writes(scratch[1 - side]);
        const runtime::Argument is_last = by_value(sorted >= job.bound ? 1 : 0);
        if (config.is_cpu()) {
            launcher.launch(groups, {from, to, by_value(span), is_last});
        } else {
            if (span > 0)
                launcher.launch(ceil_div(groups, std::max(config.group_size - 1, 1)),
                                {from, to, writes(splits), by_value(span), by_value(1), is_last});
            launcher.launch(groups, {from, to, writes(splits), by_value(span), by_value(0), is_last});
        }
        if (sorted >= job.bound) break;
    }
    launcher.pass_statuses_to(as_span(outputs));
    return outputs;
}

bool can_sort_lines(const runtime::Engine& engine, const ir::Kernel& kernel) {
    return choose_specialization(engine, kernel).config.team > 0;
}

array::FiberList sort_lines(runtime::Engine& engine, const Job& job, std::int64_t n) {
    using runtime::by_value;
    StageLauncher launcher(engine, job);
    array::FiberList outputs = launcher.make_outputs(job.bound);
    launcher.bind(as_span(outputs));
    const codegen::Config& config = launcher.config();
    const std::int64_t lines = job.bound / n;
    if (config.is_cpu()) {
        const std::int64_t chunks = std::min(launcher.groups(), lines);
        const runtime::Buffer scratch = engine.allocate(2 * chunks * n, value_bytes(*job.kernel));
        launcher.launch(chunks, {by_value(lines), by_value(n), runtime::writes(scratch)});
    } else {
        launcher.launch(ceil_div(lines, config.group_size / config.team), {by_value(lines), by_value(n)});
    }
    launcher.pass_statuses_to(as_span(outputs));
    return outputs;
}

} // namespace clcoll::detail::skeletons
