// `iterate_on_device`. The first steps run as they would under `iterate`, and are recorded meanwhile. Once two in a row
// are alike, the second stands for the later ones. Otherwise those are run in the same way as the first.

#include "api/iteration_state.hpp"
#include "array/transfer.hpp"
#include "exec/arrays.hpp"
#include "exec/fusing/held_work.hpp"
#include "exec/observer.hpp"
#include "exec/repeating/reads.hpp"
#include "exec/repeating/replay.hpp"
#include "graph/build.hpp"
#include "runtime/replay/recorder.hpp"
#include "skeletons/status.hpp"
#include "split/collectives.hpp"
#include "split/replay.hpp"
#include "trace/watched_memory.hpp"

#include <clcoll/detail/core/iteration.hpp>
#include <clcoll/detail/host_layout.hpp>
#include <clcoll/errors.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <list>

namespace clcoll::detail {
namespace api {
namespace {

using namespace exec;

/// The first may differ from the second by filling a cache.
constexpr std::int64_t most_recordings = 3;

class Iterator {
public:
    /// The stack below `frame` is the library's own.
    Iterator(const Iteration& iteration, const void* frame)
        : iteration_(iteration), frame_(frame), engine_((*iteration.state[0].handle)->engine) {
        for (const Iteration::Part& part : iteration.state) shapes_.push_back(part.shape ? part.shape() : Extents());
    }

    void run() {
        std::int64_t number = 0;
        if (can_record() && run_recorded(number)) return;
        for (; number < iteration_.max_steps && (!iteration_.condition || is_true(verdict())); ++number)
            take_step(make_constant(std::array{Value{static_cast<std::uint64_t>(number), 0, Type::i64}}));
    }

private:
    /// A report watches each launch, and may be open on one rank only.
    bool can_record() const {
        return iteration_.max_steps > 2 && runtime::Recorder::current() == nullptr && is_on_one_engine() &&
               on_all_ranks(observer.load() == nullptr);
    }

    bool on_all_ranks(bool own) const {
        return engine_->team() != nullptr ? split::holds_everywhere(*engine_->team(), own) : own;
    }

    /// If one rank runs out of memory, all throw.
    void together(const std::function<void()>& work) const {
        engine_->team() != nullptr ? split::on_processes(*engine_->team(), work) : work();
    }

    bool is_on_one_engine() const {
        return std::ranges::all_of(iteration_.state,
                                   [this](const Iteration::Part& part) { return (*part.handle)->engine == engine_; });
    }

    NodePtr verdict() const {
        const Restore<bool> in_step(is_in_step, true);
        FuseScope scope;
        NodePtr asked = iteration_.condition();
        // A plain bool, such as whether a deadline has passed, is the host's answer for this step only.
        if (asked->as<graph::Constant>() != nullptr) runtime::Recorder::note_host_work();
        NodePtr stored = store(std::move(asked));
        scope.enqueue();
        return stored;
    }

    static bool is_true(const NodePtr& verdict) {
        bool value = false;
        download(verdict, {host_layout<bool>(), &value, 1});
        return value;
    }

    void take_step(const NodePtr& number) const {
        {
            const Restore<bool> in_step(is_in_step, true);
            const Restore<const graph::Node*> known(step_number, number.get());
            FuseScope scope;
            iteration_.step(number);
            scope.enqueue();
        }
        for (std::size_t k = 0; k < shapes_.size(); ++k) {
            const Extents shape = iteration_.state[k].shape ? iteration_.state[k].shape() : Extents();
            if (shape == shapes_[k]) continue;
            throw UsageError(fmt::format("iterate_on_device: the state must keep its shape, but a step turns ({}) into "
                                         "({}); use iterate",
                                         fmt::join(shapes_[k], ", "), fmt::join(shape, ", ")));
        }
    }

    /// A step that changes a variable of the host might do something else the next time.
    std::list<tracing::WatchedMemory> watch_captures() const {
        std::list<tracing::WatchedMemory> captures;
        for (const std::span<const std::byte> closure : iteration_.closures) {
            tracing::WatchedMemory& memory = captures.emplace_back(closure, frame_, true);
            memory.watch_vectors(closure);
            memory.remember();
        }
        return captures;
    }

    /// False if the steps from `number` on are still to come. A step may depend on what no closure shows, such as a
    /// global or `rand()`, and only a second recording can tell.
    bool run_recorded(std::int64_t& number) const {
        array::FiberPtr progress;
        together([&] { progress = array::make_zeros(*engine_, Type::i64, sizeof(Progress) / 8); });
        const bool is_team = engine_->team() != nullptr;
        std::optional<std::vector<std::uint64_t>> earlier;
        while (number < most_recordings) {
            Recording recording = record_step(number++, is_team ? nullptr : &progress->buffer());
            // A team's first step may also move the state, or leave copies of what it reads.
            if (recording.has_ended || (!recording.step && !is_team)) return recording.has_ended;
            if (on_all_ranks(recording.step && recording.step->host_choices == earlier && !(is_team && has_failed()))) {
                is_team ? replay_on_team(*recording.step) : replay_after(*recording.step, progress->buffer());
                return true;
            }
            earlier = recording.step ? std::optional(std::move(recording.step->host_choices)) : std::nullopt;
        }
        return false;
    }

