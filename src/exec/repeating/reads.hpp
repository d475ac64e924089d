#pragma once
// A step of `iterate_on_device` is recorded once, so the user's code must not depend on anything that it reads there.

#include "base/restore.hpp"
#include "graph/node.hpp"

namespace clcoll::detail::exec {

inline constinit thread_local bool is_in_step = false;
/// Where each step is called, the host knows its number. That is refused all the same, so that programs are portable.
inline constinit thread_local const graph::Node* step_number = nullptr;

/// Throws `TraceError` while `is_in_step`.
void refuse_in_step();

} // namespace clcoll::detail::exec
