#include "skeletons/grid/halos.hpp"

#include "skeletons/sizer.hpp"

namespace clcoll::detail::skeletons {
namespace {

// Measured on the H200. Along one axis the cache always does as well.
constexpr std::int64_t fewest_plain_taps_in_plane = 100;
constexpr std::int64_t fewest_plain_taps_in_space = 25;
/// How often a cell must be read to repay filling it.
constexpr std::int64_t fewest_reads_of_cell = 4;
constexpr std::int64_t most_block_items = 8;

/// Most of a block over a thinner array would be idle.
bool fills_a_block(std::span<const std::int64_t> extents) {
    return extents.size() > 1 && extents.back() >= ir::Halo::block_columns &&
           std::ranges::min(extents) >= ir::Halo::block_rows;
}

} // namespace

ir::Halo choose_halo(const runtime::Engine& engine, std::span<const std::int64_t> extents, const Neighbourhood& reads) {
    if (runs_as_cpu(engine) || !fills_a_block(extents) || reads.radius > ir::Halo::widest) return {};
    const bool is_plane = extents.size() == 2;
    if (!reads.is_looped && reads.taps < (is_plane ? fewest_plain_taps_in_plane : fewest_plain_taps_in_space))
        return {};
    // A power of two, so that a loop over any radius needs few kernels.
    const auto width = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(reads.radius)));
    const ir::Halo halo{std::ssize(extents), std::max<std::int64_t>(width, is_plane ? 2 : 1)};
    if (share_of_local_memory(engine, halo, reads.element_bytes) > 1) return {};
    const std::int64_t items = items_that_fit(engine, halo, reads.element_bytes);
    return reads.taps * items * ir::Halo::group_size >= fewest_reads_of_cell * halo.cells(items) ? halo : ir::Halo{};
}

double share_of_local_memory(const runtime::Engine& engine, const ir::Halo& halo, std::int64_t cell_bytes) {
    return static_cast<double>(halo.cells(1) * cell_bytes) / static_cast<double>(local_limit(engine));
}

std::int64_t items_that_fit(const runtime::Engine& engine, const ir::Halo& halo, std::int64_t cell_bytes) {
    std::int64_t items = most_block_items;
    while (items > 1 && halo.cells(items) * cell_bytes > local_limit(engine)) items /= 2;
    return items;
}

} // namespace clcoll::detail::skeletons
