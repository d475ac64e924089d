#pragma once
// Tells a type's own `==` that compares every field, as a defaulted one does, from one that takes different fields for
// equal.

#include "ir/function.hpp"

namespace clcoll::detail::ir {

/// `function` takes the `width` fields of one value, and then those of another. False also where it cannot be told.
bool implies_equal_fields(const Function& function, std::size_t width);

} // namespace clcoll::detail::ir
