#pragma once

#include "skeletons/stage_launcher.hpp"

namespace clcoll::detail::skeletons {

/// A look-back gives the state of each tile a memory sector of its own. Neighbours that poll a shared one slow its
/// writers by a fifth.
inline constexpr std::int64_t tile_state_bytes = 32;

struct Compacted {
    array::FiberList values;
    array::FiberPtr count;
    /// No fewer than the count.
    std::int64_t bound;
};

/// Keeps the elements that are present, in order. Waits only if room for all of them would not fit.
Compacted compact(runtime::Engine& engine, const Job& job);

/// Whether outputs of `n` elements can be allocated on the chance that all are needed.
bool fits_unsized(const runtime::Engine& engine, const ir::Kernel& kernel, std::int64_t n);
bool fits_unsized(const runtime::Engine& engine, std::int64_t n, std::int64_t element_bytes, std::int64_t widest_fiber);

} // namespace clcoll::detail::skeletons
