#include "base/text.hpp"
#include "kernels/kernels.hpp"
#include "skeletons/skeleton.hpp"

namespace clcoll::detail::skeletons {
namespace {

constexpr GpuTuning one_input_map_tuning{128, 16, 16, 16};
constexpr GpuTuning byte_map_tuning{256, 32, 32, 16};
constexpr GpuTuning map_tuning{256, 16, 16, 16};
/// Each group ends by folding its tally, so it takes more elements.
constexpr GpuTuning tallied_map_tuning{256, 8, 32, 16};
/// That fold waits for the group's longest loop, so such groups are smaller.
constexpr GpuTuning tallied_loop_tuning{128, 1, 8, 1};

codegen::Config map_for_gpu(const Sizer& sizer) {
    if (sizer.kernel.has<ir::output::Tally>())
        return sizer.tiled(sizer.workload.has_loops ? tallied_loop_tuning : tallied_map_tuning);
    if (sizer.workload.read == 1 && sizer.workload.widest_access == 1) return sizer.tiled(byte_map_tuning);
    return sizer.tiled(sizer.workload.read <= sizer.workload.widest_access ? one_input_map_tuning : map_tuning);
}

codegen::Config map_for_cpu(const Sizer& sizer) {
    return sizer.chunked(sizer.workload.depends_on_position ? Lanes::up_to_two_vectors : Lanes::one);
}

std::string map_text(const ir::Kernel& /*kernel*/, const codegen::Config& config) {
    return config.is_cpu() ? concatenated({kernels::store_lanes, kernels::map_cpu}) : std::string(kernels::map_gpu);
}

} // namespace

extern const Skeleton map_skeleton{"map", has_output<ir::output::Arrays>, map_for_gpu, map_for_cpu, map_text};

} // namespace clcoll::detail::skeletons
