#pragma once

#include <clcoll/detail/trace.hpp>

namespace clcoll::detail {

// `type` is a float type, and the other operands are 64-bit unsigned integers.
Value draw_uniform(Type type, Value seed, Value i, Value draw);
Value draw_normal(Type type, Value seed, Value i, Value draw);

/// An unsigned integer below `count`, or with a `count` of zero any.
Value draw_below(Value count, Value seed, Value i, Value draw);

} // namespace clcoll::detail
