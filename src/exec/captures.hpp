#pragma once

#include "graph/build.hpp"

namespace clcoll::detail::exec {

/// Stores any capture that has reached a limit of fusion.
/// If `engine` is a member of a team, the team's arrays become its own copies of them.
void bound_captures(ir::Function& function, const graph::EnginePtr& engine);
/// Takes the captures, ready to be read from `positions` places. Throws if one is not of `engine`'s context.
graph::NodeList bind_captures(ir::Function& function, std::int64_t positions, graph::EnginePtr engine);

/// `trace_function`, or with no site a plain trace of a function that holds nothing of the user's.
FunctionPtr trace_at(LambdaSite* site, std::span<const Type> params, std::size_t result_count, Body body,
                     tracing::StoreLog* stores);

} // namespace clcoll::detail::exec
