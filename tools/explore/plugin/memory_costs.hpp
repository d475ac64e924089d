#pragma once
// What one access by one warp costs on a GPU.

#include "trace.hpp"

#include <span>

namespace clcoll::explore {

struct BankCost {
    /// The most words that one bank has to serve in turn; 1 is no conflict.
    std::uint64_t ways = 1;
    /// The turns beyond the first.
    std::uint64_t conflicts = 0;
};

/// Banks are 4 bytes wide, and each buffer starts at the first. Lanes that share a word share a turn, unless they are
/// atomic. A warp is served in parts that would fill the banks once, so a `float2` or `float4` each is no conflict.
BankCost bank_cost(std::span<const Lane> warp, const Settings& settings);

struct SectorCost {
    /// The 32-byte sectors that are touched, and the fewest that could hold the bytes that were wanted.
    std::uint64_t sectors = 0, needed = 0;
};

SectorCost sector_cost(std::span<const Lane> warp);

} // namespace clcoll::explore
