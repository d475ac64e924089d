#pragma once
// Tries an operator on sample values, to see whether `op(op(a, b), c)` equals `op(a, op(b, c))`.

#include "ir/function.hpp"

#include <span>

namespace clcoll::detail::ir {

enum class Associativity : std::uint8_t {
    /// No sample spoke against it, and the samples took each of its decisions both ways.
    found,
    /// It may still hold on the data, and trying that does no harm.
    doubtful,
    /// Its loops might never end on a partial total.
    unsafe_to_try
};

/// Whether the function, whose parameters are a total with fibers `types` and then an element, uses the element only
/// after converting it to those types. It can then join two totals too.
bool takes_totals(const Function& function, std::span<const Type> types);

Associativity test_associativity(const Function& function, std::span<const Type> types);

} // namespace clcoll::detail::ir
