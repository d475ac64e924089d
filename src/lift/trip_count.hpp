#pragma once
// Machine code ends a loop by comparing a pointer or an index in each step. A driver unrolls a loop, and so overlaps
// its loads, only if it sees the number of steps beforehand.

#include "lift/ledger.hpp"

namespace clcoll::detail::lifting {

/// Sets `trips` and `counted_conditions` from the conditions in `goes_on` in which only `counter` changes.
void find_trip_count(LoopTerms& loop, Term counter);

} // namespace clcoll::detail::lifting
