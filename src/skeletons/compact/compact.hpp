#pragma once

#include "skeletons/stage_launcher.hpp"

namespace clcoll::detail::skeletons {

struct Compacted {
    array::FiberList values;
    array::FiberPtr count;
    /// No fewer than the count.
    std::int64_t bound;
};

/// Keeps the elements that are present, in order. Waits only if room for all of them would not fit.
/// A kernel that is limited keeps the first `most`.
Compacted compact(runtime::Engine& engine, const Job& job, std::int64_t most);

/// Only the look-back keeps both sides.
bool can_partition(const runtime::Engine& engine, std::int64_t element_bytes);
std::array<Compacted, 2> partition(runtime::Engine& engine, const Job& job);

/// Whether outputs of `n` elements can be allocated on the chance that all are needed.
bool fits_unsized(const runtime::Engine& engine, const ir::Kernel& kernel, std::int64_t n);
bool fits_unsized(const runtime::Engine& engine, std::int64_t n, std::int64_t element_bytes, std::int64_t widest_fiber);

} // namespace clcoll::detail::skeletons
