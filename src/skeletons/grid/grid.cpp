#include "skeletons/grid/grid.hpp"

#include "ir/halo.hpp"

#include <algorithm>
#include <bit>

namespace clcoll::detail::skeletons {
namespace {

/// Wider blocks read longer runs, and taller ones share more of a stencil's rows in the first cache.
constexpr std::int64_t widest_block = 32;
/// A stencil with more is not bound by memory, and stores past the cache only hold it up.
constexpr std::int64_t most_light_nodes = 128;

} // namespace

std::int64_t shift_for(std::int64_t count, std::int64_t limit) {
    return static_cast<std::int64_t>(
        std::bit_width(static_cast<std::uint64_t>(std::clamp<std::int64_t>(count, 1, limit) - 1)));
}

void launch_grid(StageLauncher& launcher, const Job& job, std::span<const array::FiberPtr> outputs) {
    using runtime::by_value;
    const codegen::Config& config = launcher.config();
    const auto [outermost, sheets, rows, columns] = job.grid.extents;
    const std::int64_t planes = outermost * sheets;
    if (config.is_cpu()) {
        const bool is_light = std::ssize(job.kernel->nodes) <= most_light_nodes;
        return launcher.launch(launcher.groups(), {by_value(planes), by_value(sheets), by_value(rows),
                                                   by_value(columns), by_value(job.grid.radius),
                                                   by_value(is_light && launcher.bypasses_cache(outputs) ? 1 : 0)});
    }
    if (!job.kernel->traversal.cached.empty()) {
        const std::int64_t span = std::min<std::int64_t>(config.group_size, ir::Halo::block_columns);
        const std::int64_t layers = job.kernel->traversal.rank == 3 ? config.packets : 1;
        return launcher.launch(ceil_div(columns, span) * ceil_div(rows, config.tile() / span / layers) *
                                   ceil_div(planes, layers),
                               {by_value(planes), by_value(rows), by_value(columns), by_value(job.grid.cached_radius)});
    }
    if (config.table_size > 0) {
        const std::int64_t transposed = job.grid.extents[job.kernel->traversal.read_axis];
        return launcher.launch(job.bound / columns / transposed * ceil_div(transposed, config.table_size) *
                                   ceil_div(columns, config.table_size),
                               {by_value(planes), by_value(sheets), by_value(rows), by_value(columns)});
    }
    // What an outer axis has no use for goes to the inner ones, and the other way round.
    const std::int64_t group = config.group_size;
    const std::int64_t across = ceil_div(columns, config.width);
    const std::int64_t down = ceil_div(rows, config.packets);
    const std::int64_t unused_above = group >> shift_for(down * planes, group);
    const std::int64_t shift_x = job.kernel->traversal.rank == 1
                                     ? shift_for(group, group)
                                     : shift_for(across, std::min(group, std::max(widest_block, unused_above)));
    const std::int64_t shift_y = shift_for(job.kernel->traversal.rank > 2 ? down : group, group >> shift_x);
    const std::int64_t groups = ceil_div(across, std::int64_t{1} << shift_x) *
                                ceil_div(down, std::int64_t{1} << shift_y) *
                                ceil_div(planes, group >> (shift_x + shift_y));
    launcher.launch(groups,
                    {by_value(planes), by_value(sheets), by_value(rows), by_value(columns), by_value(job.grid.radius),
                     by_value(shift_x), by_value(shift_y), by_value(groups), launcher.engine().next_turn()});
}

} // namespace clcoll::detail::skeletons
