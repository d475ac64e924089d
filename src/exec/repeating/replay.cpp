#include "exec/repeating/replay.hpp"

#include "kernels/kernels.hpp"
#include "skeletons/resident/resident.hpp"

#include <algorithm>
#include <chrono>

namespace clcoll::detail::exec {
namespace {

using runtime::Command;

/// Steps that are enqueued beyond the last do nothing, but their launches still take time.
constexpr std::int64_t first_steps_ahead = 4;
constexpr std::int64_t most_steps_ahead = 64;

/// Whether the command may be enqueued before the condition is known. Copies and fills have no guard, but are harmless
/// to temporaries.
bool can_run_ahead(const runtime::RecordedStep& step, const Command& command) {
    const auto is_guard = [](const Command::Operand& operand) { return operand.argument.role == runtime::Role::guard; };
    if (std::holds_alternative<Command::Launch>(command.action)) return std::ranges::any_of(command.operands, is_guard);
    const runtime::Slot written = *command.operands.back().slot;
    return !step.moves(written) && std::ranges::count(step.state, written) == 0;
}

class Replay {
public:
    Replay(runtime::Engine& engine, const runtime::RecordedStep& step, const runtime::Engine::Signals& status,
           const runtime::Buffer& progress)
        : engine_(engine), step_(step), status_(status), progress_(progress) {}

    /// The time of a loop is not known beforehand, so launches grow as long as they turn out to be short.
    std::int64_t in_one_kernel(skeletons::ResidentKernel kernel, std::int64_t max_steps) {
        constexpr std::chrono::milliseconds short_launch(5);
        const std::int64_t most = kernel.steps_of_launch();
        std::int64_t count = kernel.has_loops() ? 1 : most;
        for (std::int64_t first = step_.number + 1; first < max_steps;) {
            const std::int64_t end = first + std::min(count, max_steps - first);
            const auto start = std::chrono::steady_clock::now();
            kernel.launch(std::exchange(first, end), end, status_, progress_);
            if (!step_.verdict && (!kernel.has_loops() || end == max_steps)) continue;
            if (const Progress progress = read_progress(); progress.has_ended != 0) return progress.steps;
            const bool was_short = std::chrono::steady_clock::now() - start < short_launch;
            count = std::clamp<std::int64_t>(was_short ? count * 4 : count / 2, 1, most);
        }
        return max_steps;
    }

    std::int64_t launch_by_launch(std::int64_t max_steps) {
        const auto is_safe = [this](const Command& command) { return can_run_ahead(step_, command); };
        const bool runs_ahead =
            std::ranges::all_of(step_.condition, is_safe) && std::ranges::all_of(step_.body, is_safe);
        const bool is_counted = step_.verdict || step_.reads_step_number();
        std::int64_t next_check = step_.number + (runs_ahead ? first_steps_ahead : 1);
        for (std::int64_t number = step_.number + 1; number < max_steps; ++number) {
            step_.enqueue(step_.condition, number, status_);
            if (is_counted) begin_step(number);
            if (step_.verdict && (number == next_check || number + 1 == max_steps)) {
                if (const Progress progress = read_progress(); progress.has_ended != 0) return progress.steps;
                next_check += runs_ahead ? std::min(number, most_steps_ahead) : 1;
            }
            step_.enqueue(step_.body, number, status_);
        }
        return max_steps;
    }

private:
    void begin_step(std::int64_t number) {
        using namespace runtime;
        const skeletons::Launcher launcher(engine_);
        const Argument verdict = step_.verdict ? reads(step_.buffer(*step_.verdict, number)) : no_buffer();
        launcher.launch(launcher.program("// begin a step\n", {kernels::begin_step}),
                        std::array{writes(progress_), writes(step_.buffers[step_.counter]), verdict,
                                   reads(status_.buffer), by_value(status_.tag), by_value(number)},
                        1, 1, &brief);
    }

    Progress read_progress() {
        Progress progress;
        engine_.count_host_wait();
        engine_.download(progress_, 0, sizeof progress, &progress);
        return progress;
    }

    runtime::Engine& engine_;
    const runtime::RecordedStep& step_;
    const runtime::Engine::Signals& status_;
    const runtime::Buffer& progress_;
};

} // namespace

std::int64_t replay(runtime::Engine& engine, const runtime::RecordedStep& step, std::int64_t max_steps,
                    const runtime::Engine::Signals& status, const runtime::Buffer& progress) {
    Replay steps(engine, step, status, progress);
    std::optional<skeletons::ResidentPlan> plan = skeletons::plan_resident(engine, step);
    return plan ? steps.in_one_kernel({engine, step, std::move(*plan)}, max_steps) : steps.launch_by_launch(max_steps);
}

} // namespace clcoll::detail::exec
