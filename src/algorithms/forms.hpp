#pragma once
// The form of each skeleton, by class of device.

#include "algorithms/traffic.hpp"
#include "algorithms/tuning.hpp"

#include <algorithm>
#include <bit>

namespace clcoll::detail::algorithms {

codegen::Form choose_gpu_form(const runtime::Engine& engine, const ir::Kernel& kernel, const Traffic& traffic);
codegen::Form choose_cpu_form(const runtime::Engine& engine, const ir::Kernel& kernel, const Traffic& traffic);

inline std::int64_t floor_power(std::int64_t value) {
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(value, 1))));
}

/// Of the vectors that CPU skeletons use.
inline std::int64_t float_lanes(const runtime::Engine& engine) {
    return std::clamp<std::int64_t>(floor_power(engine.info().float_lanes), 4, 16);
}

inline std::int32_t narrow(std::int64_t value) { return static_cast<std::int32_t>(value); }

inline std::int64_t local_limit(const runtime::Engine& engine) { return engine.info().local_memory_bytes - 256; }

} // namespace clcoll::detail::algorithms
