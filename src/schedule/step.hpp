#pragma once
// A step is one pass over some positions, with the results that it gives. Each store, reduction or scan that is held
// back starts as a step of its own, which is called a consumer.

#include "array/fiber.hpp"
#include "ir/shared_kernel.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace clcoll::detail::schedule {

using FiberSet = SmallVector<const array::Fiber*, 6>;

/// A kernel with all its arguments but the outputs.
struct Pass {
    ir::SharedKernel kernel;
    SmallVector<array::Input> inputs;
    SmallVector<std::uint64_t, 16> constants;
    /// No fewer than its positions, whose number may be on the device.
    std::int64_t bound = 0;
    ir::Grid grid;
};

struct Result {
    const array::Fiber* fiber = nullptr;
    /// What it is computed from. It inherits the failures of these, and of no others.
    FiberSet sources;
    /// Which of the kernel's statuses records a failure of its own, if it can have one.
    std::optional<std::size_t> status = std::nullopt;
    /// An input that nothing needs afterwards, and whose memory it therefore takes.
    const array::Fiber* overwrites = nullptr;
};

struct Step {
    /// Every fiber that its results are computed from.
    FiberSet sources() const;

    runtime::Engine* engine = nullptr;
    Pass pass;
    /// If the pass has a tally: the reduction of its pieces. An input without a fiber stands for the tally's field
    /// whose number is its offset. Its length is still to be set.
    std::optional<Pass> closing = std::nullopt;
    /// The outputs of the pass, and then those of `closing`.
    SmallVector<Result, 2> results;
    /// The numbers of the consumers that it does the work of, in the order in which they were asked for.
    SmallVector<std::size_t, 4> consumers;
};

/// The step that runs `pass` as it is.
Step consumer(runtime::Engine* engine, Pass pass, const array::FiberList& outputs);

bool contains(const FiberSet& set, const array::Fiber* fiber);
void add_once(FiberSet& set, const array::Fiber* fiber);

} // namespace clcoll::detail::schedule
