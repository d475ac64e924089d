#include "skeletons/sizer.hpp"

#include "runtime/devices/quirks.hpp"

namespace clcoll::detail::skeletons {

using codegen::Config;
using codegen::Strategy;

std::int64_t Sizer::most_items(std::int64_t wanted) const {
    return workload.has_loops ? 1 : std::clamp<std::int64_t>(max_unrolled_operations / workload.operations, 1, wanted);
}

Config Sizer::tiled(const GpuTuning& tuning, const std::function<std::int64_t(std::int64_t)>& local_bytes) const {
    constexpr std::int64_t access_bytes = 16;
    const std::int64_t held = std::max({workload.read, kernel.is_reduction() ? 0 : workload.computed, std::int64_t{1}});
    const std::int64_t most = floor_power(most_items(tuning.items));
    // A whole access is worth more registers than the budget gives, up to a point.
    const std::int64_t width =
        std::min({access_bytes / workload.widest_access, tuning.max_width, most, floor_power(256 / held)});
    std::int64_t items = std::clamp(floor_power(tuning.bytes / held), width, most);
    std::int64_t group = allowed_group_size(engine, tuning.group_size);
    const auto is_too_large = [&] {
        return group * ((local_bytes ? local_bytes(items) : 0) + struct_bytes(kernel, kernel.tally().terms)) >
               local_limit(engine);
    };
    while (items > 1 && is_too_large()) items /= 2;
    while (group > 1 && is_too_large()) group /= 2;
    Config config{Strategy::gpu, narrow(group), narrow(std::min(width, items))};
    config.packets = narrow(items) / config.width;
    return config;
}

Config Sizer::folding(const GpuTuning& tuning) const {
    return tiled(tuning, [this](std::int64_t /*items*/) { return value_bytes(kernel); });
}

std::optional<Config> Sizer::looking_back(Config config) const {
    config.strategy = Strategy::look_back;
    config.group_size -= config.group_size % narrow(ptx_warp_size);
    return may_use_ptx(engine) && config.group_size > 0 ? std::optional(config) : std::nullopt;
}

Config Sizer::chunked(Lanes lanes, std::int64_t table_size) const {
    constexpr std::int64_t max_vector_operations = 4096;
    Config config{Strategy::cpu};
    config.table_size = narrow(table_size);
    // Taking structs apart into lanes and back costs more than vectors gain on light work.
    const bool only_moves_structs = kernel.spacing(0).stride() > 1 && !workload.has_loops &&
                                    std::ranges::none_of(kernel.nodes, is_library_call, &ir::Node::op);
    if (lanes == Lanes::one || only_moves_structs || kernel.prefers_scalars || workload.has_handwritten_code ||
        workload.operations > max_vector_operations)
        return config;
    // A long chain of dependent operations leaves a core's units idle, and a second vector fills them, if both fit in
    // AVX2's 16 registers. OpenCL has no vector of more than 16 lanes.
    constexpr std::int64_t fewest_operations = 16;
    constexpr std::int64_t most_operations = 1024;
    constexpr std::size_t most_kept_values = 3;
    const bool takes_two = lanes == Lanes::up_to_two_vectors && float_lanes(engine) == 8 &&
                           workload.operations >= fewest_operations && workload.operations <= most_operations &&
                           !workload.has_doubles && workload.kept_values <= most_kept_values;
    config.width = narrow(float_lanes(engine) * (takes_two ? 2 : 1));
    return config;
}

// With fewer instructions for each line of memory, a core has more lines on their way.
Config Sizer::folding_chunks(Lanes lanes) const {
    constexpr std::int64_t most_operations = 40;
    constexpr std::int32_t vectors_in_run = 16; // RUN in fold_lanes.cl.
    Config config = chunked(lanes);
    if (config.width > 1 && workload.read > 0 && !workload.has_loops && workload.operations <= most_operations)
        config.packets = vectors_in_run;
    return config;
}

// A block is read twice, the second time from the cache. Costly elements make shorter ones, to share them evenly.
Config Sizer::in_one_pass(Config config) const {
    constexpr std::int64_t shortest = 256;
    constexpr std::int64_t most_bytes = 1 << 18;
    constexpr std::int64_t most_operations = 1 << 20;
    if (!runtime::has_clang_atomics(engine.info()) || engine.options().portable_kernels) return config;
    const std::int64_t elements =
        std::min(most_bytes / std::max<std::int64_t>(workload.read, 4), most_operations / workload.operations);
    config.strategy = Strategy::cpu_in_one_pass;
    config.table_size = narrow(workload.has_loops ? shortest : std::max(floor_power(elements), shortest));
    return config;
}

} // namespace clcoll::detail::skeletons
