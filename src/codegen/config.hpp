#pragma once
// The choices, beyond its graph, that decide a kernel's text.

#include <cstdint>
#include <limits>

namespace clcoll::detail::codegen {

/// Each sink has a skeleton for each of these, though some share one.
enum class Strategy : std::uint8_t {
    cpu,
    /// Work-items pass results to each other within a launch, through clang's atomics.
    cpu_in_one_pass,
    /// No group waits for another.
    gpu,
    /// One pass in which each group waits for those before it, in NVIDIA's PTX.
    look_back
};

/// How a stage does atomics on 64 bits, which OpenCL leaves optional.
enum class WideAtomics : std::uint8_t {
    native,
    /// It only adds integers and asks for no old value, so the carry may arrive later.
    in_halves,
    /// One work-item runs the whole stage. A lock could hang a GPU.
    alone
};

struct Config {
    static constexpr std::int32_t all_buffers = std::numeric_limits<std::int32_t>::max();

    Strategy strategy = Strategy::gpu;
    std::int32_t group_size = 1;
    /// Elements in one memory access on a GPU, or lanes of a vector on a CPU.
    std::int32_t width = 1;
    /// Accesses that a GPU work-item has in flight, or vectors that a CPU folds with no loop between them.
    std::int32_t packets = 1;
    /// Over the device's argument limit: only this many buffers are arguments. The others lie in one pack, and
    /// their places and all numbers in one table.
    std::int32_t direct_buffers = all_buffers;
    /// The entries of the table that a group or CPU work-item keeps, if the skeleton has one.
    std::int32_t table_size = 0;
    /// The work-items that share a line, if the skeleton takes whole lines.
    std::int32_t team = 1;
    /// The lanes of a warp; see skeletons/warps.hpp.
    std::int32_t shuffling_lanes = 0;
    /// Whether a grid stage computes whole packets near the edges too; with a halo, whether it does anywhere.
    bool unrolls = true;
    WideAtomics wide_atomics = WideAtomics::native;
    bool is_portable = false;
    bool has_ptx = false;
    /// Calls the functions of the folder `math` in place of the driver's.
    bool has_own_math = false;
    bool posts_results = false;
    /// Calls one copy of each math function: hundreds inlined take a compiler minutes.
    bool outlines_math = false;
    /// It is part of a recorded step, and does nothing once the steps have ended.
    bool is_guarded = false;

    bool is_cpu() const { return strategy == Strategy::cpu || strategy == Strategy::cpu_in_one_pass; }
    bool is_packed() const { return direct_buffers != all_buffers; }
    std::int64_t items() const { return std::int64_t{width} * packets; }
    std::int64_t tile() const { return items() * group_size; }
};

} // namespace clcoll::detail::codegen
