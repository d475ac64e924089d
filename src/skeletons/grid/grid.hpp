#pragma once

#include "skeletons/stage_launcher.hpp"

namespace clcoll::detail::skeletons {

/// Launches a store over a grid, whose outputs are bound.
void launch_grid(StageLauncher& launcher, const Job& job, std::span<const array::FiberPtr> outputs);

/// The least `shift` for which 2^shift reaches `count`, but no more than reaches `limit`, a power of two.
std::int64_t shift_for(std::int64_t count, std::int64_t limit);

} // namespace clcoll::detail::skeletons
