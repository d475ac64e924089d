#include "algorithms/tuning.hpp"

#include "algorithms/traffic.hpp"
#include "array/host_memory.hpp"
#include "runtime/quirks.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <optional>

namespace clcoll::detail::algorithms {
namespace {

using codegen::Form;
using codegen::Style;
using ir::Sink;

struct GpuTuning {
    std::int64_t group_size;
    /// The most elements, and the most bytes of them, that a work-item holds at once.
    std::int64_t items;
    std::int64_t bytes;
    std::int64_t max_width;
};

// Measured on the H100 and H200.
constexpr GpuTuning one_input_map_tuning{128, 16, 16, 16};
constexpr GpuTuning map_tuning{256, 16, 16, 16};
constexpr GpuTuning reduce_tuning{256, 16, 128, 16};
constexpr GpuTuning look_back_tuning{128, 64, 256, 4};
constexpr GpuTuning compact_tuning{256, 16, 64, 16};
constexpr GpuTuning each_tuning{256, 4, 4, 1};
constexpr GpuTuning scan_look_back_tuning{256, 64, 256, 4};
constexpr GpuTuning scan_tuning{256, 8, 32, 4};
constexpr GpuTuning histogram_tuning{256, 16, 64, 16};
constexpr GpuTuning key_table_tuning{128, 8, 96, 4};
constexpr GpuTuning merge_tuning{256, 23, 128, 1};
/// A work-item sorts its own elements with half their number squared in comparisons, all unrolled.
constexpr std::int64_t max_network_operations = 16384;
constexpr std::int64_t histogram_groups_per_unit = 6;
/// A work-item has an accumulator for each key. With fewer slots than the second number, the group shrinks instead.
constexpr std::int64_t most_key_slots = 32;
constexpr std::int64_t enough_key_slots = 8;
/// As declared in kernels/key_table_gpu.cl.
constexpr std::int64_t key_tag_bytes = 2560;
constexpr std::int64_t most_counting_words = 8192;
constexpr std::int64_t groups_per_unit = 16;
/// Long-running groups end unevenly, so there are more of them to fill the gaps.
constexpr std::int64_t looping_groups_per_unit = 64;

constexpr std::int64_t access_bytes = 16;
/// Unrolling stops at this many operations, which keeps builds short and the code in its cache.
constexpr std::int64_t max_unrolled_operations = 2048;
constexpr std::int64_t max_inlined_calls = 32;
/// The first generation with the memory-order instructions of the look-back.
constexpr int min_ptx_level = 70;

constexpr std::int64_t max_vector_operations = 4096;
/// PoCL's first thread takes one chunk more than its share, so chunks are kept small.
constexpr std::int64_t chunks_per_core = 64;
/// Less work than this is not worth sharing between threads.
constexpr std::int64_t min_parallel_operations = 1 << 18;

/// A loop's length is not known here, so it is taken for a long one.
constexpr std::int64_t assumed_trips = 1024;
constexpr std::int64_t private_counts = 8192;
constexpr std::int64_t private_keys = 512;
/// Sorted in the cache before any merging through memory.
constexpr std::int64_t merge_block = 4096;
/// About the passes of a merge sort.
constexpr std::int64_t merge_passes = 16;

/// Room for the skeleton's own arguments, the statuses, the pack and its table.
constexpr std::int64_t reserved_arguments = 12;

std::int64_t floor_power(std::int64_t value) {
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(value, 1))));
}

std::int32_t narrow(std::int64_t value) { return static_cast<std::int32_t>(value); }

std::int64_t local_limit(const runtime::Engine& engine) { return engine.info().local_memory_bytes - 256; }

std::int64_t most_items(const GpuTuning& tuning, const Traffic& traffic) {
    return traffic.has_loops ? 1
                             : std::clamp<std::int64_t>(max_unrolled_operations / traffic.operations, 1, tuning.items);
}

class GpuChooser {
public:
    GpuChooser(const runtime::Engine& engine, const ir::Kernel& kernel, const Traffic& traffic)
        : engine_(engine), kernel_(kernel), traffic_(traffic) {}

