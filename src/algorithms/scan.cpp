#include "algorithms/scan.hpp"

#include "algorithms/traffic.hpp"

namespace clcoll::detail::algorithms {
namespace {

/// The 64-bit words that kernels/look_back_values.cl publishes for a tile, in whole memory sectors.
std::int64_t state_words(const ir::Kernel& kernel) {
    constexpr std::int64_t sector_words = 4;
    std::int64_t words = 0;
    for (const ir::Id value : kernel.values) {
        const Type type = kernel.nodes[value].type;
        words += ceil_div(ir::byte_size(type), 4) * (kernel.fold.is_sum && ir::is_float(type) ? 2 : 1);
    }
    return ceil_div(words, sector_words) * sector_words;
}

} // namespace

void scan(runtime::Engine& engine, const Job& job, std::span<const array::FiberPtr> outputs) {
    using runtime::by_value;
    Launcher launcher(engine, job, outputs);
    launcher.bind(outputs);
    const std::int64_t groups = launcher.groups();
    if (launcher.form().style == codegen::Style::look_back) {
        const std::int64_t words = state_words(job.kernel);
        const runtime::Buffer states = engine.allocate(groups, 8 * words);
        engine.fill_with_zeros(states, groups * 8 * words);
        launcher.launch(groups, {runtime::writes(states), by_value(words)});
    } else {
        const runtime::Buffer partials = engine.allocate(groups, value_bytes(job.kernel));
        for (std::int64_t pass = groups > 1 ? 0 : 1; pass < 2; ++pass) {
            if (launcher.form().is_cpu()) {
                launcher.launch(groups, {runtime::writes(partials), by_value(pass),
                                         by_value(launcher.bypasses_cache(outputs) ? 1 : 0)});
            } else {
                launcher.launch(groups, {runtime::writes(partials), by_value(pass)});
            }
        }
    }
    launcher.pass_statuses_to(outputs);
}

} // namespace clcoll::detail::algorithms
