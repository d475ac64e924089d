#include "exec/fusing/held_work.hpp"

#include "exec/fusing/bound_step.hpp"
#include "schedule/schedule_cache.hpp"

#include <boost/container/flat_map.hpp>

#include <algorithm>
#include <exception>
#include <utility>

namespace clcoll::detail {
namespace exec {

/// The consumers that one thread has asked for since its last were enqueued. Any thread may enqueue them.
class HeldWork final : public array::Producer, public runtime::HeldBack, public std::enable_shared_from_this<HeldWork> {
public:
    /// Gives no fibers if it is full or has been enqueued.
    array::FiberList add(const BoundStage& stage, std::int64_t result_bytes) {
        const std::lock_guard lock(mutex_);
        runtime::Engine& engine = *stage.engine();
        if (is_enqueued_ || (!consumers_.empty() && !has_room_for(engine, result_bytes))) return {};
        const skeletons::Job job = stage.job();
        const ir::Kernel& kernel = *job.kernel;
        array::FiberList results;
        for (std::size_t k = 0; k < kernel.output_count(); ++k) {
            results.push_back(std::make_shared<array::Fiber>(shared_from_this(), kernel.output_type(k),
                                                             kernel.output_length(k, job.bound, job.grid)));
            fibers_.emplace(results.back().get(), results.back());
        }
        for (std::size_t k = 0; k < job.inputs.size(); ++k) fibers_.emplace(job.inputs[k].fiber, stage.source(k));
        if (std::ranges::count(origins_, stage.engine(), &Origin::engine) == 0) engine.note_held_back(weak_from_this());
        origins_.push_back({stage.engine(), std::string(job.plan), timeline::Caller::current()});
        consumers_.push_back(schedule::consumer(&engine,
                                                {job.kernel,
                                                 {job.inputs.begin(), job.inputs.end()},
                                                 {job.constants.begin(), job.constants.end()},
                                                 job.bound,
                                                 job.grid},
                                                results));
        return results;
    }

    /// Gives the first error, after trying every step.
    std::exception_ptr try_to_enqueue() {
        std::vector<std::shared_ptr<BoundStep>> steps;
        std::exception_ptr first_error;
        {
            const std::lock_guard lock(mutex_);
            try {
                if (!std::exchange(is_enqueued_, true)) steps = bind_steps();
            } catch (...) {
                scheduling_error_ = std::current_exception();
                fibers_.clear();
            }
            first_error = scheduling_error_;
        }
        for (std::shared_ptr<BoundStep>& step : steps) {
            try {
                std::exchange(step, nullptr)->enqueue();
            } catch (...) {
                if (!first_error) first_error = std::current_exception();
            }
        }
        return first_error;
    }

    void enqueue() override {
        try_to_enqueue();
        if (scheduling_error_) std::rethrow_exception(scheduling_error_);
    }

    void enqueue_for_memory() override { try_to_enqueue(); }

    std::string explain() override {
        const std::lock_guard lock(mutex_);
        return explain_steps(scheduled(consumers_));
    }

private:
    /// Bounds both the host's memory and the time before the device gets work.
    static constexpr std::size_t most_consumers = 64;
    /// Inputs that would have been freed by now may take this share of the free memory.
    static constexpr std::int64_t abandoned_share = 4;

    struct Origin {
        std::shared_ptr<runtime::Engine> engine;
        std::string plan;
        timeline::Caller caller;
    };

    bool has_room_for(const runtime::Engine& engine, std::int64_t result_bytes) const {
        std::int64_t abandoned = 0;
        for (const auto& [address, fiber] : fibers_) {
            const bool is_kept = fiber.use_count() > 1;
            if (fiber->is_held() == is_kept) (is_kept ? result_bytes : abandoned) += fiber->bytes();
        }
        return consumers_.size() < most_consumers &&
               std::max(result_bytes, abandoned * abandoned_share) <= engine.free_bytes();
    }

    std::vector<schedule::Step> scheduled(std::vector<schedule::Step> consumers) const {
        std::int64_t most_arguments = std::numeric_limits<std::int64_t>::max();
        for (const Origin& origin : origins_)
            most_arguments = std::min(most_arguments, skeletons::most_direct_arguments(*origin.engine));
        // Another thread may drop a fiber at any time, and the schedule needs one answer.
        schedule::FiberSet kept;
        for (const auto& [address, fiber] : fibers_) {
            if (fiber.use_count() > 1) kept.push_back(address);
        }
        return schedule::cached_schedule(
            std::move(consumers), [&](const array::Fiber* fiber) { return std::ranges::binary_search(kept, fiber); },
            static_cast<std::size_t>(std::max<std::int64_t>(most_arguments, 0)));
    }

