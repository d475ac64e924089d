#include "algorithms/tuning.hpp"

#include "algorithms/forms.hpp"
#include "array/host_memory.hpp"
#include "runtime/quirks.hpp"

#include <algorithm>
#include <optional>

namespace clcoll::detail::algorithms {
namespace {

using codegen::Form;
using codegen::Style;
using ir::Sink;

constexpr std::int64_t histogram_groups_per_unit = 6;
constexpr std::int64_t most_counting_words = 8192;
constexpr std::int64_t groups_per_unit = 16;
/// Long-running groups end unevenly, so there are more of them to fill the gaps.
constexpr std::int64_t looping_groups_per_unit = 64;

constexpr std::int64_t max_inlined_calls = 32;
/// The first generation with the memory-order instructions of the look-back.
constexpr int min_ptx_level = 70;

/// PoCL's first thread takes one chunk more than its share, so chunks are kept small.
constexpr std::int64_t chunks_per_core = 64;
/// Less work than this is not worth sharing between threads.
constexpr std::int64_t min_parallel_operations = 1 << 18;

/// A loop's length is not known here, so it is taken for a long one.
constexpr std::int64_t assumed_trips = 1024;
/// About the passes of a merge sort.
constexpr std::int64_t merge_passes = 16;

/// Room for the skeleton's own arguments, the statuses, the pack and its table.
constexpr std::int64_t reserved_arguments = 12;

/// For a device that has no atomics on 64 bits.
codegen::WideAtomics stand_in_for_wide_atomics(const ir::Kernel& kernel, const codegen::Signature& signature) {
    codegen::WideAtomics way = codegen::WideAtomics::native;
    for (const ir::Node& node : kernel.nodes) {
        if (!is_atomic(node.op) || ir::byte_size(kernel.targets[node.tag]) != 8) continue;
        const bool only_counts =
            node.op == Op::atomic_add && ir::is_integer(kernel.targets[node.tag]) &&
            std::ranges::count(signature.accumulators, node.tag, &codegen::Accumulator::output) > 0;
        if (!only_counts) return codegen::WideAtomics::alone;
        way = codegen::WideAtomics::in_halves;
    }
    return way;
}

} // namespace

bool runs_as_cpu(const runtime::Engine& engine) { return array::shares_host_memory(engine); }

bool may_use_ptx(const runtime::Engine& engine) {
    return engine.info().ptx_level >= min_ptx_level && !engine.options().portable_kernels;
}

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

Layout choose_layout(const runtime::Engine& engine, const ir::Kernel& kernel) {
    const codegen::Signature signature(kernel);
    const Traffic traffic = measure(kernel);
    Form form =
        runs_as_cpu(engine) ? choose_cpu_form(engine, kernel, traffic) : choose_gpu_form(engine, kernel, traffic);
    form.outlines_math = std::ranges::count_if(kernel.nodes, is_library_call, &ir::Node::op) > max_inlined_calls;
    form.is_portable = engine.options().portable_kernels;
    form.has_ptx = may_use_ptx(engine);
    if (!engine.info().has_int64_atomics) form.wide_atomics = stand_in_for_wide_atomics(kernel, signature);
    form.posts_results = kernel.is_fold() && !form.is_cpu() && engine.has_mailbox();
    const std::int64_t room = most_direct_arguments(engine);
    if (static_cast<std::int64_t>(signature.argument_count()) > room) form.direct_buffers = narrow(room);
    const std::int64_t repeats = traffic.has_loops ? assumed_trips : kernel.sink == Sink::merge_sort ? merge_passes : 1;
    return {signature, form, traffic.operations * repeats};
}

std::int64_t cpu_grid(const runtime::Engine& engine) { return engine.info().compute_units * chunks_per_core; }

std::optional<runtime::Grid> idle_cpu_grid(const runtime::Engine& engine) {
    if (!runs_as_cpu(engine)) return std::nullopt;
    return runtime::Grid{1, {static_cast<std::size_t>(cpu_grid(engine))}, {1}};
}

std::int64_t choose_groups(const runtime::Engine& engine, ir::Sink sink, const Layout& layout, std::int64_t n) {
    const Form& form = layout.form;
    const std::int64_t units = engine.info().compute_units;
    if (form.wide_atomics == codegen::WideAtomics::alone) return 1;
    if (form.is_cpu()) return n < min_parallel_operations / layout.operations ? 1 : cpu_grid(engine);
    const std::int64_t tiles = std::max<std::int64_t>(ceil_div(n, form.tile()), 1);
    // A group's counts have 32 bits.
    if (sink == Sink::histogram) return std::min(tiles, std::max(units * histogram_groups_per_unit, (n >> 31) + 1));
    const bool takes_two_passes = (sink == Sink::compaction || sink == Sink::scan) && form.style == Style::gpu;
    const std::int64_t per_unit = layout.signature.has_loops ? looping_groups_per_unit : groups_per_unit;
    return sink == Sink::reduction || takes_two_passes ? std::min(tiles, units * per_unit) : tiles;
}

} // namespace clcoll::detail::algorithms
