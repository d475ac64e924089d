#include "kernels/kernels.hpp"
#include "skeletons/skeleton.hpp"

namespace clcoll::detail::skeletons {
namespace {

constexpr GpuTuning each_tuning{256, 4, 4, 1};
/// A CPU's work-item keeps its own copy of an output of up to this many elements, if it only adds to it.
constexpr std::int64_t private_elements = 8192;

codegen::Config each_for_gpu(const Sizer& sizer) {
    const ir::Kernel& kernel = sizer.kernel;
    const bool has_all_atomics =
        sizer.engine.info().has_int64_atomics || std::ranges::count(kernel.targets(), 8, ir::byte_size) == 0;
    codegen::Config config = sizer.tiled(each_tuning);
    if (has_all_atomics && !codegen::Signature(kernel).accumulators.empty())
        config.table_size = narrow(counting_table_size(sizer.engine));
    return config;
}

codegen::Config each_for_cpu(const Sizer& sizer) { return sizer.chunked(Lanes::up_to_two_vectors, private_elements); }

std::string each_text(const ir::Kernel& kernel, const codegen::Config& config) {
    return std::string(kernel.find<ir::output::Updates>()->runs_in_order ? kernels::each_in_order
                       : config.is_cpu()                                 ? kernels::each_cpu
                                                                         : kernels::each_gpu);
}

} // namespace

extern const Skeleton each_skeleton{.name = "parallel_for",
                                    .takes = has_output<ir::output::Updates>,
                                    .for_gpu = each_for_gpu,
                                    .for_cpu = each_for_cpu,
                                    .text = each_text,
                                    .can_idle = false};

} // namespace clcoll::detail::skeletons
