#pragma once
// Finds what is watched in the work that is about to run, and has it recorded if a report is open.

#include "exec/statements.hpp"
#include "ir/watch.hpp"

namespace clcoll::detail::exec {

/// For the maps and filters that the stage has fused.
void watch_stage(const graph::Stage& stage);

/// For a map that is made only to be recorded, of a function with these watches. Nothing that making it runs is
/// recorded.
void watch_map(const ir::Watches& watches, const std::function<NodePtr()>& make);

/// For a body that stores, before it has. `like` is null, or has the length that it stops at.
void watch_statements(const Statements& running, std::span<const std::int64_t> extents, const graph::Node* like);

} // namespace clcoll::detail::exec
