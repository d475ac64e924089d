#pragma once
// Which skeleton runs a stage, and every size it is run with.

#include "base/rounding.hpp"
#include "codegen/config.hpp"
#include "codegen/signature.hpp"
#include "runtime/engine.hpp"
#include "skeletons/warps.hpp"

#include <cstdint>

namespace clcoll::detail::skeletons {

/// The work-items whose reads of neighbouring elements a GPU serves together.
inline constexpr std::int64_t warp_size = 32;

/// How many groups a GPU launches for the tiles of a pass.
enum class Groups : std::uint8_t {
    one_for_each_tile,
    /// Enough to fill the device, each of which takes many tiles. With a look-back, one for each tile.
    enough,
    /// Fewer still, since each ends by merging a table of its own.
    few
};

struct Specialization {
    codegen::Signature signature;
    codegen::Config config;
    /// The work of one element.
    std::int64_t operations;
    Groups groups;
    /// Whether its time follows from `operations` and the length.
    bool has_known_cost;
};

/// Depends on the graph and the device, never on a length, so that a new length builds nothing.
Specialization choose_specialization(const runtime::Engine& engine, const ir::Kernel& kernel);

/// The number of groups for `n` elements.
std::int64_t choose_groups(const runtime::Engine& engine, const Specialization& specialization, std::int64_t n);

/// The groups of every launch on a CPU, however few have work: see `aborts_on_overlapping_grids`.
std::int64_t cpu_grid(const runtime::Engine& engine);
/// That grid, on which a CPU kernel that is given zero chunks does nothing.
std::optional<runtime::NdRange> idle_cpu_grid(const runtime::Engine& engine);

bool runs_as_cpu(const runtime::Engine& engine);
/// `wanted`, or as much of it as the device and the options allow.
std::int64_t allowed_group_size(const runtime::Engine& engine, std::int64_t wanted);
/// The 32-bit words of a table in local memory: a power of two.
std::int64_t counting_table_size(const runtime::Engine& engine);
/// A stage with more has them packed.
std::int64_t most_direct_arguments(const runtime::Engine& engine);

} // namespace clcoll::detail::skeletons
