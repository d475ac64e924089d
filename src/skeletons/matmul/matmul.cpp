#include "skeletons/matmul/matmul.hpp"

#include "base/text.hpp"
#include "codegen/spelling.hpp"
#include "kernels/kernels.hpp"
#include "skeletons/launcher.hpp"
#include "skeletons/sizer.hpp"

#include <fmt/core.h>

#include <array>
#include <limits>

namespace clcoll::detail::skeletons {
namespace {

using codegen::definition;

constexpr std::int64_t product_group = 256;
constexpr std::int64_t block_side = 64;
constexpr std::int64_t most_tile_bytes = 36 << 10;
constexpr std::int64_t band_rows = 6;

constexpr std::int64_t least_gpu_side = 24;
constexpr std::int64_t least_cpu_side = 4;
/// A fold along an axis can share one long sum among work-items, which a tile cannot.
constexpr std::int64_t longest_lone_sum = 1 << 14;
constexpr std::int64_t most_band_rows = 96 * band_rows;
/// Each tile packs its columns anew, so there are only enough to share them evenly.
constexpr std::int64_t tiles_per_core = 16;
constexpr std::int64_t min_parallel_terms = 1 << 21;

struct Tiling {
    std::string macros;
    std::string_view skeleton;
    std::int64_t groups;
    std::int64_t group_size;
    /// For a CPU: the work-items with work, and the rows that share one packed panel.
    std::int64_t chunks = 0;
    std::int64_t height = 0;
};

std::int64_t count_tiles(const ProductSize& size, std::int64_t height, std::int64_t width) {
    return size.count * ceil_div(size.rows, height) * ceil_div(size.columns, width);
}

Tiling gpu_tiling(const runtime::Engine& engine, Type type, const ProductSize& size) {
    const bool is_large = std::min(size.rows, size.columns) > block_side &&
                          count_tiles(size, 2 * block_side, 2 * block_side) >= engine.info().compute_units;
    const std::int64_t blocks = is_large ? 2 : 1;
    return {
        concatenated({definition("BLOCK_SIDE", block_side), definition("DOWN", blocks), definition("ACROSS", blocks),
                      definition("STEP", is_large && ir::byte_size(type) == 8 ? 8 : 16),
                      definition("IS_ALIGNED", size.depth % 4 == 0 && size.columns % 4 == 0)}),
        kernels::matmul_gpu, count_tiles(size, blocks * block_side, blocks * block_side), product_group};
}

/// The accumulators fill three quarters of the vector registers, of which there are 32 with the widest vectors.
Tiling cpu_tiling(const runtime::Engine& engine, Type type, const ProductSize& size) {
    const std::int64_t floats = float_lanes(engine);
    const std::int64_t lanes = floats * 4 / ir::byte_size(type);
    const std::int64_t vectors = size.columns <= lanes ? 1 : floats == 16 && size.columns > 2 * lanes ? 4 : 2;
    const std::int64_t grid = cpu_grid(engine);
    std::int64_t height = most_band_rows;
    while (height > 8 * band_rows &&
           count_tiles(size, height, lanes * vectors) < engine.info().compute_units * tiles_per_core)
        height /= 2;
    height = ceil_div(ceil_div(size.rows, ceil_div(size.rows, height)), band_rows) * band_rows;
    const bool is_small = size.count * size.rows * size.columns < min_parallel_terms / size.depth;
    return {concatenated({definition("BAND", band_rows), definition("WIDTH", lanes), definition("VECTORS", vectors)}),
            kernels::matmul_cpu,
            grid,
            1,
            is_small ? 1 : grid,
            height};
}

} // namespace

bool tiles_pay(const runtime::Engine& engine, Type type, const ProductSize& size) {
    const bool is_cpu = runs_as_cpu(engine);
    const bool can_run = (type != Type::f64 || engine.info().has_fp64) &&
                         (is_cpu || (allowed_group_size(engine, product_group) == product_group &&
                                     local_limit(engine) >= most_tile_bytes));
    const bool is_one_long_sum =
        size.depth > longest_lone_sum && count_tiles(size, block_side, block_side) < engine.info().compute_units / 4;
    return can_run && size.count > 0 && size.depth > 0 && !is_one_long_sum &&
           std::min(size.rows, size.columns) >= (is_cpu ? least_cpu_side : least_gpu_side) &&
           std::max({size.rows, size.depth, size.columns}) < std::numeric_limits<std::int32_t>::max() / 2;
}

array::FiberPtr multiply(runtime::Engine& engine, const array::Fiber& a, const array::Fiber& b,
                         const ProductSize& size) {
    using runtime::by_value;
    // Unsigned arithmetic wraps, and gives the same bits.
    const Type type = ir::is_float(a.type) ? a.type : ir::unsigned_of_size(ir::byte_size(a.type));
    const Tiling tiling = runs_as_cpu(engine) ? cpu_tiling(engine, type, size) : gpu_tiling(engine, type, size);
    const std::string key = fmt::format(
        "// matmul\n{}{}{}{}", type == Type::f64 ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "",
        definition("Number", codegen::storage_name(type)), definition("GROUP", tiling.group_size), tiling.macros);
    Launcher launcher(engine);
    runtime::Program& program = launcher.program(key, {kernels::common, tiling.skeleton});
    launcher.inherit(a.statuses());
    launcher.inherit(b.statuses());
    launcher.merge_statuses();
    array::FiberPtr product = array::make_fiber(engine, a.type, size.count * size.rows * size.columns);
    launcher.pass_statuses_to({&product, 1});
    SmallVector<runtime::Argument, 9> arguments{
        runtime::reads(a.buffer()), runtime::reads(b.buffer()), runtime::writes(product->buffer()),
        by_value(size.rows),        by_value(size.depth),       by_value(size.columns)};
    if (tiling.chunks > 0)
        arguments.insert(arguments.end(), {by_value(size.count), by_value(tiling.chunks), by_value(tiling.height)});
    launcher.launch(program, as_span(arguments), tiling.groups, tiling.group_size);
    return product;
}

} // namespace clcoll::detail::skeletons
