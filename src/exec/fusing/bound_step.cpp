#include "exec/fusing/bound_step.hpp"

#include "exec/execute.hpp"
#include "skeletons/programs.hpp"
#include "skeletons/skeleton.hpp"
#include "skeletons/status.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace clcoll::detail::exec {

BoundStep::BoundStep(schedule::Step step, const Owners& owner_of, std::string plan, timeline::Caller caller)
    : step_(std::move(step)), engine_(step_.engine->shared_from_this()), plan_(std::move(plan)),
      caller_(std::move(caller)) {
    for (const array::Fiber* source : step_.sources()) sources_.push_back(owner_of(source));
    for (const schedule::Result& result : step_.results) results_.emplace_back(owner_of(result.fiber));
}

void BoundStep::enqueue() {
    const std::lock_guard lock(mutex_);
    const timeline::OnBehalfOf asked_by(caller_);
    if (!has_passed_) run_pass();
    if (results_done_ < results_.size()) run_closing();
    sources_.clear();
    tally_.clear();
}

/// An earlier step that has failed may still need what this one was to overwrite.
array::FiberPtr BoundStep::old_memory_for(std::size_t result) const {
    const auto dying = std::ranges::find(sources_, step_.results[result].overwrites, &array::FiberPtr::get);
    return dying != sources_.end() && dying->use_count() == 1 && !(*dying)->is_foreign() ? *dying : nullptr;
}

void BoundStep::make_statuses() {
    own_statuses_.clear();
    result_statuses_.clear();
    for (const schedule::Result& result : step_.results) {
        array::StatusList& statuses = result_statuses_.emplace_back();
        for (const array::Fiber* source : result.sources) array::inherit(statuses, source->statuses());
        skeletons::shorten(*engine_, statuses);
        if (!result.status) continue;
        while (own_statuses_.size() <= *result.status) own_statuses_.push_back(array::make_status(*engine_));
        statuses.push_back(own_statuses_[*result.status]);
    }
}

void BoundStep::run_pass() {
    make_statuses();
    const schedule::Pass& pass = step_.pass;
    skeletons::Job job{pass.kernel, as_span(pass.inputs), as_span(pass.constants), pass.bound, pass.grid, plan_};
    if (!step_.closing) job.statuses = as_span(own_statuses_);
    Launched launched = launch(*engine_, job, [this](std::size_t result) { return old_memory_for(result); });
    tally_ = std::move(launched.tally);
    has_passed_ = true;
    hand_over(launched.outputs);
}

void BoundStep::run_closing() {
    schedule::Pass& pass = step_.closing.value();
    for (array::Input& input : pass.inputs) {
        if (input.fiber == nullptr) input = {tally_[static_cast<std::size_t>(input.offset)].get(), 0};
    }
    pass.bound = tally_[0]->capacity;
    pass.constants[pass.kernel->nodes[pass.kernel->length].slot()] = static_cast<std::uint64_t>(pass.bound);
    hand_over(launch(*engine_, {pass.kernel, as_span(pass.inputs), as_span(pass.constants), pass.bound, pass.grid,
                                "reduce the pieces of the tally before it", as_span(own_statuses_)})
                  .outputs);
}

void BoundStep::hand_over(const array::FiberList& outputs) {
    for (const array::FiberPtr& output : outputs) {
        if (const array::FiberPtr result = results_[results_done_].lock())
            result->fill_from(*output, std::move(result_statuses_[results_done_]));
        ++results_done_;
    }
}

std::string BoundStep::explain() {
    return "a stage could not be enqueued, and is tried again when its result is used\n";
}

std::string explain_steps(std::span<const schedule::Step> steps) {
    std::string summary;
    std::string sources;
    for (std::size_t number = 1; const schedule::Step& step : steps) {
        const ir::Kernel& kernel = *step.pass.kernel;
        const std::size_t arrays = kernel.is_reduction() ? 0 : kernel.output_count();
        const auto in_place = std::ranges::count_if(
            step.results, [](const schedule::Result& result) { return result.overwrites != nullptr; });
        summary += fmt::format("held stage {}: {} of {} elements, for {}{}; reads {} and writes {} buffers, {} in "
                               "place; gives {} scalars\n",
                               number, skeletons::skeleton_of(kernel).name, step.pass.bound, step.consumers.size(),
                               step.consumers.size() == 1 ? " statement" : " statements", step.pass.inputs.size(),
                               arrays, in_place, step.results.size() - arrays);
        sources +=
            fmt::format("\n// ---- held stage {} ----\n{}", number++, skeletons::source_for(*step.engine, kernel));
    }
    return summary + sources;
}

} // namespace clcoll::detail::exec
