#pragma once

#include "array/fiber.hpp"

namespace clcoll::detail::skeletons {

inline constexpr std::size_t max_statuses = 8;
inline constexpr std::size_t merged_at_once = 4;

/// A new status, with the first failure of at most `merged_at_once` others.
array::StatusPtr merged(runtime::Engine& engine, std::span<const array::StatusPtr> statuses);
/// Merges statuses on the device once there are several, so that a long loop does not collect them without end.
void shorten(runtime::Engine& engine, array::StatusList& statuses, std::size_t most = max_statuses);

} // namespace clcoll::detail::skeletons
