#include "base/text.hpp"
#include "codegen/spelling.hpp"
#include "kernels/kernels.hpp"
#include "skeletons/grid/halos.hpp"
#include "skeletons/skeleton.hpp"

#include <fmt/core.h>

namespace clcoll::detail::skeletons {
namespace {

constexpr GpuTuning grid_tuning{128, 16, 64, 16};
constexpr std::int64_t transposed_side = 64;
/// Most of a stencil's loads and their addresses merge with those of its neighbours.
constexpr std::int64_t stencil_unrolling_factor = 2;

/// Its packets are rows.
codegen::Config over_grid(const Sizer& sizer) {
    codegen::Config config = in_power_of_two(sizer.tiled(grid_tuning));
    const bool has_edges = std::ranges::count(sizer.kernel.nodes, Op::inside, &ir::Node::op) > 0;
    if (has_edges && sizer.most_items(grid_tuning.items) < grid_tuning.items) {
        // A wide stencil gains the most from sharing its loads, so it is still unrolled away from the edges.
        Workload inside = sizer.workload;
        inside.operations = ceil_div(sizer.workload.inside_operations, stencil_unrolling_factor);
        const codegen::Config wide = in_power_of_two(Sizer{sizer.engine, sizer.kernel, inside}.tiled(grid_tuning));
        // Short of several rows it gains little, and takes long to build.
        if (wide.packets > config.packets) {
            config = wide;
            config.unrolls = false;
        }
    }
    if (sizer.kernel.traversal.rank == 1) config.packets = 1;
    return config;
}

codegen::Config with_halo(const Sizer& sizer) {
    const ir::Halo halo{sizer.kernel.traversal.rank, sizer.kernel.traversal.halo};
    std::int64_t cell_bytes = 0;
    for (const ir::Id id : sizer.kernel.traversal.cached) cell_bytes += ir::byte_size(sizer.kernel.nodes[id].type);
    codegen::Config config =
        in_power_of_two({codegen::Strategy::gpu, narrow(allowed_group_size(sizer.engine, ir::Halo::group_size))});
    std::int64_t items = items_that_fit(sizer.engine, halo, cell_bytes);
    config.unrolls = !sizer.workload.has_loops;
    while (config.unrolls && items > 1 &&
           items * sizer.workload.operations > stencil_unrolling_factor * max_unrolled_operations)
        items /= 2;
    config.packets = narrow(items);
    return config;
}

std::optional<codegen::Config> transposing(const Sizer& sizer) {
    constexpr std::int64_t least_side = 8;
    const std::int64_t group = floor_power(allowed_group_size(sizer.engine, 256));
    std::int64_t side = std::min(transposed_side, group);
    while (side * (side + 1) * value_bytes(sizer.kernel) > local_limit(sizer.engine) / 2) side /= 2;
    if (side < least_side) return std::nullopt;
    codegen::Config config{codegen::Strategy::gpu, narrow(std::min(group, side * side))};
    const std::int64_t items = side * side / config.group_size;
    config.packets = narrow(items <= sizer.most_items(grid_tuning.items) ? items : 1);
    config.table_size = narrow(side);
    return config;
}

codegen::Config grid_for_gpu(const Sizer& sizer) {
    if (!sizer.kernel.traversal.cached.empty()) return with_halo(sizer);
    return sizer.kernel.traversal.read_axis != ir::last_axis ? transposing(sizer).value_or(over_grid(sizer))
                                                             : over_grid(sizer);
}

codegen::Config grid_for_cpu(const Sizer& sizer) { return sizer.chunked(Lanes::up_to_two_vectors); }

std::string halo_text(const ir::Kernel& kernel, const codegen::Config& config) {
    std::string cached;
    for (std::size_t k = 0; k < kernel.traversal.cached.size(); ++k)
        cached +=
            fmt::format(" X(cached{}, {})", k, codegen::storage_name(kernel.nodes[kernel.traversal.cached[k]].type));
    return concatenated({codegen::definition("CACHED(X)", cached), codegen::definition("HALO", kernel.traversal.halo),
                         codegen::definition("BLOCK_COLUMNS", ir::Halo::block_columns),
                         codegen::definition("BLOCK_ROWS", ir::Halo::block_rows),
                         codegen::definition("UNROLLS", config.unrolls), kernels::halo_gpu});
}

std::string grid_text(const ir::Kernel& kernel, const codegen::Config& config) {
    using namespace kernels;
    if (!kernel.traversal.cached.empty()) return halo_text(kernel, config);
    return config.is_cpu()         ? concatenated({store_lanes, transposed, grid_cpu})
           : config.table_size > 0 ? concatenated({transposed, transposed_gpu})
                                   : concatenated({codegen::definition("UNROLLS_EDGES", config.unrolls), grid_gpu});
}

bool is_grid(const ir::Kernel& kernel) { return kernel.traversal.is_grid; }

} // namespace

extern const Skeleton grid_skeleton{"map over a grid", is_grid, grid_for_gpu, grid_for_cpu, grid_text};

} // namespace clcoll::detail::skeletons
