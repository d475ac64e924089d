#pragma once
// Oclgrind runs work-items one after another, but a GPU runs a warp's together. This merges a group's traces into
// steps, each one instruction for all the work-items that reach it together: those furthest back in the source go
// first, so that all meet again after each branch and at the end of each pass of a loop. A warp is a slice of a step.

#include "sites.hpp"

#include <functional>
#include <span>

namespace clcoll::explore {

/// Gets a step's site, and its lanes in the order of their work-items.
using StepVisitor = std::function<void(int site, std::span<const Lane> lanes)>;

/// Returns false if it had to stop where a trace was cut.
bool replay_in_lockstep(const GroupTrace& trace, Sites& sites, const StepVisitor& visit);

} // namespace clcoll::explore
