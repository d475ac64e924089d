#include "base/text.hpp"
#include "kernels/kernels.hpp"
#include "skeletons/signals.hpp"
#include "skeletons/skeleton.hpp"

namespace clcoll::detail::skeletons {
namespace {

constexpr GpuTuning scan_look_back_tuning{256, 64, 256, 4};
constexpr GpuTuning tallied_look_back_tuning{256, 32, 128, 4};
constexpr GpuTuning scan_tuning{256, 16, 64, 4};

codegen::Config scan_in_passes(const Sizer& sizer) {
    const std::int64_t width = sizer.tiled(scan_tuning).width;
    return sizer.tiled(scan_tuning,
                       [&](std::int64_t items) { return (ceil_div(items, width) + 2) * value_bytes(sizer.kernel); });
}

codegen::Config scan_for_gpu(const Sizer& sizer) {
    return sizer
        .looking_back(
            sizer.tiled(sizer.kernel.has<ir::output::Tally>() ? tallied_look_back_tuning : scan_look_back_tuning))
        .value_or(scan_in_passes(sizer));
}

// Across lanes an operator runs several times for each element, which only a sum is cheap enough for.
codegen::Config scan_for_cpu(const Sizer& sizer) {
    return sizer.in_one_pass(sizer.chunked(sizer.kernel.laws().is_sum ? Lanes::vector : Lanes::one));
}

std::string scan_text(const ir::Kernel& kernel, const codegen::Config& config) {
    using namespace kernels;
    const std::string tile = concatenated(
        {kernels::fold, warp_text(config.shuffling_lanes, config.has_ptx), group_fold, scan_packet, scan_tile});
    switch (config.strategy) {
    case codegen::Strategy::look_back:
        return concatenated(
            {tile, ptx_memory, signals_text(kernel), published_values, look_back_values, scan_look_back});
    case codegen::Strategy::gpu: return concatenated({tile, scan_gpu});
    case codegen::Strategy::cpu: return concatenated({kernels::fold, fold_lanes, store_lanes, scan_chunk, scan_cpu});
    default: return concatenated({kernels::fold, fold_lanes, store_lanes, scan_chunk, blocks_cpu, scan_blocks_cpu});
    }
}

} // namespace

extern const Skeleton scan_skeleton{"scan",        has_output<ir::output::Scan>, scan_for_gpu, scan_for_cpu, scan_text,
                                    Groups::enough};

} // namespace clcoll::detail::skeletons
