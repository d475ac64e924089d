#pragma once
// Runs one step of a schedule.

#include "schedule/step.hpp"
#include "timeline/timeline.hpp"

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace clcoll::detail::exec {

/// A step that owns what it reads. If it throws, as when memory runs out, its results stay held, and it is tried again
/// when one of them is used. So nothing is lost, and other steps go on.
class BoundStep final : public array::Producer {
public:
    using Owners = std::function<const array::FiberPtr&(const array::Fiber*)>;

    /// `plan` and `caller` are for the timeline.
    BoundStep(schedule::Step step, const Owners& owner_of, std::string plan, timeline::Caller caller);

    void enqueue() override;
    std::string explain() override;

private:
    array::FiberPtr old_memory_for(std::size_t result) const;
    void make_statuses();
    void run_pass();
    void run_closing();
    void hand_over(const array::FiberList& outputs);

    std::mutex mutex_;
    schedule::Step step_;
    std::shared_ptr<runtime::Engine> engine_;
    std::string plan_;
    timeline::Caller caller_;
    array::FiberList sources_;
    /// They own this step until it has run.
    SmallVector<std::weak_ptr<array::Fiber>, 4> results_;
    array::StatusList own_statuses_;
    SmallVector<array::StatusList, 4> result_statuses_;
    array::FiberList tally_;
    std::size_t results_done_ = 0;
    bool has_passed_ = false;
};

/// One line for each step, and then their kernels.
std::string explain_steps(std::span<const schedule::Step> steps);

} // namespace clcoll::detail::exec
