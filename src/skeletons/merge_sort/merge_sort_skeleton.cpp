#include "base/text.hpp"
#include "codegen/spelling.hpp"
#include "kernels/kernels.hpp"
#include "skeletons/skeleton.hpp"
#include "skeletons/tuning.hpp"

namespace clcoll::detail::skeletons {
namespace {

constexpr GpuTuning merge_tuning{256, 23, 128, 1};
constexpr std::int64_t short_group = 1024;
/// A work-item of such a group has few registers.
constexpr std::int64_t most_short_bytes = 8;
constexpr std::int64_t most_short_operations = 128;
/// A work-item sorts its own elements with half their number squared in comparisons, all unrolled.
constexpr std::int64_t max_network_operations = 16384;
/// A CPU sorts this many in its cache before any merging through memory.
constexpr std::int64_t merge_block = 4096;
constexpr std::int64_t merge_passes = 16;

/// An odd number of elements for each work-item spreads their runs over the banks of local memory.
codegen::Config merge_sort_for_gpu(const Sizer& sizer) {
    const std::int64_t bytes = value_bytes(sizer.kernel);
    std::int64_t items = std::clamp<std::int64_t>(merge_tuning.bytes / bytes, 1, sizer.most_items(merge_tuning.items));
    std::int64_t group = allowed_group_size(sizer.engine, merge_tuning.group_size);
    // One group has the device to itself, and only its latency counts. Other vendors may refuse so large a group.
    if (sizer.kernel.find<ir::output::Sorted>()->is_short && may_use_ptx(sizer.engine) && bytes <= most_short_bytes &&
        !sizer.workload.has_loops && sizer.workload.operations <= most_short_operations) {
        group = allowed_group_size(sizer.engine, short_group);
        items = std::min(items, ceil_div(ir::output::Sorted::longest_short, group) | 1);
    }
    while (items * items / 2 * sizer.workload.operations > max_network_operations) --items;
    // The tile shares its room with a split for each work-item, which also notes where its piece starts.
    const auto is_too_large = [&] {
        return group * (std::max<std::int64_t>(items * bytes, 8) + 2) + 16 > local_limit(sizer.engine);
    };
    while (items > 1 && (items % 2 == 0 || is_too_large())) --items;
    while (group > 1 && is_too_large()) group /= 2;
    return {codegen::Strategy::gpu, narrow(group), 1, narrow(items)};
}

codegen::Config merge_sort_for_cpu(const Sizer& sizer) { return sizer.chunked(Lanes::one, merge_block); }

std::string merge_sort_text(const ir::Kernel& kernel, const codegen::Config& config) {
    return concatenated({codegen::definition("IS_SHORT", kernel.find<ir::output::Sorted>()->is_short),
                         kernels::merge_path, config.is_cpu() ? kernels::merge_runs : kernels::merge_items,
                         config.is_cpu() ? kernels::merge_sort_cpu : kernels::merge_sort_gpu});
}

bool sorts_lines(const ir::Kernel& kernel) {
    return kernel.has<ir::output::Sorted>() && kernel.find<ir::output::Sorted>()->longest_line > 0;
}

/// The team is zero if no group can hold a line.
codegen::Config line_sort_for_gpu(const Sizer& sizer) {
    constexpr std::int64_t usual_group = 128;
    const std::int64_t longest = sizer.kernel.find<ir::output::Sorted>()->longest_line;
    const std::int64_t bytes = value_bytes(sizer.kernel);
    std::int64_t most = std::clamp<std::int64_t>(merge_tuning.bytes / bytes, 1, merge_tuning.items);
    while (most * most / 2 * sizer.workload.operations > max_network_operations) --most;
    const std::int64_t largest = floor_power(allowed_group_size(sizer.engine, merge_tuning.group_size));
    std::int64_t team = 1;
    while (team < largest && ceil_div(longest, team) > most) team *= 2;
    const std::int64_t items = ceil_div(longest, team) | 1;
    std::int64_t group = std::clamp(usual_group, team, largest);
    const auto is_too_large = [&] { return group * (items * bytes + 6) + 16 > local_limit(sizer.engine); };
    while (group > team && is_too_large()) group /= 2;
    codegen::Config config{codegen::Strategy::gpu, narrow(group), 1, narrow(items)};
    config.team = is_too_large() || items > most + 1 ? 0 : narrow(team);
    return config;
}

std::string line_sort_text(const ir::Kernel& /*kernel*/, const codegen::Config& config) {
    using namespace kernels;
    return config.is_cpu()
               ? concatenated({merge_path, merge_runs, line_sort_cpu})
               : concatenated({codegen::definition("TEAM", config.team), merge_path, merge_items, line_sort_gpu});
}

} // namespace

extern const Skeleton merge_sort_skeleton{
    "merge sort",    has_output<ir::output::Sorted>, merge_sort_for_gpu, merge_sort_for_cpu,
    merge_sort_text, Groups::one_for_each_tile,      merge_passes};
extern const Skeleton line_sort_skeleton{"sort of lines",    sorts_lines,    line_sort_for_gpu,
                                         merge_sort_for_cpu, line_sort_text, Groups::one_for_each_tile,
                                         merge_passes};

} // namespace clcoll::detail::skeletons
