#include "skeletons/each/each.hpp"

#include "skeletons/sizer.hpp"

#include <algorithm>

namespace clcoll::detail::skeletons {
namespace {

using runtime::by_value;

/// Each chunk merges its private accumulators with atomics, so fewer and longer chunks are used with them.
constexpr std::int64_t chunks_joined_for_accumulators = 8;

// What one unit of a GPU holds at once.
constexpr std::int64_t groups_in_unit = 8;
constexpr std::int64_t local_bytes_in_unit = 192 << 10;

constexpr std::int64_t most_waves = 8;
/// More groups, or more copies, must leave this many positions for each cell that is cleared and merged.
constexpr std::int64_t positions_per_cell = 4;

/// The accumulators that a kernel keeps copies of.
struct Copied {
    /// One bit for each.
    std::int64_t mask = 0;
    /// Of the longest.
    std::int64_t size = 0;
    /// Of one element of each.
    std::int64_t element_bytes = 0;

    std::int64_t bytes() const { return size * element_bytes; }
};

Copied accumulators_up_to(std::int64_t size, const StageLauncher& launcher, std::span<const array::FiberPtr> outputs) {
    Copied copied;
    for (std::int64_t bit = 1; const codegen::Accumulator& accumulator : launcher.signature().accumulators) {
        const array::Fiber& fiber = *outputs[accumulator.output];
        if (fiber.capacity > 0 && fiber.capacity <= size) {
            copied.mask |= bit;
            copied.size = std::max(copied.size, fiber.capacity);
            copied.element_bytes += ir::byte_size(fiber.type);
        }
        bit *= 2;
    }
    return copied;
}

void launch_on_cpu(StageLauncher& launcher, std::span<const array::FiberPtr> outputs, std::int64_t columns,
                   std::int64_t rows) {
    const std::int64_t fewer_chunks = ceil_div(launcher.groups(), chunks_joined_for_accumulators);
    // Clearing and merging a copy must cost less than the atomics that it spares.
    const std::int64_t room = launcher.signature().has_loops ? launcher.config().table_size
                                                             : std::min<std::int64_t>(launcher.config().table_size,
                                                                                      launcher.bound() / fewer_chunks);
    const Copied copied = accumulators_up_to(room, launcher, outputs);
    launcher.launch(copied.mask != 0 ? fewer_chunks : launcher.groups(),
                    {by_value(columns), by_value(rows), by_value(copied.mask), by_value(copied.size)});
}

/// The accumulators that fit in local memory, and have no more cells than a group has positions to repay them with.
Copied local_accumulators(const StageLauncher& launcher, std::span<const array::FiberPtr> outputs) {
    const std::int64_t groups = std::min(launcher.groups(), launcher.engine().info().compute_units * groups_in_unit);
    Copied copied = accumulators_up_to(launcher.bound() / groups, launcher, outputs);
    while (copied.bytes() > std::int64_t{launcher.config().table_size} * 4)
        copied = accumulators_up_to(copied.size - 1, launcher, outputs);
    return copied;
}

/// As many as run at once, since each ends by merging its copies. Loops end unevenly, so more groups fill the gaps.
std::int64_t groups_with_copies(const StageLauncher& launcher, const Copied& copied) {
    const std::int64_t at_once =
        launcher.engine().info().compute_units * std::min(local_bytes_in_unit / copied.bytes(), groups_in_unit);
    const std::int64_t most = launcher.signature().has_loops ? at_once * most_waves : at_once;
    return std::min(launcher.groups(), std::clamp(launcher.bound() / positions_per_cell / copied.size, at_once, most));
}

void launch_with_local_copies(StageLauncher& launcher, std::span<const array::FiberPtr> outputs, std::int64_t columns,
                              std::int64_t rows) {
    const Copied copied = local_accumulators(launcher, outputs);
    std::int64_t groups = launcher.groups();
    std::int64_t copies = 0;
    if (copied.mask != 0) {
        groups = groups_with_copies(launcher, copied);
        // Further copies may fill half of the table.
        const std::int64_t fitting = std::int64_t{launcher.config().table_size} * 2 / copied.bytes();
        const std::int64_t repaid = launcher.bound() / groups / positions_per_cell / copied.size;
        copies = floor_power(std::min({fitting, repaid, warp_size}));
    }
    // Each accumulator starts at a multiple of 8 bytes.
    const std::int64_t bytes = copies * copied.bytes() + 4 * std::ssize(launcher.signature().accumulators);
    launcher.launch(groups, {by_value(columns), by_value(rows), by_value(groups), by_value(copied.mask),
                             by_value(copied.size), by_value(copies), runtime::local_memory(bytes)});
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
    } else if (launcher.config().table_size > 0) {
        launch_with_local_copies(launcher, outputs, columns, rows);
    } else {
        launcher.launch(launcher.groups(), {by_value(columns), by_value(rows)});
    }
    launcher.pass_statuses_to(outputs);
}

} // namespace clcoll::detail::skeletons
