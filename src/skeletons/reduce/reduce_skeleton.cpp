#include "base/text.hpp"
#include "codegen/spelling.hpp"
#include "kernels/kernels.hpp"
#include "skeletons/signals.hpp"
#include "skeletons/skeleton.hpp"

namespace clcoll::detail::skeletons {
namespace {

constexpr GpuTuning reduce_tuning{256, 16, 128, 16};

codegen::Config reduce_for_gpu(const Sizer& sizer) {
    codegen::Config config = sizer.folding(reduce_tuning);
    config.posts_results = sizer.engine.has_mailbox();
    return config;
}

codegen::Config reduce_for_cpu(const Sizer& sizer) {
    return sizer.folding_chunks(sizer.kernel.laws().commutes ? Lanes::up_to_two_vectors : Lanes::one);
}

std::string reduce_text(const ir::Kernel& kernel, const codegen::Config& config) {
    using namespace kernels;
    if (config.is_cpu()) return concatenated({kernels::fold, fold_lanes, signals_text(kernel), reduce_cpu});
    const std::string publishing =
        concatenated({codegen::definition("SPACING", accumulator_words(kernel)), ptx_memory, published_values});
    return concatenated({kernels::fold, warp_text(config.shuffling_lanes, config.has_ptx), group_fold,
                         signals_text(kernel), config.has_ptx ? publishing : "", config.posts_results ? mailbox : "",
                         reduce_gpu});
}

} // namespace

extern const Skeleton reduce_skeleton{
    "reduction", has_output<ir::output::Reduction>, reduce_for_gpu, reduce_for_cpu, reduce_text, Groups::enough};

} // namespace clcoll::detail::skeletons
