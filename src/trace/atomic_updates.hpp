#pragma once
// Turns `a[k] += x`, `a[k] = max(a[k], x)` and their kin into atomic updates.

#include "trace/store_log.hpp"

namespace clcoll::detail::tracing {

/// Changes nothing and gives false, unless every store to `target` is such an update, and nothing else reads what is
/// stored.
bool make_updates_atomic(Function& body, const Target& target);

} // namespace clcoll::detail::tracing
