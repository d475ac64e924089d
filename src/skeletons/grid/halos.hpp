#pragma once
// Which stencils read their neighbours from local memory.

#include "ir/halo.hpp"
#include "runtime/engine.hpp"

#include <cstdint>
#include <span>

namespace clcoll::detail::skeletons {

/// What a stencil reads at each position.
struct Neighbourhood {
    std::int64_t radius;
    std::int64_t taps;
    /// Whether a loop gives its offsets, so that neighbouring positions cannot share loads in registers.
    bool is_looped;
    std::int64_t element_bytes;
};

/// The halo that a stencil gains by, or one of no width.
ir::Halo choose_halo(const runtime::Engine& engine, std::span<const std::int64_t> extents, const Neighbourhood& reads);
/// How much of the local memory its smallest block takes, where a cell has these bytes.
double share_of_local_memory(const runtime::Engine& engine, const ir::Halo& halo, std::int64_t cell_bytes);
/// The positions of each work-item in its largest block.
std::int64_t items_that_fit(const runtime::Engine& engine, const ir::Halo& halo, std::int64_t cell_bytes);

} // namespace clcoll::detail::skeletons
