#include "algorithms/forms.hpp"
#include "runtime/quirks.hpp"

namespace clcoll::detail::algorithms {
namespace {

using codegen::Form;
using codegen::Style;
using ir::Sink;

constexpr std::int64_t max_vector_operations = 4096;
/// Up to this, memory limits a compaction, and one pass through it is worth threads waiting for each other.
constexpr std::int64_t most_light_operations = 64;
constexpr std::int64_t private_counts = 8192;
constexpr std::int64_t private_keys = 512;
/// Sorted in the cache before any merging through memory.
constexpr std::int64_t merge_block = 4096;
/// The totals of a block of columns, and their errors, stay in the first cache.
constexpr std::int64_t column_block_bytes = 16 << 10;

/// A block is read twice, the second time from the cache. Costly elements make shorter ones, to share them evenly.
std::int64_t twice_read_block(const Traffic& traffic) {
    constexpr std::int64_t shortest = 256;
    constexpr std::int64_t most_bytes = 1 << 18;
    constexpr std::int64_t most_operations = 1 << 20;
    const std::int64_t elements =
        std::min(most_bytes / std::max<std::int64_t>(traffic.read, 4), most_operations / traffic.operations);
    return traffic.has_loops ? shortest : std::max(floor_power(elements), shortest);
}

/// A long chain of dependent operations leaves a core's units idle, and a second vector fills them, if both fit in
/// AVX2's 16 registers. OpenCL has no vector of more than 16 lanes.
bool takes_two_vectors(std::int64_t lanes, Sink sink, const Traffic& traffic) {
    constexpr std::int64_t fewest_operations = 16;
    constexpr std::int64_t most_operations = 1024;
    constexpr std::size_t most_kept_values = 3;
    return lanes == 8 && (sink == Sink::store || sink == Sink::reduction || sink == Sink::each || sink == Sink::grid) &&
           traffic.operations >= fewest_operations && traffic.operations <= most_operations && !traffic.has_doubles &&
           traffic.kept_values <= most_kept_values;
}

} // namespace

Form choose_cpu_form(const runtime::Engine& engine, const ir::Kernel& kernel, const Traffic& traffic) {
    Form form{Style::cpu};
    const Sink sink = kernel.sink;
    const bool needs_order = ((kernel.is_fold() || sink == Sink::row_fold) && !kernel.fold.commutes) ||
                             sink == Sink::merge_sort || sink == Sink::key_table;
    const bool is_scalar_arithmetic = sink == Sink::store && !traffic.depends_on_position;
    // Across lanes an operator runs several times for each element, which only a sum is cheap enough for.
    const bool scans_with_operator = sink == Sink::scan && !kernel.fold.is_sum;
    // Taking structs apart into lanes and back costs more than vectors gain on light work.
    const bool only_moves_structs = !kernel.spacings.empty() && kernel.spacings[0].stride() > 1 && !traffic.has_loops &&
                                    std::ranges::none_of(kernel.nodes, is_library_call, &ir::Node::op);
    if (!needs_order && !is_scalar_arithmetic && !only_moves_structs && !kernel.prefers_scalars &&
        !scans_with_operator && !traffic.has_handwritten_code && traffic.operations <= max_vector_operations) {
        const std::int64_t lanes = float_lanes(engine);
        form.width = narrow(takes_two_vectors(lanes, sink, traffic) ? 2 * lanes : lanes);
    }
    form.table_size = narrow(sink == Sink::merge_sort  ? merge_block
                             : sink == Sink::key_table ? private_keys
                                                       : private_counts);
    if (sink == Sink::column_fold)
        form.table_size =
            narrow(std::max<std::int64_t>(floor_power(column_block_bytes / value_bytes(kernel)), form.width));
    const bool is_light_compaction = sink == Sink::compaction && traffic.read > 0 && !traffic.has_loops &&
                                     traffic.operations <= most_light_operations;
    if ((sink == Sink::scan || is_light_compaction) && runtime::has_clang_atomics(engine.info()) &&
        !engine.options().portable_kernels) {
        form.style = Style::cpu_in_one_pass;
        form.table_size = narrow(twice_read_block(traffic));
    }
    form.splits_double_powers = runtime::double_vectors_spoil_powers(engine.info());
    form.guards_trigonometry = runtime::large_lanes_spoil_trigonometry(engine.info());
    return form;
}

} // namespace clcoll::detail::algorithms