    Form choose() const {
        const std::int64_t computed = traffic_.computed;
        switch (kernel_.sink) {
        case Sink::store: return tiled(traffic_.read <= traffic_.widest_access ? one_input_map_tuning : map_tuning);
        case Sink::each: return tiled(each_tuning);
        case Sink::reduction: return tiled(reduce_tuning, [&](std::int64_t) { return value_bytes(kernel_); });
        case Sink::compaction:
            return looking_back(tiled(look_back_tuning,
                                      [&](std::int64_t items) {
                                          return std::min(items, 4 * look_back_tuning.max_width) * computed;
                                      }))
                .value_or(tiled(compact_tuning, [&](std::int64_t items) { return items * computed + 8; }));
        case Sink::scan:
            return looking_back(tiled(scan_look_back_tuning)).value_or(tiled(scan_tuning, [&](std::int64_t) {
                return value_bytes(kernel_);
            }));
        case Sink::merge_sort: return for_merging();
        case Sink::key_table: return with_key_table();
        case Sink::histogram: break;
        }
        Form form = tiled(histogram_tuning);
        form.table_size = narrow(counting_table_size(engine_));
        return form;
    }

private:
    /// `local_bytes(items)` is the local memory that each work-item needs.
    Form tiled(const GpuTuning& tuning, const std::function<std::int64_t(std::int64_t)>& local_bytes = nullptr) const {
        const std::int64_t held = std::max({traffic_.read, kernel_.is_fold() ? 0 : traffic_.computed, std::int64_t{1}});
        const std::int64_t most = floor_power(most_items(tuning, traffic_));
        // A whole access is worth more registers than the budget gives, up to a point.
        const std::int64_t width =
            std::min({access_bytes / traffic_.widest_access, tuning.max_width, most, floor_power(256 / held)});
        std::int64_t items = std::clamp(floor_power(tuning.bytes / held), width, most);
        std::int64_t group = allowed_group_size(engine_, tuning.group_size);
        const auto is_too_large = [&] { return local_bytes && group * local_bytes(items) > local_limit(engine_); };
        while (items > 1 && is_too_large()) items /= 2;
        while (group > 1 && is_too_large()) group /= 2;
        Form form{Style::gpu, narrow(group), narrow(std::min(width, items))};
        form.packets = narrow(items) / form.width;
        return form;
    }

    std::optional<Form> looking_back(Form form) const {
        form.style = Style::look_back;
        form.group_size -= form.group_size % narrow(warp_size);
        return may_use_ptx(engine_) && form.group_size > 0 ? std::optional(form) : std::nullopt;
    }

    /// An odd number of elements for each work-item spreads their runs over the banks of local memory.
    Form for_merging() const {
        const std::int64_t bytes = value_bytes(kernel_);
        std::int64_t items =
            std::clamp<std::int64_t>(merge_tuning.bytes / bytes, 1, most_items(merge_tuning, traffic_));
        std::int64_t group = allowed_group_size(engine_, merge_tuning.group_size);
        while (items * items / 2 * traffic_.operations > max_network_operations) --items;
        while (items > 1 && (items % 2 == 0 || group * items * bytes > local_limit(engine_))) --items;
        while (group > 1 && group * items * bytes > local_limit(engine_)) group /= 2;
        return {Style::gpu, narrow(group), 1, narrow(items)};
    }

    Form with_key_table() const {
        Form form = tiled(key_table_tuning);
        std::int64_t key_bytes = 0;
        std::int64_t folded_bytes = 0;
        for (std::size_t k = 1; k < kernel_.values.size(); ++k)
            (k <= kernel_.key_count ? key_bytes : folded_bytes) += ir::byte_size(kernel_.nodes[kernel_.values[k]].type);
        const auto slots = [&] {
            return (local_limit(engine_) - key_tag_bytes) / (key_bytes + form.group_size * folded_bytes);
        };
        while (form.group_size > 1 && slots() < enough_key_slots) form.group_size /= 2;
        form.table_size = narrow(std::min(slots(), most_key_slots));
        return form;
    }

