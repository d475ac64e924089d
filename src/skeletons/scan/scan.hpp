#pragma once

#include "skeletons/stage_launcher.hpp"

namespace clcoll::detail::skeletons {

/// Gives the pieces of its tally.
array::FiberList scan(runtime::Engine& engine, const Job& job, std::span<const array::FiberPtr> outputs);

} // namespace clcoll::detail::skeletons
