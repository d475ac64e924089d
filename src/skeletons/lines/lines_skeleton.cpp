#include "base/text.hpp"
#include "codegen/line_functions.hpp"
#include "codegen/spelling.hpp"
#include "kernels/kernels.hpp"
#include "skeletons/skeleton.hpp"

#include <utility>

namespace clcoll::detail::skeletons {
namespace {

constexpr std::int64_t widest_packet_bytes = 16;
constexpr std::int64_t sector_bytes = 32;
/// A member's share of a line, and the most elements of up to four bytes that its registers hold.
constexpr std::int64_t usual_share_bytes = 64;
constexpr std::int64_t most_share = 32;
constexpr std::int64_t least_line_group = 64;
/// Other vendors may refuse a large group.
constexpr std::int64_t largest_ptx_group = 1024;
constexpr std::int64_t largest_portable_group = 256;
/// On the stack, where they should also stay in the second cache.
constexpr std::int64_t most_kept_bytes = 256 << 10;

std::int64_t stored_bytes(const ir::Kernel& kernel) {
    const ir::output::Lines& lines = *kernel.find<ir::output::Lines>();
    return struct_bytes(
        kernel, {lines.results.begin(), lines.results.begin() + static_cast<std::ptrdiff_t>(lines.position_results)});
}

/// A row that one work-item takes would be written in narrow pieces, far from its neighbour's. So the results pass
/// through local memory.
bool stages_results(const ir::Kernel& kernel, const codegen::Config& config) {
    return config.team == 1 && config.table_size > 0 && kernel.find<ir::output::Lines>()->is_of_rows &&
           stored_bytes(kernel) > 0;
}

/// How many neighbouring columns a group takes, and the most work-items for each.
std::pair<std::int64_t, std::int64_t> share_out_columns(std::int64_t longest, std::int64_t share,
                                                        std::int64_t largest) {
    constexpr std::int64_t team_of_long_column = 16;
    // Fewer columns leave room for longer ones in registers, down to a sector of each row.
    if (longest > 0 && longest * 16 * 2 <= largest * share) return {16, largest / 16};
    if (longest > 0 && longest * 8 <= largest * share) return {8, largest / 8};
    return {warp_size, std::min(team_of_long_column, largest / warp_size)};
}

/// A team grows until each member's share of the line fits its registers. Beyond the largest team, the line is read
/// again for each phase.
codegen::Config lines_for_gpu(const Sizer& sizer) {
    const ir::output::Lines& lines = *sizer.kernel.find<ir::output::Lines>();
    const std::int64_t longest = lines.size.longest;
    const std::int64_t access = sizer.workload.widest_access;
    const std::int64_t room = local_limit(sizer.engine);
    const std::int64_t wanted = may_use_ptx(sizer.engine) ? largest_ptx_group : largest_portable_group;
    const std::int64_t largest =
        floor_power(std::min(allowed_group_size(sizer.engine, wanted), room / value_bytes(sizer.kernel)));
    const std::int64_t bytes = std::max(sizer.workload.read, access);
    const std::int64_t most =
        std::clamp<std::int64_t>(most_share * 4 / bytes, 1, std::min(most_share, 2 * sizer.most_items(most_share)));
    const std::int64_t usual = std::clamp<std::int64_t>(usual_share_bytes / bytes, 1, most);
    const std::int64_t width =
        std::min({std::int64_t{lines.size.alignment}, widest_packet_bytes / access, floor_power(usual)});
    const auto share_of = [&](std::int64_t team) { return ceil_div(longest, team * width) * width; };
    const auto [columns, most_team] =
        lines.is_of_rows ? std::pair(std::int64_t{1}, largest) : share_out_columns(longest, most, largest);

    const bool has_room_to_stage =
        least_line_group * (value_bytes(sizer.kernel) + most * (stored_bytes(sizer.kernel) + 8)) <= room;
    const bool is_alone =
        lines.is_of_rows && longest > 0 && longest <= most && width * access < widest_packet_bytes && has_room_to_stage;
    std::int64_t team = 1;
    // The members' packets should at least fill a sector.
    const auto is_too_small = [&] {
        return longest == 0 || share_of(team) > usual || (lines.is_of_rows && team * width * access < sector_bytes);
    };
    while (!is_alone && team < most_team && is_too_small()) team *= 2;
    const bool holds = longest > 0 && share_of(team) <= most;
    codegen::Config config{codegen::Strategy::gpu,
                           narrow(std::min(largest, std::max(least_line_group, team * columns))), narrow(width),
                           narrow((holds ? share_of(team) : usual) / width)};
    config.team = narrow(team);
    config.table_size = holds ? narrow(config.items()) : 0;
    if (stages_results(sizer.kernel, config) && !has_room_to_stage) config.table_size = 0;
    return config;
}

codegen::Config lines_for_cpu(const Sizer& sizer) {
    const std::int64_t longest = sizer.kernel.find<ir::output::Lines>()->size.longest;
    constexpr std::int64_t fewest_lanes = 4;
    const bool has_lanes = sizer.kernel.laws().commutes && (longest == 0 || longest >= fewest_lanes);
    codegen::Config config = sizer.chunked(has_lanes ? Lanes::vector : Lanes::one);
    // Lengths up to the widest vector are known exactly.
    if (longest > 0) config.width = narrow(std::min<std::int64_t>(config.width, floor_power(longest)));
    const std::int64_t kept_bytes = struct_bytes(sizer.kernel, codegen::kept_between_phases(sizer.kernel));
    if (kept_bytes > 0 && longest * kept_bytes <= most_kept_bytes)
        config.table_size = narrow(ceil_div(longest, std::int64_t{config.width}));
    return config;
}

std::string lines_text(const ir::Kernel& kernel, const codegen::Config& config) {
    using codegen::definition;
    using namespace kernels;
    if (config.is_cpu()) return concatenated({kernels::lines, kernels::fold, fold_across, store_lanes, lines_cpu});
    const bool is_of_rows = kernel.find<ir::output::Lines>()->is_of_rows;
    // The members of a column's team are not neighbours.
    const std::int32_t lanes = is_of_rows ? config.shuffling_lanes : 0;
    return concatenated({definition("TEAM", config.team), definition("OF_ROWS", is_of_rows),
                         definition("STAGES", stages_results(kernel, config)), warp_text(lanes, config.has_ptx),
                         kernels::lines, kernels::fold, lines_gpu});
}

} // namespace

extern const Skeleton lines_skeleton{"row kernel", has_output<ir::output::Lines>, lines_for_gpu, lines_for_cpu,
                                     lines_text};

} // namespace clcoll::detail::skeletons