    const runtime::Engine& engine_;
    const ir::Kernel& kernel_;
    const Traffic& traffic_;
};

/// A block is read twice, the second time from the cache. Costly elements make shorter ones, to share them evenly.
std::int64_t scan_block(const Traffic& traffic) {
    constexpr std::int64_t shortest = 256;
    constexpr std::int64_t most_bytes = 1 << 18;
    constexpr std::int64_t most_operations = 1 << 20;
    const std::int64_t elements =
        std::min(most_bytes / std::max<std::int64_t>(traffic.read, 4), most_operations / traffic.operations);
    return traffic.has_loops ? shortest : std::max(floor_power(elements), shortest);
}

Form choose_cpu_form(const runtime::Engine& engine, const ir::Kernel& kernel, const Traffic& traffic) {
    Form form{Style::cpu};
    const Sink sink = kernel.sink;
    const bool needs_order =
        (kernel.is_fold() && !kernel.fold.commutes) || sink == Sink::merge_sort || sink == Sink::key_table;
    const bool is_scalar_arithmetic = sink == Sink::store && !traffic.depends_on_position;
    // Across lanes an operator runs several times for each element, which only a sum is cheap enough for.
    const bool scans_with_operator = sink == Sink::scan && !kernel.fold.is_sum;
    // Taking structs apart into lanes and back costs more than vectors gain on light work.
    const bool only_moves_structs = !kernel.spacings.empty() && kernel.spacings[0].stride() > 1 && !traffic.has_loops &&
                                    std::ranges::none_of(kernel.nodes, is_library_call, &ir::Node::op);
    if (!needs_order && !is_scalar_arithmetic && !only_moves_structs && !scans_with_operator &&
        !traffic.has_handwritten_code && traffic.operations <= max_vector_operations) {
        form.width = narrow(std::clamp<std::int64_t>(floor_power(engine.info().float_lanes), 4, 16));
    }
    form.table_size = narrow(sink == Sink::merge_sort  ? merge_block
                             : sink == Sink::key_table ? private_keys
                                                       : private_counts);
    if (sink == Sink::scan && runtime::has_clang_atomics(engine.info()) && !engine.options().portable_kernels) {
        form.style = Style::cpu_in_one_pass;
        form.table_size = narrow(scan_block(traffic));
    }
    form.splits_double_powers = runtime::double_vectors_spoil_powers(engine.info());
    form.guards_trigonometry = runtime::large_lanes_spoil_trigonometry(engine.info());
    return form;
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
    return engine.info().max_argument_bytes / 8 - reserved_arguments;
}

Layout choose_layout(const runtime::Engine& engine, const ir::Kernel& kernel) {
    const codegen::Signature signature(kernel);
    const Traffic traffic = measure(kernel);
    Form form =
        runs_as_cpu(engine) ? choose_cpu_form(engine, kernel, traffic) : GpuChooser(engine, kernel, traffic).choose();
    form.outlines_math = std::ranges::count_if(kernel.nodes, is_library_call, &ir::Node::op) > max_inlined_calls;
    form.is_portable = engine.options().portable_kernels;
    form.has_ptx = may_use_ptx(engine);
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
    if (form.is_cpu()) return n < min_parallel_operations / layout.operations ? 1 : cpu_grid(engine);
    const std::int64_t tiles = std::max<std::int64_t>(ceil_div(n, form.tile()), 1);
    // A group's counts have 32 bits.
    if (sink == Sink::histogram) return std::min(tiles, std::max(units * histogram_groups_per_unit, (n >> 31) + 1));
    const bool takes_two_passes = (sink == Sink::compaction || sink == Sink::scan) && form.style == Style::gpu;
    const std::int64_t per_unit = layout.signature.has_loops ? looping_groups_per_unit : groups_per_unit;
    return sink == Sink::reduction || takes_two_passes ? std::min(tiles, units * per_unit) : tiles;
}

} // namespace clcoll::detail::algorithms
