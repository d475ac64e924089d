#include "skeletons/compact/compact.hpp"

#include "array/transfer.hpp"
#include "skeletons/signals.hpp"
#include "skeletons/sizer.hpp"
#include "skeletons/tuning.hpp"

#include <algorithm>

namespace clcoll::detail::skeletons {
namespace {

using runtime::by_value;
using runtime::writes;

/// Enough for most filters whose input does not fit; the others run twice.
constexpr std::int64_t trial_capacity = 1 << 16;

void launch_look_back(StageLauncher& launcher, const array::Fiber& count, std::int64_t capacity,
                      const runtime::Argument& rest_count = runtime::no_buffer()) {
    const std::int64_t tiles = launcher.groups();
    const std::int64_t words = signal_words(tiles, sector_words);
    const auto launch = [&](const runtime::Buffer& states, const runtime::Argument& tag) {
        launcher.launch(tiles, {writes(states), tag, writes(count.buffer()), by_value(capacity), rest_count});
    };
    if (!std::in_range<std::uint32_t>(launcher.bound()))
        return launch(array::make_zeros(launcher.engine(), Type::u64, words)->buffer(), by_value(0));
    const runtime::Engine::Signals states = launcher.engine().allocate_signals(words);
    launch(states.buffer, states.tag_argument());
}

void launch_in_blocks(StageLauncher& launcher, const array::Fiber& count, std::int64_t capacity) {
    const std::int64_t blocks = std::max<std::int64_t>(ceil_div(launcher.bound(), launcher.config().table_size), 1);
    const array::FiberPtr flags = array::make_zeros(launcher.engine(), Type::u32, 1 + blocks);
    launcher.launch(launcher.groups(), {writes(flags->buffer()), writes(count.buffer()), by_value(capacity),
                                        by_value(launcher.engine().info().compute_units)});
}

void launch_two_passes(StageLauncher& launcher, const array::Fiber& count, std::int64_t capacity) {
    const codegen::Config& config = launcher.config();
    const std::int64_t groups = launcher.groups();
    const std::int64_t words = ceil_div(launcher.bound(), config.tile()) * config.group_size;
    const bool has_bit_per_element = config.is_cpu() && config.width == 1;
    const std::int64_t word_bytes = !has_bit_per_element && config.items() <= 8 ? 1 : 2;
    const runtime::Buffer bits =
        launcher.engine().allocate(has_bit_per_element ? ceil_div(words, 16) : words, word_bytes);
    const runtime::Buffer counts = launcher.engine().allocate(groups, 8);
    for (const std::int64_t pass : {0, 1}) {
        launcher.launch(groups,
                        {writes(bits), writes(counts), writes(count.buffer()), by_value(capacity), by_value(pass)});
    }
}

/// Counts every survivor, and writes those that fit.
Compacted compact_into(StageLauncher& launcher, std::int64_t capacity) {
    Compacted result{launcher.make_outputs(capacity), array::make_fiber(launcher.engine(), Type::i64, 1), capacity};
    launcher.bind(as_span(result.values));
    switch (launcher.config().strategy) {
    case codegen::Strategy::look_back: launch_look_back(launcher, *result.count, capacity); break;
    case codegen::Strategy::cpu_in_one_pass: launch_in_blocks(launcher, *result.count, capacity); break;
    default: launch_two_passes(launcher, *result.count, capacity);
    }
    launcher.pass_statuses_to(as_span(result.values));
    result.count->statuses() = launcher.statuses();
    return result;
}

} // namespace

bool fits_unsized(const runtime::Engine& engine, std::int64_t n, std::int64_t element_bytes,
                  std::int64_t widest_fiber) {
    return n <= trial_capacity ||
           (n <= engine.free_bytes() / 2 / element_bytes && n <= engine.info().max_allocation_bytes / widest_fiber);
}

bool fits_unsized(const runtime::Engine& engine, const ir::Kernel& kernel, std::int64_t n) {
    std::int64_t total = 1; // Covers the scratch.
    std::int64_t widest = 1;
    for (const ir::Id value : kernel.values()) {
        total += ir::byte_size(kernel.nodes[value].type);
        widest = std::max(widest, ir::byte_size(kernel.nodes[value].type));
    }
    return fits_unsized(engine, n, total, widest);
}

bool can_partition(const runtime::Engine& engine, std::int64_t element_bytes) {
    // The smallest group with a look-back must have room to pack its elements.
    return may_use_ptx(engine) && !runs_as_cpu(engine) && allowed_group_size(engine, ptx_warp_size) == ptx_warp_size &&
           2 * ptx_warp_size * element_bytes <= local_limit(engine);
}

std::array<Compacted, 2> partition(runtime::Engine& engine, const Job& job) {
    StageLauncher launcher(engine, job);
    const array::FiberList outputs = launcher.make_outputs(job.bound);
    const std::array counts{array::make_fiber(engine, Type::i64, 1), array::make_fiber(engine, Type::i64, 1)};
    launcher.bind(as_span(outputs));
    launch_look_back(launcher, *counts[0], job.bound, writes(counts[1]->buffer()));
    launcher.pass_statuses_to(as_span(outputs));
    launcher.pass_statuses_to(counts);
    const auto middle = outputs.begin() + std::ssize(outputs) / 2;
    return {{{{outputs.begin(), middle}, counts[0], job.bound}, {{middle, outputs.end()}, counts[1], job.bound}}};
}

Compacted compact(runtime::Engine& engine, const Job& job, std::int64_t most) {
    StageLauncher launcher(engine, job);
    if (job.kernel->find<ir::output::Survivors>()->is_limited) return compact_into(launcher, std::min(most, job.bound));
    if (fits_unsized(engine, *job.kernel, job.bound)) return compact_into(launcher, job.bound);
    Compacted trial = compact_into(launcher, trial_capacity);
    trial.bound = array::read_count(engine, *trial.count);
    if (trial.bound <= trial_capacity) return trial;
    trial.values.clear();
    return compact_into(launcher, trial.bound);
}

} // namespace clcoll::detail::skeletons
