#pragma once
// The host's side of skeletons/collectives/warp.cl.

#include "runtime/engine.hpp"

#include <cstdint>
#include <string>

namespace clcoll::detail::skeletons {

inline constexpr std::int64_t ptx_warp_size = 32;

bool may_use_ptx(const runtime::Engine& engine);

/// The lanes that can shuffle with each other in a group of that size, or 0 if none can.
std::int32_t shuffling_lanes(const runtime::Engine& engine, std::int64_t group_size);

/// The form of warp.cl for so many `shuffling_lanes`.
std::string warp_text(std::int32_t lanes, bool has_ptx);

} // namespace clcoll::detail::skeletons