    bool has_failed() const {
        bool any = false;
        change_fibers(iteration_, [&](runtime::Engine& engine, const array::FiberPtr& fiber) {
            any = any || array::first_failure(engine, *fiber).failure != 0;
            return fiber;
        });
        return any;
    }

    struct Recording {
        /// Empty if it cannot be repeated.
        std::optional<runtime::RecordedStep> step;
        bool has_ended = false;
    };

    /// With a `guard`, the device ends the steps itself.
    Recording record_step(std::int64_t number, const runtime::Buffer* guard) const {
        NodePtr counter;
        StateBuffers state;
        together([&] {
            counter =
                graph::stored_scalar(engine_, {array::make_fiber(*engine_, Type::i64, 1, runtime::FirstUse::upload)});
            engine_->upload(fibers_of(counter)[0]->buffer(), 0, sizeof number, &number);
            state = make_private(iteration_, true);
        });
        const auto recorder = std::make_shared<runtime::Recorder>(
            *engine_, state.buffers, fibers_of(counter)[0]->buffer(), iteration_.condition ? guard : nullptr);
        engine_->note_held_back(recorder);
        StateBuffers next;
        const std::list<tracing::WatchedMemory> captures = watch_captures();
        {
            const runtime::Recorder::Scope recording(recorder.get());
            if (iteration_.condition && !record_condition(*recorder)) return {std::nullopt, true};
            take_step(counter);
            const auto has_changed = [](const tracing::WatchedMemory& memory) { return memory.has_changed(); };
            if (!on_all_ranks(is_on_one_engine() && std::ranges::none_of(captures, has_changed))) return {};
            together([&] { next = make_private(iteration_, false); });
        }
        if (next.layout != state.layout) return {};
        counter = nullptr;
        std::optional<runtime::RecordedStep> step = recorder->finish(next.buffers);
        if (step) step->number = number;
        return {std::move(step)};
    }

    bool record_condition(runtime::Recorder& recorder) const {
        const NodePtr stored = verdict();
        if (stored->engine == engine_) {
            recorder.end_condition(fibers_of(stored)[0]->buffer());
        } else {
            runtime::Recorder::note_host_work();
        }
        const runtime::Recorder::Pause only_this_once;
        return is_true(stored);
    }

    /// From step to step, a failure may reach any part of the state. So all have one status, with the first failure.
    void replay_after(const runtime::RecordedStep& step, const runtime::Buffer& progress) const {
        array::StatusList earlier;
        for (const Iteration::Part& part : iteration_.state) {
            for (const array::FiberPtr& fiber : fibers_of(*part.handle)) array::inherit(earlier, fiber->statuses());
        }
        skeletons::shorten(*engine_, earlier, skeletons::merged_at_once);
        const array::StatusPtr status = skeletons::merged(*engine_, as_span(earlier));

        const std::int64_t steps = replay(*engine_, step, iteration_.max_steps, *status, progress);
        const bool may_have_failed = !earlier.empty() || step.can_fail();
        take_state(step, steps, [&](runtime::Engine& /*engine*/, array::Fiber& fiber) {
            if (may_have_failed) fiber.statuses().push_back(status);
        });
    }

    void replay_on_team(const runtime::RecordedStep& step) const {
        const split::Replayed replayed = split::replay(*engine_->team(), step, iteration_.max_steps);
        take_state(step, replayed.steps, [&](runtime::Engine& engine, array::Fiber& fiber) {
            if (replayed.failure.failure != 0) array::add_failure(engine, fiber, replayed.failure);
        });
    }

    void take_state(const runtime::RecordedStep& step, std::int64_t steps,
                    const std::function<void(runtime::Engine&, array::Fiber&)>& add_failures) const {
        auto slot = step.state.begin();
        change_fibers(iteration_, [&](runtime::Engine& engine, const array::FiberPtr& old) {
            auto fiber =
                std::make_shared<array::Fiber>(step.buffer(*slot++, steps).another_owner(), old->type, old->capacity);
            add_failures(engine, *fiber);
            return fiber;
        });
    }

    const Iteration& iteration_;
    const void* frame_;
    graph::EnginePtr engine_;
    std::vector<Extents> shapes_;
};

} // namespace
} // namespace api

[[gnu::noinline]] void repeat(const Iteration& iteration) {
    if (current_tracer() != nullptr)
        throw_trace_error("iterate_on_device cannot run inside a function; use loop or while_loop there");
    const exec::LaunchAtOnce each_step_is_a_scope;
    if (!iteration.state.empty()) api::Iterator(iteration, __builtin_frame_address(0)).run();
}

} // namespace clcoll::detail
