#pragma once
// A resident kernel stays on the device for many steps of an iteration, with barriers where launches would have been.

#include "skeletons/resident/plan.hpp"

namespace clcoll::detail::skeletons {

class ResidentKernel final : runtime::Describer {
public:
    ResidentKernel(runtime::Engine& engine, const runtime::RecordedStep& step, ResidentPlan plan);

    /// So many take some milliseconds, unless the step `has_loops`.
    std::int64_t steps_of_launch() const;
    bool has_loops() const { return plan_.has_loops; }
    /// Runs the steps from `first` to `end`, and leaves an exec::Progress.
    void launch(std::int64_t first, std::int64_t end, const runtime::Engine::Signals& status,
                const runtime::Buffer& progress);

private:
    void describe(timeline::Span& launch) const override;

    runtime::Engine& engine_;
    const runtime::RecordedStep& step_;
    ResidentPlan plan_;
    runtime::Program* program_;
    std::map<runtime::Slot, runtime::Buffer> own_buffers_;
    std::vector<runtime::Argument> numbers_;
};

} // namespace clcoll::detail::skeletons
