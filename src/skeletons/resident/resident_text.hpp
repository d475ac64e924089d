#pragma once
// The text of a resident kernel: each stage as it would be written alone, under names of its own, and the calls to
// them.

#include "skeletons/resident/plan.hpp"

#include <string>

namespace clcoll::detail::skeletons {

struct StepText {
    /// Those that resident.cl needs. With the stages' graphs, they decide the whole text.
    std::string macros;
    /// The arguments that follow the buffers.
    std::vector<runtime::Argument> numbers;
};

StepText step_text(const runtime::RecordedStep& step, const ResidentPlan& plan);
std::string resident_source(const runtime::Engine& engine, const ResidentPlan& plan, const std::string& macros);

} // namespace clcoll::detail::skeletons
