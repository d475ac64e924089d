#pragma once
// Repeats a recorded step on a team, command by command. The host carries data between the members, so it also reads
// the condition, and looks for failures before any data crosses.

#include "array/fiber.hpp"
#include "runtime/replay/recorded_step.hpp"

namespace clcoll::detail::split {

struct Replayed {
    /// All that have run or are enqueued.
    std::int64_t steps = 0;
    /// The same in every process. A failure ends the steps.
    array::StatusRecord failure;
};

/// Runs the steps after the recorded one.
Replayed replay(runtime::Team& team, const runtime::RecordedStep& step, std::int64_t max_steps);

} // namespace clcoll::detail::split
