#include "skeletons/scan/scan.hpp"

#include "skeletons/signals.hpp"
#include "skeletons/workload.hpp"

namespace clcoll::detail::skeletons {
namespace {

using runtime::by_value;
using runtime::writes;

void scan_looking_back(StageLauncher& launcher, const ir::Kernel& kernel) {
    const std::int64_t tiles = launcher.groups();
    const std::int64_t words = accumulator_words(kernel);
    const runtime::Engine::Signals states =
        launcher.engine().allocate_signals(signal_words(tiles + ceil_div(tiles, ptx_warp_size), words));
    launcher.launch(tiles, {writes(states.buffer), states.tag_argument(), by_value(words)});
}

void scan_in_blocks(StageLauncher& launcher, const ir::Kernel& kernel, const runtime::Argument& bypasses_cache) {
    const std::int64_t blocks = ceil_div(launcher.bound(), launcher.config().table_size);
    const runtime::Buffer totals = launcher.engine().allocate(blocks, value_bytes(kernel));
    const array::FiberPtr flags = array::make_zeros(launcher.engine(), Type::u32, 1 + blocks);
    launcher.tally_in(blocks);
    launcher.launch(launcher.groups(), {writes(totals), writes(flags->buffer()), bypasses_cache,
                                        by_value(launcher.engine().info().compute_units), by_value(blocks)});
}

void scan_in_two_passes(StageLauncher& launcher, const ir::Kernel& kernel, const runtime::Argument& bypasses_cache) {
    const std::int64_t groups = launcher.groups();
    const runtime::Buffer partials = launcher.engine().allocate(groups, value_bytes(kernel));
    for (std::int64_t pass = groups > 1 ? 0 : 1; pass < 2; ++pass) {
        if (launcher.config().is_cpu()) {
            launcher.launch(groups, {writes(partials), by_value(pass), bypasses_cache});
        } else {
            launcher.launch(groups, {writes(partials), by_value(pass)});
        }
    }
}

} // namespace

array::FiberList scan(runtime::Engine& engine, const Job& job, std::span<const array::FiberPtr> outputs) {
    StageLauncher launcher(engine, job, outputs);
    launcher.bind(outputs);
    const runtime::Argument bypasses_cache = by_value(launcher.bypasses_cache(outputs) ? 1 : 0);
    switch (launcher.config().strategy) {
    case codegen::Strategy::look_back: scan_looking_back(launcher, *job.kernel); break;
    case codegen::Strategy::cpu_in_one_pass: scan_in_blocks(launcher, *job.kernel, bypasses_cache); break;
    default: scan_in_two_passes(launcher, *job.kernel, bypasses_cache);
    }
    launcher.pass_statuses_to(outputs);
    return launcher.tally();
}

} // namespace clcoll::detail::skeletons
