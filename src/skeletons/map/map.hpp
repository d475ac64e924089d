#pragma once

#include "skeletons/stage_launcher.hpp"

namespace clcoll::detail::skeletons {

/// Writes the stage's values to `outputs`, from `offset` on. An output may be an input that is read in order.
/// Gives the pieces of its tally.
array::FiberList map(runtime::Engine& engine, const Job& job, std::span<const array::FiberPtr> outputs,
                     std::int64_t offset = 0);

} // namespace clcoll::detail::skeletons
