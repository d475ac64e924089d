#pragma once
// A team's stored nodes that are not in parts. Each process has a copy on its home.

#include "graph/build.hpp"
#include "split/collectives.hpp"

namespace clcoll::detail::split {

/// The fibers and the mask, as the fibers of an array that is as long as they are.
NodePtr unmasked(const graph::Node& stored, const graph::EnginePtr& engine);
/// Undoes `unmasked`, for a copy of its fibers.
NodePtr masked_like(const graph::Node& stored, const NodePtr& copy, graph::Length length);

/// The same stored fibers, under an engine that shares their memory: a team's, or that of its home.
NodePtr relabelled(const graph::Node& stored, const graph::EnginePtr& engine, const char* collected_by = nullptr);

/// The first process's copy, on every home. Copies that differed would each be read as a part of one array.
NodePtr as_in_first_process(Team& team, const NodePtr& stored);
/// What each home has computed by the same steps, as the team's.
NodePtr common_result(const graph::EnginePtr& leader, const NodePtr& stored, const char* collected_by);

} // namespace clcoll::detail::split
