#pragma once
// What to do where several items of a `parallel_for` may write to one element.

#include "trace/store_log.hpp"

#include <span>
#include <vector>

namespace clcoll::detail::tracing {

/// Makes updates atomic where it can. Gives the targets that could still lose an update, or end with an element whose
/// fields come from different items.
std::vector<Target> protect_updates(Function& body, const StoreLog& log, std::span<const std::int64_t> extents);

/// A copy of `body` in which an item claims each element of `contested` before it writes there. It has more outputs
/// after the log's: for each of those targets an array of zeros of type `owner`, and then one `i64` that is zero unless
/// two items claimed one element. The copy has no captures of its own.
Function with_claims(const Function& body, const StoreLog& log, std::span<const Target> contested,
                     std::span<const std::int64_t> extents, Type owner);

} // namespace clcoll::detail::tracing
