#pragma once
// The sizes that suit a stage on a device, as far as all skeletons choose them alike.

#include "skeletons/tuning.hpp"
#include "skeletons/workload.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <optional>

namespace clcoll::detail::skeletons {

/// The skeletons' figures were measured on the H100 and H200.
struct GpuTuning {
    std::int64_t group_size;
    /// The most elements, and the most bytes of them, that a work-item holds at once.
    std::int64_t items;
    std::int64_t bytes;
    std::int64_t max_width;
};

/// Unrolling stops at this many operations, which keeps builds short and the code in its cache.
inline constexpr std::int64_t max_unrolled_operations = 2048;

/// How many elements a CPU computes at once.
enum class Lanes : std::uint8_t {
    one,
    vector,
    /// Two vectors where that fills idle units.
    up_to_two_vectors
};

struct Sizer {
    /// For a GPU. `local_bytes(items)` is the local memory that each work-item needs.
    codegen::Config tiled(const GpuTuning& tuning,
                          const std::function<std::int64_t(std::int64_t)>& local_bytes = nullptr) const;
    /// The same, where each work-item has one value in local memory.
    codegen::Config folding(const GpuTuning& tuning) const;
    /// Empty on a device that promises no order between groups.
    std::optional<codegen::Config> looking_back(codegen::Config config) const;
    /// The elements that a work-item's code can be unrolled for, up to `wanted`.
    std::int64_t most_items(std::int64_t wanted) const;

    /// For a CPU. A stage that cannot use vectors gets none.
    codegen::Config chunked(Lanes lanes, std::int64_t table_size = 0) const;
    /// The same for a fold, whose loop is unrolled if it does little but read.
    codegen::Config folding_chunks(Lanes lanes) const;
    /// `config` in blocks that are read from memory once, if the driver allows that.
    codegen::Config in_one_pass(codegen::Config config) const;

    const runtime::Engine& engine;
    const ir::Kernel& kernel;
    Workload workload;
};

inline std::int64_t floor_power(std::int64_t value) {
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(value, 1))));
}

/// Of the vectors that CPU skeletons use.
inline std::int64_t float_lanes(const runtime::Engine& engine) {
    return std::clamp<std::int64_t>(floor_power(engine.info().float_lanes), 4, 16);
}

inline std::int32_t narrow(std::int64_t value) { return static_cast<std::int32_t>(value); }

inline codegen::Config in_power_of_two(codegen::Config config) {
    config.group_size = narrow(floor_power(config.group_size));
    return config;
}

inline std::int64_t local_limit(const runtime::Engine& engine) { return engine.info().local_memory_bytes - 256; }

} // namespace clcoll::detail::skeletons
