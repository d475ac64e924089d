#pragma once
// The sums from which a variance follows accurately, at any magnitude.

#include "exec/rows.hpp"
#include "ops/vocabulary.hpp"

namespace clcoll::detail::ops {

inline constexpr std::size_t moment_count = 4;

/// What one element adds to the sums. `mean` need only be near the true one.
Row moments_of(Value x, Value mean);
Value variance_of(RowView sums, Value count);
/// A double cannot hold every integer of 64 bits, so those become their exact distances from one of them first.
Value distance_as_double(Value x, Value pivot);

} // namespace clcoll::detail::ops
