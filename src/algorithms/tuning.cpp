#include "algorithms/tuning.hpp"

#include "runtime/quirks.hpp"

#include <algorithm>
#include <bit>

namespace clcoll::detail::algorithms {
namespace {

using codegen::Form;
using codegen::Skeleton;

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
constexpr std::int64_t groups_per_unit = 16;
/// Long-running groups end unevenly, so there are more of them to fill the gaps.
constexpr std::int64_t looping_groups_per_unit = 64;

constexpr std::int64_t access_bytes = 16;
/// Unrolling stops at this many operations, which keeps builds short and the code in its cache.
constexpr std::int64_t max_unrolled_operations = 2048;
constexpr std::int64_t long_operation = 16;
constexpr std::int64_t max_inlined_calls = 32;
constexpr std::int64_t warp_size = 32;
/// The first generation with the memory-order instructions of the look-back.
constexpr int min_ptx_level = 70;

constexpr std::int64_t max_vector_operations = 4096;
/// PoCL's first thread takes one chunk more than its share, so chunks are kept small.
constexpr std::int64_t chunks_per_core = 64;
/// Less work than this is not worth sharing between threads.
constexpr std::int64_t min_parallel_operations = 1 << 18;

/// A loop's length is not known here, so it is taken for a long one.
constexpr std::int64_t assumed_trips = 1024;
constexpr std::int32_t private_room = 8192;

/// Room for the skeleton's own arguments, the statuses, the pack and its table.
constexpr std::int64_t reserved_arguments = 10;

std::int64_t floor_power(std::int64_t value) {
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(value, 1))));
}

/// The bytes of one element that a stage reads in order, and that it computes.
struct Traffic {
    std::int64_t read = 0;
    std::int64_t computed = 0;
    std::int64_t widest_access = 1;
    bool depends_on_position = false;
    bool has_loops = false;
    bool has_handwritten_code = false;
    /// Weighed by the code each becomes.
    std::int64_t operations = 0;
};

Traffic measure(const ir::Kernel& kernel) {
    Traffic traffic;
    for (const ir::Node& node : kernel.nodes) {
        traffic.depends_on_position = traffic.depends_on_position || node.op == Op::stream || node.op == Op::index;
        traffic.has_loops = traffic.has_loops || node.op == Op::loop;
        traffic.has_handwritten_code = traffic.has_handwritten_code || node.op == Op::external;
        const bool is_long =
            node.op == Op::load || node.op == Op::external || node.touches_output() || is_library_call(node.op);
        traffic.operations += is_long ? long_operation : 1;
        if (node.op != Op::stream) continue;
        traffic.read += ir::byte_size(node.type);
        traffic.widest_access = std::max(traffic.widest_access, ir::byte_size(node.type));
    }
    for (const ir::Id value : kernel.values) {
        const std::int64_t bytes = ir::byte_size(kernel.nodes[value].type);
        traffic.computed += bytes;
        if (!kernel.is_fold()) traffic.widest_access = std::max(traffic.widest_access, bytes);
    }
    return traffic;
}

/// `local_bytes(items)` is the local memory that each work-item needs.
template <class LocalBytes>
Form gpu_form(Skeleton skeleton, const GpuTuning& tuning, const runtime::Engine& engine, const ir::Kernel& kernel,
              const Traffic& traffic, const LocalBytes& local_bytes) {
    const std::int64_t held = std::max({traffic.read, kernel.is_fold() ? 0 : traffic.computed, std::int64_t{1}});
    const std::int64_t most =
        traffic.has_loops ? 1 : floor_power(std::min(tuning.items, max_unrolled_operations / traffic.operations));
    // A whole access is worth more registers than the budget gives, up to a point.
    const std::int64_t width =
        std::min({access_bytes / traffic.widest_access, tuning.max_width, most, floor_power(256 / held)});
    std::int64_t items = std::clamp(floor_power(tuning.bytes / held), width, most);

    std::int64_t group = std::min(tuning.group_size, engine.info().max_group_size);
    if (engine.options().max_group_size > 0) group = std::min(group, engine.options().max_group_size);
    const std::int64_t local_limit = engine.info().local_memory_bytes - 256;
    while (items > 1 && group * local_bytes(items) > local_limit) items /= 2;
    while (group > 1 && group * local_bytes(items) > local_limit) group /= 2;

    Form form{skeleton, static_cast<std::int32_t>(group), static_cast<std::int32_t>(std::min(width, items))};
    form.packets = static_cast<std::int32_t>(items) / form.width;
    return form;
}

bool may_use_ptx(const runtime::Engine& engine) {
    return engine.info().ptx_level >= min_ptx_level && !engine.options().portable_kernels;
}

