#pragma once
// What a consumer, or a group of them, asks of the kernel that runs it. This decides which can share one.

#include "schedule/step.hpp"

namespace clcoll::detail::schedule {

/// The positions that a pass goes over.
struct Space {
    const runtime::Engine* engine = nullptr;
    std::int64_t bound = 0;
    /// The length, if it is on the device.
    const array::Fiber* count = nullptr;

    friend bool operator==(const Space&, const Space&) = default;
};

struct Demands {
    explicit Demands(const Step& consumer);

    /// Whether one kernel could do the work of both, and would be no slower than two.
    bool allow(const Demands& other, std::size_t most_arguments) const;
    /// The same, as far as registers and arguments go.
    bool have_room_for(const Demands& other, std::size_t most_arguments) const;
    void add(const Demands& other);
    /// How many of the fibers that `other` reads in order are in registers here anyway.
    std::size_t shared_with(const Demands& other) const;

    Space space;
    /// Its kernel cannot take on other work. For example, it may fail at any element, which ends all its loops.
    bool runs_alone = false;
    bool stores = false;
    bool scans = false;
    /// It has a reduction that does not commute, which no tally can do.
    bool needs_order = false;
    bool has_loops = false;
    /// If it needs its coordinates.
    std::optional<ir::Grid> grid;
    /// What it reads in order, and what it stores.
    FiberSet streams;
    FiberSet outputs;
    std::size_t consumers = 0;
    std::size_t operations = 0;
    std::size_t arguments = 0;
    std::int64_t accumulator_bytes = 0;
};

/// Whether each position of the pass reads `fiber` only at that same position.
bool reads_in_step(const Pass& pass, const array::Fiber* fiber);

} // namespace clcoll::detail::schedule
