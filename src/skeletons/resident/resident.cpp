#include "skeletons/resident/resident.hpp"

#include "skeletons/resident/resident_text.hpp"

#include <algorithm>
#include <utility>

namespace clcoll::detail::skeletons {
namespace {

/// Of one work-item. A display's watchdog allows a kernel hundreds of times as long.
constexpr std::int64_t operations_of_launch = 1 << 21;
/// See crew.cl.
constexpr std::int64_t crew_bytes = 512;

} // namespace

ResidentKernel::ResidentKernel(runtime::Engine& engine, const runtime::RecordedStep& step, ResidentPlan plan)
    : engine_(engine), step_(step), plan_(std::move(plan)) {
    StepText text = step_text(step, plan_);
    numbers_ = std::move(text.numbers);
    std::string key = "// resident steps\n" + text.macros;
    for (const ResidentStage& stage : plan_.stages) key += stage.recorded->kernel.key();
    program_ = engine.find_program(key);
    if (program_ == nullptr)
        program_ =
            &engine.request_program(key, {resident_source(engine, plan_, text.macros), runtime::Building::alone});
    for (const auto& [slot, bytes] : plan_.own_buffers) own_buffers_.emplace(slot, engine.allocate(bytes, 1));
}

std::int64_t ResidentKernel::steps_of_launch() const { return operations_of_launch / (plan_.operations + 1) + 1; }

void ResidentKernel::launch(std::int64_t first, std::int64_t end, const runtime::Engine::Signals& status,
                            const runtime::Buffer& progress) {
    using namespace runtime;
    std::vector<Argument> arguments;
    for (const auto& [slot, is_written] : plan_.slots) {
        const auto own = own_buffers_.find(slot);
        arguments.push_back({.buffer = own != own_buffers_.end() ? &own->second : &step_.buffer(slot, first),
                             .is_written = is_written});
    }
    arguments.insert(arguments.end(), numbers_.begin(), numbers_.end());
    const Buffer words = engine_.allocate(crew_bytes, 1);
    engine_.fill_with_zeros(words, crew_bytes);
    arguments.insert(arguments.end(), {writes(status.buffer), by_value(status.tag), writes(words), writes(progress),
                                       by_value(first), by_value(end)});
    engine_.launch(*program_, arguments, plan_.groups, plan_.group_size, this);
}

void ResidentKernel::describe(timeline::Span& launch) const {
    for (const auto* commands : {&step_.condition, &step_.body}) {
        for (const runtime::Command& command : *commands) {
            const std::string& plan = std::get<runtime::Command::Launch>(command.action).description.plan;
            if (!plan.empty()) launch.plan += (launch.plan.empty() ? "" : "\nand then:\n") + plan;
        }
    }
}

} // namespace clcoll::detail::skeletons
