#pragma once

#include "ir/function.hpp"

namespace clcoll::detail::exec {

/// Stores any capture that has reached a limit of fusion.
void bound_captures(ir::Function& function);

} // namespace clcoll::detail::exec
