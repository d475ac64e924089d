#pragma once
// Finds what is watched in the work that is about to run, and has it recorded if a report is open.

#include "exec/observer.hpp"
#include "ir/watch.hpp"

namespace clcoll::detail::inspect {

/// It finds the watches in the maps and filters that a stage has fused, and in the body of a `parallel_for`.
const exec::Observer& watch_pass();

/// For a map that is made only to be recorded, of a function with these watches. Nothing that making it runs is
/// recorded.
void watch_map(const ir::Watches& watches, const std::function<NodePtr()>& make);

} // namespace clcoll::detail::inspect
