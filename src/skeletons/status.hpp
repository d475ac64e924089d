#pragma once

#include "array/fiber.hpp"

namespace clcoll::detail::skeletons {

inline constexpr std::size_t max_statuses = 8;

/// Merges statuses on the device once there are several, so that a long loop does not collect them without end.
void shorten(runtime::Engine& engine, array::StatusList& statuses, std::size_t most = max_statuses);

} // namespace clcoll::detail::skeletons
