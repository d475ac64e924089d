#pragma once
// Repeats a recorded step: inside one kernel if it is small, and else launch by launch.

#include "runtime/replay/recorded_step.hpp"

namespace clcoll::detail::exec {

/// What the device tells the host of an iteration. Its first word is also the guard of the stages.
struct Progress {
    std::int64_t has_ended = 0;
    std::int64_t steps = 0;
};

/// Runs the steps after the recorded one, and gives the number of all that have run or are enqueued.
std::int64_t replay(runtime::Engine& engine, const runtime::RecordedStep& step, std::int64_t max_steps,
                    const runtime::Engine::Signals& status, const runtime::Buffer& progress);

} // namespace clcoll::detail::exec
