#pragma once
// Proves that no two items of a `parallel_for` write to one element, from indices such as `i * columns + k`.

#include "ir/function.hpp"

#include <span>

namespace clcoll::detail::ir {

/// `indices` are those of all writes to one array, in a body whose parameters are a position within `extents`.
/// False means only that there is no proof.
bool are_private_places(const Function& body, std::span<const Id> indices, std::span<const std::int64_t> extents);

} // namespace clcoll::detail::ir
