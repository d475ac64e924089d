#pragma once
// The sinks that reduce. Each becomes a monoid, so the skeletons know neither filters nor empty input.

#include "plan/stage.hpp"

#include <span>

namespace clcoll::detail::plan {

Stage plan_reduction(const Node& node, Reduction kind, std::span<const Type> result_types);
Stage plan_count(const Node& filtered);
/// `op(init, total)`, where `init` is a scalar.
Stage plan_fold(const Node& node, Reduction kind, const NodePtr& init, ir::Function& op);

} // namespace clcoll::detail::plan
