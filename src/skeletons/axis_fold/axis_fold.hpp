#pragma once

#include "skeletons/stage_launcher.hpp"

namespace clcoll::detail::skeletons {

/// Into how many segments to cut the middle of three axes, so that few long ones still fill the device.
std::int64_t count_segments(const runtime::Engine& engine, std::int64_t outer, std::int64_t n, std::int64_t inner);

/// Gives outer x segments x inner results.
array::FiberList fold_axis(runtime::Engine& engine, const Job& job, std::int64_t segments);

} // namespace clcoll::detail::skeletons
