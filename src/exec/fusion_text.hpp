#pragma once

#include "graph/stage.hpp"

#include <string>

namespace clcoll::detail::exec {

/// What a stage has fused, from its inputs on, and why it goes back no further. One line to each step.
std::string fusion_text(const graph::Stage& stage);

} // namespace clcoll::detail::exec
