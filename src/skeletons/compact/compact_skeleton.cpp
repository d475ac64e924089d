#include "base/text.hpp"
#include "codegen/spelling.hpp"
#include "kernels/kernels.hpp"
#include "skeletons/signals.hpp"
#include "skeletons/skeleton.hpp"

namespace clcoll::detail::skeletons {
namespace {

constexpr GpuTuning compact_look_back_tuning{128, 64, 256, 4};
/// Reads at other positions wait for memory one by one, so more work-items take fewer elements each.
constexpr GpuTuning gathering_look_back_tuning{256, 16, 256, 4};
constexpr GpuTuning compact_tuning{256, 16, 64, 4};
/// Up to this, memory limits a compaction on a CPU, and one pass through it is worth threads waiting for each other.
constexpr std::int64_t most_light_operations = 64;

codegen::Config compact_for_gpu(const Sizer& sizer) {
    const std::int64_t bytes = sizer.workload.computed;
    const auto staged = [&](std::int64_t items) {
        return std::min(items, 4 * compact_look_back_tuning.max_width) * bytes;
    };
    return sizer
        .looking_back(
            sizer.tiled(sizer.workload.has_gathers ? gathering_look_back_tuning : compact_look_back_tuning, staged))
        .value_or(sizer.tiled(compact_tuning, [&](std::int64_t items) { return items * bytes + 10; }));
}

codegen::Config compact_for_cpu(const Sizer& sizer) {
    const Workload& workload = sizer.workload;
    const codegen::Config config = sizer.chunked(Lanes::vector);
    const bool is_light = workload.read > 0 && !workload.has_loops && workload.operations <= most_light_operations;
    return is_light || stops_early(sizer.kernel) ? sizer.in_one_pass(config) : config;
}

std::string strategy_text(const ir::Kernel& kernel, const codegen::Config& config) {
    using namespace kernels;
    // A packet keeps at most 128 elements of NVIDIA's warp, so there a byte can count them.
    const auto tile_with = [&](std::string_view count) {
        return concatenated({codegen::definition("Count", count), warp_text(config.shuffling_lanes, config.has_ptx),
                             group_sums, compact_tile});
    };
    switch (config.strategy) {
    case codegen::Strategy::cpu_in_one_pass:
        return concatenated({codegen::definition("BITS_SPACE", "private"),
                             codegen::definition("STOPS_EARLY", stops_early(kernel)), compact_chunk, blocks_cpu,
                             compact_blocks_cpu});
    case codegen::Strategy::cpu:
        return concatenated({codegen::definition("BITS_SPACE", "global"), compact_chunk, compact_cpu});
    case codegen::Strategy::look_back:
        return concatenated({tile_with("uint"), ptx_memory, signals_text(kernel), look_back, compact_look_back});
    default: return concatenated({tile_with("ulong"), compact_gpu});
    }
}

std::string compact_text(const ir::Kernel& kernel, const codegen::Config& config) {
    const ir::output::Survivors& survivors = *kernel.find<ir::output::Survivors>();
    const std::size_t width = survivors.values.size();
    std::string rest;
    for (std::size_t k = width; k < survivors.results.size(); ++k)
        rest += fmt::format(" X(out{}, out{})", k - width, k);
    return codegen::definition("COUNTED(all)", survivors.is_limited ? "min((long)(all), capacity)" : "(all)") +
           codegen::definition("KEEPS_REST", survivors.keeps_rest()) + codegen::definition("REST(X)", rest) +
           strategy_text(kernel, config);
}

} // namespace

extern const Skeleton compact_skeleton{
    "compaction", has_output<ir::output::Survivors>, compact_for_gpu, compact_for_cpu, compact_text, Groups::enough};

} // namespace clcoll::detail::skeletons
