#include "base/text.hpp"
#include "kernels/kernels.hpp"
#include "skeletons/skeleton.hpp"

namespace clcoll::detail::skeletons {
namespace {

constexpr GpuTuning histogram_tuning{256, 16, 64, 16};
constexpr std::int64_t private_counts = 8192;

codegen::Config histogram_for_gpu(const Sizer& sizer) {
    codegen::Config config = sizer.tiled(histogram_tuning);
    config.table_size = narrow(counting_table_size(sizer.engine));
    return config;
}

codegen::Config histogram_for_cpu(const Sizer& sizer) { return sizer.chunked(Lanes::vector, private_counts); }

std::string histogram_text(const ir::Kernel& /*kernel*/, const codegen::Config& /*config*/) {
    return concatenated({kernels::wide_count, kernels::claim, kernels::histogram});
}

} // namespace

extern const Skeleton histogram_skeleton{.name = "histogram",
                                         .takes = has_output<ir::output::Histogram>,
                                         .for_gpu = histogram_for_gpu,
                                         .for_cpu = histogram_for_cpu,
                                         .text = histogram_text,
                                         .groups = Groups::few,
                                         .can_idle = false};

} // namespace clcoll::detail::skeletons
