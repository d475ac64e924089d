#include "base/text.hpp"
#include "kernels/kernels.hpp"
#include "skeletons/skeleton.hpp"

namespace clcoll::detail::skeletons {
namespace {

constexpr GpuTuning axis_tuning{256, 16, 64, 4};
/// The running totals of a block of columns stay in a CPU's first cache. Narrower blocks would read memory in pieces.
constexpr std::int64_t column_block_bytes = 32 << 10;

codegen::Config axis_fold_for_gpu(const Sizer& sizer) { return in_power_of_two(sizer.folding(axis_tuning)); }

codegen::Config row_fold_for_cpu(const Sizer& sizer) {
    return sizer.folding_chunks(sizer.kernel.laws().commutes ? Lanes::vector : Lanes::one);
}

codegen::Config column_fold_for_cpu(const Sizer& sizer) {
    codegen::Config config = sizer.folding_chunks(Lanes::vector);
    config.table_size =
        narrow(std::max<std::int64_t>(floor_power(column_block_bytes / value_bytes(sizer.kernel)), config.width));
    return config;
}

std::string row_fold_text(const ir::Kernel& /*kernel*/, const codegen::Config& config) {
    using namespace kernels;
    return config.is_cpu() ? concatenated({kernels::fold, fold_lanes, fold_across, row_fold_cpu})
                           : concatenated({kernels::fold, axis_fold_gpu, row_fold_gpu});
}

std::string column_fold_text(const ir::Kernel& /*kernel*/, const codegen::Config& config) {
    using namespace kernels;
    return config.is_cpu() ? concatenated({kernels::fold, fold_lanes, store_lanes, column_fold_cpu})
                           : concatenated({kernels::fold, axis_fold_gpu, column_fold_gpu});
}

bool folds_rows(const ir::Kernel& kernel) {
    const auto* fold = kernel.find<ir::output::AxisReduction>();
    return fold != nullptr && fold->is_of_rows;
}

} // namespace

extern const Skeleton row_fold_skeleton{"fold along an axis", folds_rows, axis_fold_for_gpu, row_fold_for_cpu,
                                        row_fold_text};
extern const Skeleton column_fold_skeleton{"fold along an axis", has_output<ir::output::AxisReduction>,
                                           axis_fold_for_gpu, column_fold_for_cpu, column_fold_text};

} // namespace clcoll::detail::skeletons
