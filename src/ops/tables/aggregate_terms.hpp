#pragma once
// What an aggregate folds for each row of a group, and how its result follows from the totals.

#include "ops/vocabulary.hpp"

#include <clcoll/detail/core/tables.hpp>

namespace clcoll::detail::ops {

/// Those that `aggregate` folds for an input of this type. They are none for what has to see a group sorted.
SmallVector<Op> joins_of(Aggregate::Kind kind, Type type);
Row terms_of(Aggregate::Kind kind, Value x);
/// For a variance, it is the mean.
Value result_of(const Aggregate& aggregate, Type type, RowView totals, Value count);

} // namespace clcoll::detail::ops
