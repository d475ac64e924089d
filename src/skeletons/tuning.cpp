#include "skeletons/tuning.hpp"

#include "array/host_memory.hpp"
#include "runtime/devices/quirks.hpp"
#include "skeletons/skeleton.hpp"

#include <algorithm>
#include <optional>

namespace clcoll::detail::skeletons {
namespace {

using codegen::Config;
using codegen::Strategy;

constexpr std::int64_t few_groups_per_unit = 6;
constexpr std::int64_t most_counting_words = 8192;
constexpr std::int64_t groups_per_unit = 16;
/// Long-running groups end unevenly, so there are more of them to fill the gaps.
constexpr std::int64_t looping_groups_per_unit = 64;

constexpr std::int64_t max_inlined_calls = 32;

/// PoCL's first thread takes one chunk more than its share, so chunks are kept small.
constexpr std::int64_t chunks_per_core = 64;
/// Less work than this is not worth sharing between threads.
constexpr std::int64_t min_parallel_operations = 1 << 18;

/// A loop's length is not known here, so it is taken for a long one.
constexpr std::int64_t assumed_trips = 1024;

/// Room for the skeleton's own arguments, the statuses, a guard, the pack and its table.
constexpr std::int64_t reserved_arguments = 17;

/// For a device that has no atomics on 64 bits.
codegen::WideAtomics stand_in_for_wide_atomics(const ir::Kernel& kernel, const codegen::Signature& signature) {
    if (kernel.has<ir::output::Table>()) return codegen::WideAtomics::alone;
    codegen::WideAtomics way = codegen::WideAtomics::native;
    for (const ir::Node& node : kernel.nodes) {
        if (!is_atomic(node.op) || ir::byte_size(kernel.targets()[node.tag]) != 8) continue;
        const bool only_counts =
            node.op == Op::atomic_add && ir::is_integer(kernel.targets()[node.tag]) &&
            std::ranges::count(signature.accumulators, node.tag, &codegen::Accumulator::output) > 0;
        if (!only_counts) return codegen::WideAtomics::alone;
        way = codegen::WideAtomics::in_halves;
    }
    return way;
}

bool has_known_cost(const ir::Kernel& kernel, const Workload& workload) {
    const auto* updates = kernel.find<ir::output::Updates>();
    return (updates == nullptr || !updates->runs_in_order) && !kernel.folds_lines() && !workload.has_loops &&
           !workload.has_handwritten_code;
}

} // namespace

bool runs_as_cpu(const runtime::Engine& engine) { return array::is_host_cpu(engine); }

std::int64_t allowed_group_size(const runtime::Engine& engine, std::int64_t wanted) {
    const std::int64_t option = engine.options().max_group_size;
    return std::min({wanted, engine.info().max_group_size, option > 0 ? option : wanted});
}

std::int64_t counting_table_size(const runtime::Engine& engine) {
    return std::min(floor_power(local_limit(engine) / 4), most_counting_words);
}

std::int64_t most_direct_arguments(const runtime::Engine& engine) {
    const std::int64_t fitting = engine.info().max_argument_bytes / 8;
    return (runtime::takes_only_255_arguments(engine.info()) ? std::min<std::int64_t>(fitting, 255) : fitting) -
           reserved_arguments;
}

Specialization choose_specialization(const runtime::Engine& engine, const ir::Kernel& kernel) {
    const codegen::Signature signature(kernel);
    const Workload workload = measure(kernel);
    const Skeleton& skeleton = skeleton_of(kernel);
    Config config = (runs_as_cpu(engine) ? skeleton.for_cpu : skeleton.for_gpu)({engine, kernel, workload});
    config.outlines_math = std::ranges::count_if(kernel.nodes, is_library_call, &ir::Node::op) > max_inlined_calls;
    config.is_portable = engine.options().portable_kernels;
    config.has_own_math = runtime::has_poor_vector_math(engine.info());
    config.has_ptx = may_use_ptx(engine);
    config.shuffling_lanes = shuffling_lanes(engine, config.group_size);
    if (!engine.info().has_int64_atomics) config.wide_atomics = stand_in_for_wide_atomics(kernel, signature);
    const std::int64_t room = most_direct_arguments(engine);
    if (static_cast<std::int64_t>(signature.argument_count()) > room) config.direct_buffers = narrow(room);
    const std::int64_t repeats = workload.has_loops ? assumed_trips : skeleton.passes;
    return {signature, config, workload.operations * repeats,
            config.strategy == Strategy::look_back ? Groups::one_for_each_tile : skeleton.groups,
            has_known_cost(kernel, workload)};
}

std::int64_t cpu_grid(const runtime::Engine& engine) { return engine.info().compute_units * chunks_per_core; }

std::optional<runtime::NdRange> idle_cpu_grid(const runtime::Engine& engine) {
    if (!runs_as_cpu(engine)) return std::nullopt;
    return runtime::NdRange{1, {static_cast<std::size_t>(cpu_grid(engine))}, {1}};
}

std::int64_t choose_groups(const runtime::Engine& engine, const Specialization& specialization, std::int64_t n) {
    const Config& config = specialization.config;
    const std::int64_t units = engine.info().compute_units;
    if (config.wide_atomics == codegen::WideAtomics::alone) return 1;
    if (config.is_cpu()) return n < min_parallel_operations / specialization.operations ? 1 : cpu_grid(engine);
    const std::int64_t tiles = std::max<std::int64_t>(ceil_div(n, config.tile()), 1);
    const Groups wanted = specialization.groups;
    // A group's counts have 32 bits.
    if (wanted == Groups::few) return std::min(tiles, std::max(units * few_groups_per_unit, (n >> 31) + 1));
    const std::int64_t per_unit = specialization.signature.has_loops ? looping_groups_per_unit : groups_per_unit;
    return wanted == Groups::enough ? std::min(tiles, units * per_unit) : tiles;
}

} // namespace clcoll::detail::skeletons
