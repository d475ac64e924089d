#include "skeletons/axis_fold/axis_fold.hpp"

#include "skeletons/grid/grid.hpp"

#include <algorithm>

namespace clcoll::detail::skeletons {
namespace {

using runtime::by_value;

/// Several times what a compute unit holds, so that the last groups leave little of it idle.
constexpr std::int64_t work_items_per_unit = 8192;
/// Less than this for each work-item is not worth a second pass.
constexpr std::int64_t least_gpu_share = 64;
constexpr std::int64_t least_cpu_segment = 1 << 16;
constexpr std::int64_t column_pieces_per_core = 8;
constexpr std::int64_t usual_group = 256;
/// The columns of a work-item, and of a CPU's block, for elements of four bytes.
constexpr std::int64_t usual_width = 4;
constexpr std::int64_t usual_block = 8192;
/// Segments start on whole packets, and whole runs of them.
constexpr std::int64_t segment_step = 64;

std::int64_t wanted_work_items(const runtime::Engine& engine) {
    return engine.info().compute_units * work_items_per_unit;
}

std::int64_t segment_length(std::int64_t n, std::int64_t segments) {
    return ceil_div(ceil_div(n, segments), segment_step) * segment_step;
}

/// A team is at least `least` strong, and grows while there are too few teams and each member has `share` to fold.
std::int64_t team_shift(const runtime::Engine& engine, std::int64_t teams, std::int64_t length, std::int64_t share,
                        std::int64_t least, std::int64_t most) {
    const std::int64_t useful = std::max<std::int64_t>(length / share, 1);
    const std::int64_t shift = shift_for(std::min(useful, std::max(least, wanted_work_items(engine) / teams)), most);
    return std::int64_t{1} << shift > useful ? shift - 1 : shift;
}

} // namespace

std::int64_t count_segments(const runtime::Engine& engine, std::int64_t outer, std::int64_t n, std::int64_t inner) {
    std::int64_t most = 1;
    std::int64_t wanted = 1;
    if (runs_as_cpu(engine)) {
        most = std::min(n * std::min(inner, usual_block) / least_cpu_segment, n / segment_step);
        // Each segment of columns has a row of totals to start, store and read again.
        const std::int64_t pieces = inner > 1 ? engine.info().compute_units * column_pieces_per_core : cpu_grid(engine);
        wanted = pieces / (outer * ceil_div(inner, usual_block));
    } else {
        const std::int64_t across = ceil_div(inner, usual_width);
        const std::int64_t team = usual_group >> shift_for(across, warp_size);
        most = n / (team * least_gpu_share);
        wanted = wanted_work_items(engine) / (outer * across * team);
    }
    const std::int64_t segments = std::min(most, wanted);
    // Empty segments at the end would leave a core idle.
    return segments > 1 ? ceil_div(n, segment_length(n, segments)) : 1;
}

array::FiberList fold_axis(runtime::Engine& engine, const Job& job, std::int64_t segments) {
    const bool is_row = job.kernel->find<ir::output::AxisReduction>()->is_of_rows;
    const auto [outer, n, inner] = job.kernel->line_space(job.grid);
    const std::int64_t length = segments == 1 ? n : segment_length(n, segments);

    StageLauncher launcher(engine, job);
    const codegen::Config& config = launcher.config();
    array::FiberList results = launcher.make_outputs(outer * segments * inner);
    launcher.bind(as_span(results));
    const std::int64_t lines = outer * segments;
    if (config.is_cpu() && is_row) {
        launcher.launch(launcher.groups(), {by_value(outer), by_value(n), by_value(segments), by_value(length)});
    } else if (config.is_cpu()) {
        launcher.launch(launcher.groups(),
                        {by_value(outer), by_value(n), by_value(inner), by_value(segments), by_value(length)});
    } else if (is_row) {
        const std::int64_t shift = team_shift(engine, lines, length, config.items(), warp_size, config.group_size);
        launcher.launch(ceil_div(lines, config.group_size >> shift),
                        {by_value(outer), by_value(n), by_value(segments), by_value(length), by_value(shift)});
    } else {
        const std::int64_t across = ceil_div(inner, config.width);
        const std::int64_t shift_x = shift_for(across, std::min<std::int64_t>(warp_size, config.group_size));
        const std::int64_t shift_y = team_shift(engine, lines * across, length, config.packets, warp_size >> shift_x,
                                                config.group_size >> shift_x);
        launcher.launch(ceil_div(across, std::int64_t{1} << shift_x) *
                            ceil_div(lines, config.group_size >> (shift_x + shift_y)),
                        {by_value(outer), by_value(n), by_value(inner), by_value(segments), by_value(length),
                         by_value(shift_x), by_value(shift_y)});
    }
    launcher.pass_statuses_to(as_span(results));
    return results;
}

} // namespace clcoll::detail::skeletons
