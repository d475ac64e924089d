#pragma once

#include "skeletons/stage_launcher.hpp"

namespace clcoll::detail::skeletons {

array::FiberList merge_sort(runtime::Engine& engine, const Job& job);

/// Whether the device has room for a line of this kernel's.
bool can_sort_lines(const runtime::Engine& engine, const ir::Kernel& kernel);
/// Sorts each run of `n` positions.
array::FiberList sort_lines(runtime::Engine& engine, const Job& job, std::int64_t n);

} // namespace clcoll::detail::skeletons
