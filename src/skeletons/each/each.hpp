#pragma once

#include "skeletons/stage_launcher.hpp"

namespace clcoll::detail::skeletons {

/// Runs the stage's statements at every position of `extents`, none of which is zero.
void run_each(runtime::Engine& engine, const Job& job, std::span<const std::int64_t> extents,
              std::span<const array::FiberPtr> outputs);

} // namespace clcoll::detail::skeletons
