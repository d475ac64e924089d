#pragma once
// Runs the passes that can be fused: stores, reductions and scans. A stage that is launched at its call and a step of a
// schedule go the same way from here.

#include "exec/bound_stage.hpp"

#include <functional>

namespace clcoll::detail::exec {

/// Gives old memory that an array of this number may overwrite, or null.
using Reuse = std::function<array::FiberPtr(std::size_t)>;

struct Launched {
    array::FiberList outputs;
    /// A fiber for each field of the tally, with an element for each piece.
    array::FiberList tally;
};

Launched launch(runtime::Engine& engine, const skeletons::Job& job, const Reuse& reuse = nullptr);

/// Gives the stage's outputs. Inside `fuse` it is held back if it can be, and the schedule then decides on reuse.
array::FiberList execute(const BoundStage& stage, const Reuse& reuse = nullptr);

} // namespace clcoll::detail::exec
