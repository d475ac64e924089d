#include "base/text.hpp"
#include "codegen/spelling.hpp"
#include "kernels/kernels.hpp"
#include "skeletons/compact/compact.hpp"
#include "skeletons/skeleton.hpp"

namespace clcoll::detail::skeletons {
namespace {

constexpr GpuTuning compact_look_back_tuning{128, 64, 256, 4};
constexpr GpuTuning compact_tuning{256, 16, 64, 16};
/// Up to this, memory limits a compaction on a CPU, and one pass through it is worth threads waiting for each other.
constexpr std::int64_t most_light_operations = 64;

codegen::Config compact_for_gpu(const Sizer& sizer) {
    const std::int64_t bytes = sizer.workload.computed;
    const auto staged = [&](std::int64_t items) {
        return std::min(items, 4 * compact_look_back_tuning.max_width) * bytes;
    };
    return sizer.looking_back(sizer.tiled(compact_look_back_tuning, staged))
        .value_or(sizer.tiled(compact_tuning, [&](std::int64_t items) { return items * bytes + 8; }));
}

codegen::Config compact_for_cpu(const Sizer& sizer) {
    const Workload& workload = sizer.workload;
    const codegen::Config config = sizer.chunked(Lanes::vector);
    const bool is_light = workload.read > 0 && !workload.has_loops && workload.operations <= most_light_operations;
    return is_light ? sizer.in_one_pass(config) : config;
}

std::string compact_text(const ir::Kernel& /*kernel*/, const codegen::Config& config) {
    using namespace kernels;
    switch (config.strategy) {
    case codegen::Strategy::cpu_in_one_pass:
        return concatenated(
            {codegen::definition("BITS_SPACE", "private"), compact_chunk, blocks_cpu, compact_blocks_cpu});
    case codegen::Strategy::cpu:
        return concatenated({codegen::definition("BITS_SPACE", "global"), compact_chunk, compact_cpu});
    case codegen::Strategy::look_back:
        return concatenated(
            {codegen::definition("SPACING", tile_state_bytes / 8), warp_ptx, look_back, compact_look_back});
    default: return std::string(compact_gpu);
    }
}

} // namespace

extern const Skeleton compact_skeleton{
    "compaction", has_output<ir::output::Survivors>, compact_for_gpu, compact_for_cpu, compact_text, Groups::enough};

} // namespace clcoll::detail::skeletons
