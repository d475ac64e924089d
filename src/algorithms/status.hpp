#pragma once

#include "array/fiber.hpp"

namespace clcoll::detail::algorithms {

/// Merges statuses on the device once there are several, so that a long loop does not collect them without end.
void shorten(runtime::Engine& engine, array::StatusList& statuses);

} // namespace clcoll::detail::algorithms
