// `iterate_on_device`. The first steps run as they would under `iterate`, and are recorded meanwhile. Once two in a row
// are alike, the second stands for the later ones. Otherwise those are run in the same way as the first.

#include "exec/arrays.hpp"
#include "exec/fusing/held_work.hpp"
#include "exec/observer.hpp"
#include "exec/repeating/reads.hpp"
#include "exec/repeating/replay.hpp"
#include "graph/build.hpp"
#include "runtime/replay/recorder.hpp"
#include "skeletons/status.hpp"
#include "trace/watched_memory.hpp"

#include <clcoll/detail/core/iteration.hpp>
#include <clcoll/detail/host_layout.hpp>
#include <clcoll/errors.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <list>

namespace clcoll::detail {
namespace exec {
namespace {

/// The first may differ from the second by filling a cache.
constexpr std::int64_t most_recordings = 3;

NodePtr with_fibers(const graph::Node& part, array::FiberList fibers) {
    const std::int64_t length = fibers[0]->capacity;
    return part.is_scalar ? graph::stored_scalar(part.engine, std::move(fibers))
                          : array_of(part, std::move(fibers), {length, nullptr});
}

/// Gives it buffers that nothing else sees, with room for just its elements. The host may know a scalar, and would then
/// put its first value in the recording, so at first that is always copied.
void make_private(NodePtr& part, bool is_first) {
    const std::int64_t length = part->is_scalar ? 1 : size_of(part);
    const bool is_shared = part.use_count() > 1 || (is_first && part->is_scalar);
    array::FiberList own;
    for (const array::FiberPtr& fiber : fibers_of(part)) {
        const bool is_copied = is_shared || fiber.use_count() > 1 || fiber->capacity != length;
        own.push_back(is_copied ? array::make_fiber(*part->engine, fiber->type, length) : fiber);
        if (is_copied) array::copy_into(*part->engine, *own.back(), 0, *fiber, length);
    }
    part = with_fibers(*part, std::move(own));
}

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
    /// A team's step takes the host's help to move data, and a report watches each launch.
    bool can_record() const {
        return iteration_.max_steps > 2 && engine_->team() == nullptr && observer.load() == nullptr &&
               runtime::Recorder::current() == nullptr && is_on_one_engine();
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

    std::vector<const runtime::Buffer*> private_buffers(bool is_first) const {
        std::vector<const runtime::Buffer*> buffers;
        for (const Iteration::Part& part : iteration_.state) {
            make_private(*part.handle, is_first);
            for (const array::FiberPtr& fiber : fibers_of(*part.handle)) buffers.push_back(&fiber->buffer());
        }
        return buffers;
    }

    /// A step that changes a variable of the host might do something else the next time.
    std::list<ir::WatchedMemory> watch_captures() const {
        std::list<ir::WatchedMemory> captures;
        for (const std::span<const std::byte> closure : iteration_.closures) {
            ir::WatchedMemory& memory = captures.emplace_back(closure, frame_, true);
            memory.watch_vectors(closure);
            memory.remember();
        }
        return captures;
    }

    /// False if the steps from `number` on are still to come. A step may depend on what no closure shows, such as a
    /// global or `rand()`, and only a second recording can tell.
    bool run_recorded(std::int64_t& number) const {
        const array::FiberPtr progress = array::make_zeros(*engine_, Type::i64, sizeof(Progress) / 8);
        std::optional<std::vector<std::uint64_t>> earlier;
        while (number < most_recordings) {
            Recording recording = record_step(number++, progress->buffer());
            if (!recording.step) return recording.has_ended;
            if (recording.step->host_choices == earlier) {
                replay_after(*recording.step, progress->buffer());
                return true;
            }
            earlier = std::move(recording.step->host_choices);
        }
        return false;
    }

    struct Recording {
        /// Empty if it cannot be repeated.
        std::optional<runtime::RecordedStep> step;
        bool has_ended = false;
    };

    Recording record_step(std::int64_t number, const runtime::Buffer& progress) const {
        NodePtr counter =
            graph::stored_scalar(engine_, {array::make_fiber(*engine_, Type::i64, 1, runtime::FirstUse::upload)});
        engine_->upload(fibers_of(counter)[0]->buffer(), 0, sizeof number, &number);
        const auto recorder =
            std::make_shared<runtime::Recorder>(*engine_, private_buffers(true), fibers_of(counter)[0]->buffer(),
                                                iteration_.condition ? &progress : nullptr);
        engine_->note_held_back(recorder);
        std::vector<const runtime::Buffer*> next_state;
        const std::list<ir::WatchedMemory> captures = watch_captures();
        {
            const runtime::Recorder::Scope recording(recorder.get());
            if (iteration_.condition && !record_condition(*recorder)) return {std::nullopt, true};
            take_step(counter);
            const auto has_changed = [](const ir::WatchedMemory& memory) { return memory.has_changed(); };
            if (!is_on_one_engine() || std::ranges::any_of(captures, has_changed)) return {};
            next_state = private_buffers(false);
        }
        counter = nullptr;
        std::optional<runtime::RecordedStep> step = recorder->finish(next_state);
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
        auto slot = step.state.begin();
        for (const Iteration::Part& part : iteration_.state) {
            array::FiberList fibers;
            for (const array::FiberPtr& old : fibers_of(*part.handle)) {
                fibers.push_back(std::make_shared<array::Fiber>(step.buffer(*slot++, steps).another_owner(), old->type,
                                                                old->capacity));
                if (may_have_failed) fibers.back()->statuses().push_back(status);
            }
            *part.handle = with_fibers(**part.handle, std::move(fibers));
        }
    }

    const Iteration& iteration_;
    const void* frame_;
    graph::EnginePtr engine_;
    std::vector<Extents> shapes_;
};

} // namespace
} // namespace exec

[[gnu::noinline]] void repeat(const Iteration& iteration) {
    if (current_tracer() != nullptr)
        throw_trace_error("iterate_on_device cannot run inside a function; use loop or while_loop there");
    const exec::LaunchAtOnce each_step_is_a_scope;
    if (!iteration.state.empty()) exec::Iterator(iteration, __builtin_frame_address(0)).run();
}

} // namespace clcoll::detail
