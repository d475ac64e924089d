#include "skeletons/each/each.hpp"

#include <algorithm>

namespace clcoll::detail::skeletons {
namespace {

using runtime::by_value;

/// Each chunk merges its private accumulators with atomics, so fewer and longer chunks are used with them.
constexpr std::int64_t chunks_joined_for_accumulators = 8;

void launch_on_cpu(StageLauncher& launcher, std::span<const array::FiberPtr> outputs, std::int64_t columns,
                   std::int64_t rows) {
    const std::int64_t fewer_chunks = ceil_div(launcher.groups(), chunks_joined_for_accumulators);
    // Clearing and merging a copy must cost less than the atomics that it spares.
    const std::int64_t room = launcher.signature().has_loops ? launcher.config().table_size
                                                             : std::min<std::int64_t>(launcher.config().table_size,
                                                                                      launcher.bound() / fewer_chunks);
    std::int64_t private_outputs = 0;
    std::int64_t private_size = 0;
    std::int64_t bit = 1;
    for (const codegen::Accumulator& accumulator : launcher.signature().accumulators) {
        const std::int64_t size = outputs[accumulator.output]->capacity;
        if (size <= room) {
            private_outputs |= bit;
            private_size = std::max(private_size, size);
        }
        bit *= 2;
    }
    launcher.launch(private_outputs != 0 ? fewer_chunks : launcher.groups(),
                    {by_value(columns), by_value(rows), by_value(private_outputs), by_value(private_size)});
}

/// In several launches, each over before a display's watchdog would stop it.
void launch_in_order(StageLauncher& launcher, std::int64_t columns, std::int64_t rows) {
    const std::int64_t step = launcher.signature().has_loops ? 1 << 12 : 1 << 19;
    for (std::int64_t first = 0; first < launcher.bound(); first += step)
        launcher.launch(1, {by_value(columns), by_value(rows), by_value(first),
                            by_value(std::min(first + step, launcher.bound()))});
}

} // namespace

void run_each(runtime::Engine& engine, const Job& job, std::span<const std::int64_t> extents,
              std::span<const array::FiberPtr> outputs) {
    StageLauncher launcher(engine, job, outputs);
    launcher.bind(outputs);
    const std::int64_t columns = extents.back();
    const std::int64_t rows = extents.size() > 1 ? extents[extents.size() - 2] : 1;
    if (job.kernel->find<ir::output::Updates>()->runs_in_order) {
        launch_in_order(launcher, columns, rows);
    } else if (launcher.config().is_cpu()) {
        launch_on_cpu(launcher, outputs, columns, rows);
    } else {
        launcher.launch(launcher.groups(), {by_value(columns), by_value(rows)});
    }
    launcher.pass_statuses_to(outputs);
}

} // namespace clcoll::detail::skeletons
