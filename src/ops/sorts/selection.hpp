#pragma once

#include "ops/vocabulary.hpp"

namespace clcoll::detail::ops {

/// What `sort` would put at these positions, which ascend. The input has `n` elements. Waits.
NodePtr select_ranks(NodePtr input, std::int64_t n, std::span<const std::int64_t> ranks, Direction direction);

/// NumPy's linear rule, for the point that is `fraction` of the way from `a` to `b`. All three have one type.
Value interpolated(Value a, Value b, Value fraction);

/// Throws `UsageError` unless it is from 0 to 1.
void require_fraction(const char* operation, double fraction);

} // namespace clcoll::detail::ops