    std::string plan_of(const schedule::Step& step) const {
        std::string plan;
        for (const std::size_t consumer : step.consumers) {
            if (!origins_[consumer].plan.empty())
                plan += (plan.empty() ? "" : "\nfused with:\n") + origins_[consumer].plan;
        }
        return plan;
    }

    /// Each step then owns its sources, and is owned by its results.
    std::vector<std::shared_ptr<BoundStep>> bind_steps() {
        std::vector<std::shared_ptr<BoundStep>> steps;
        const BoundStep::Owners owner_of = [this](const array::Fiber* fiber) -> const array::FiberPtr& {
            return fibers_.at(fiber);
        };
        std::vector<std::pair<array::FiberPtr, std::size_t>> results;
        for (schedule::Step& step : scheduled(std::move(consumers_))) {
            for (const schedule::Result& result : step.results)
                results.emplace_back(owner_of(result.fiber), steps.size());
            std::string plan = plan_of(step);
            const timeline::Caller& caller = origins_[step.consumers.back()].caller;
            steps.push_back(std::make_shared<BoundStep>(std::move(step), owner_of, std::move(plan), caller));
        }
        for (const auto& [fiber, step] : results) fiber->hand_to(steps[step]);
        fibers_.clear();
        return steps;
    }

    std::mutex mutex_;
    std::vector<schedule::Step> consumers_;
    std::vector<Origin> origins_;
    /// One owner for each input and result, so that any other owner shows that the program can still read it.
    boost::container::flat_map<const array::Fiber*, array::FiberPtr> fibers_;
    bool is_enqueued_ = false;
    /// Set if the host ran out of memory in scheduling.
    std::exception_ptr scheduling_error_;
};

namespace {

constinit thread_local FuseScope* outermost_scope = nullptr;

std::exception_ptr take_and_enqueue(std::shared_ptr<HeldWork>& work) {
    return work ? std::exchange(work, nullptr)->try_to_enqueue() : nullptr;
}

/// A stage is launched at its call if others can change what it reads, or if it may be refused there. A team agrees on
/// its errors after each operation, so it cannot put one off.
bool can_wait(const BoundStage& stage, std::int64_t result_bytes) {
    const runtime::Engine& engine = *stage.engine();
    const auto may_not_build = [&](const ir::Node& node) {
        return node.op == Op::external || (node.type == Type::f64 && !engine.info().has_fp64);
    };
    return engine.team() == nullptr && !engine.is_member() && stage.bound() > 0 && !stage.reads_foreign_memory() &&
           std::ranges::none_of(stage.job().kernel->nodes, may_not_build) &&
           result_bytes <= std::min(engine.free_bytes(), engine.info().max_allocation_bytes);
}

std::int64_t result_bytes_of(const skeletons::Job& job) {
    std::int64_t each = 0;
    for (std::size_t k = 0; k < job.kernel->output_count() && !job.kernel->is_reduction(); ++k)
        each += ir::byte_size(job.kernel->output_type(k));
    std::int64_t bytes = 0;
    return __builtin_mul_overflow(each, job.kernel->output_length(0, job.bound, job.grid), &bytes)
               ? std::numeric_limits<std::int64_t>::max()
               : bytes;
}

} // namespace

bool is_fusing() { return outermost_scope != nullptr; }

array::FiberList hold_back(const BoundStage& stage) {
    if (outermost_scope == nullptr) return {};
    std::shared_ptr<HeldWork>& work = outermost_scope->held;
    const std::int64_t result_bytes = result_bytes_of(stage.job());
    for (bool is_fresh = !work; can_wait(stage, result_bytes); is_fresh = true) {
        if (is_fresh) work = std::make_shared<HeldWork>();
        // A schedule waits for no other, so that threads cannot wait for each other.
        for (const array::Input& input : stage.job().inputs) {
            if (input.fiber->is_held() && input.fiber->producer() != work) input.fiber->buffer();
        }
        if (array::FiberList results = work->add(stage, result_bytes); !results.empty()) return results;
        outermost_scope->enqueue();
    }
    outermost_scope->enqueue();
    return {};
}

void enqueue_held_work() {
    if (outermost_scope != nullptr) take_and_enqueue(outermost_scope->held);
}

LaunchAtOnce::LaunchAtOnce() : outer_(outermost_scope) {
    enqueue_held_work();
    outermost_scope = nullptr;
}

LaunchAtOnce::~LaunchAtOnce() { outermost_scope = outer_; }

} // namespace exec

FuseScope::FuseScope() {
    if (exec::outermost_scope == nullptr) exec::outermost_scope = this;
}

FuseScope::~FuseScope() {
    if (exec::outermost_scope != this) return;
    exec::outermost_scope = nullptr;
    exec::take_and_enqueue(held);
}

void FuseScope::enqueue() {
    if (const std::exception_ptr error = exec::take_and_enqueue(held)) std::rethrow_exception(error);
}

} // namespace clcoll::detail