Form choose_gpu_form(const runtime::Engine& engine, const ir::Kernel& kernel, const Traffic& traffic) {
    if (kernel.has_statements())
        return gpu_form(Skeleton::each_gpu, each_tuning, engine, kernel, traffic, [](std::int64_t) { return 0; });
    if (kernel.is_fold()) {
        const std::int64_t accumulator = 8 * std::ssize(kernel.values);
        return gpu_form(Skeleton::reduce_gpu, reduce_tuning, engine, kernel, traffic,
                        [&](std::int64_t) { return accumulator; });
    }
    if (kernel.presence == ir::no_id) {
        const GpuTuning& tuning = traffic.read <= traffic.widest_access ? one_input_map_tuning : map_tuning;
        return gpu_form(Skeleton::map_gpu, tuning, engine, kernel, traffic, [](std::int64_t) { return 0; });
    }
    if (may_use_ptx(engine)) {
        Form form =
            gpu_form(Skeleton::compact_look_back, look_back_tuning, engine, kernel, traffic, [&](std::int64_t items) {
                return std::min(items, 4 * look_back_tuning.max_width) * traffic.computed;
            });
        form.group_size -= form.group_size % static_cast<std::int32_t>(warp_size);
        if (form.group_size > 0) return form;
    }
    return gpu_form(Skeleton::compact_gpu, compact_tuning, engine, kernel, traffic,
                    [&](std::int64_t items) { return items * traffic.computed + 8; });
}

Form choose_cpu_form(const runtime::Engine& engine, const ir::Kernel& kernel, const Traffic& traffic) {
    Form form{kernel.has_statements()        ? Skeleton::each_cpu
              : kernel.is_fold()             ? Skeleton::reduce_cpu
              : kernel.presence == ir::no_id ? Skeleton::map_cpu
                                             : Skeleton::compact_cpu};
    const bool needs_order = kernel.is_fold() && !kernel.fold.commutes;
    const bool is_scalar_arithmetic = form.skeleton == Skeleton::map_cpu && !traffic.depends_on_position;
    if (!needs_order && !is_scalar_arithmetic && !traffic.has_handwritten_code &&
        traffic.operations <= max_vector_operations) {
        form.width = static_cast<std::int32_t>(std::clamp<std::int64_t>(floor_power(engine.info().float_lanes), 4, 16));
    }
    form.private_room = private_room;
    form.splits_double_powers = runtime::double_vectors_spoil_powers(engine.info());
    form.guards_trigonometry = runtime::large_lanes_spoil_trigonometry(engine.info());
    return form;
}

} // namespace

Layout choose_layout(const runtime::Engine& engine, const ir::Kernel& kernel) {
    const codegen::Signature signature(kernel);
    const runtime::DeviceInfo& device = engine.info();
    const Traffic traffic = measure(kernel);
    Form form = device.is_cpu && !device.is_gpu ? choose_cpu_form(engine, kernel, traffic)
                                                : choose_gpu_form(engine, kernel, traffic);
    form.outlines_math = std::ranges::count_if(kernel.nodes, is_library_call, &ir::Node::op) > max_inlined_calls;
    form.is_portable = engine.options().portable_kernels;
    form.has_ptx = may_use_ptx(engine);
    form.posts_results = form.skeleton == Skeleton::reduce_gpu && engine.has_mailbox();
    const std::int64_t room = device.max_argument_bytes / 8 - reserved_arguments;
    if (static_cast<std::int64_t>(signature.argument_count()) > room)
        form.direct_buffers = static_cast<std::int32_t>(room);
    return {signature, form, traffic.operations * (traffic.has_loops ? assumed_trips : 1)};
}

std::int64_t cpu_grid(const runtime::Engine& engine) { return engine.info().compute_units * chunks_per_core; }

std::int64_t choose_groups(const runtime::Engine& engine, const Layout& layout, std::int64_t n) {
    const Form& form = layout.form;
    const std::int64_t units = engine.info().compute_units;
    if (form.is_cpu()) return n < min_parallel_operations / layout.operations ? 1 : cpu_grid(engine);
    const std::int64_t tiles = std::max<std::int64_t>(ceil_div(n, form.tile()), 1);
    const std::int64_t per_unit = layout.signature.has_loops ? looping_groups_per_unit : groups_per_unit;
    const bool has_fixed_grid = form.skeleton == Skeleton::reduce_gpu || form.skeleton == Skeleton::compact_gpu;
    return has_fixed_grid ? std::min(tiles, units * per_unit) : tiles;
}

} // namespace clcoll::detail::algorithms
