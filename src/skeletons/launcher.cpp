#include "skeletons/launcher.hpp"

namespace clcoll::detail::skeletons {

runtime::Program& Launcher::program(const std::string& macros, std::initializer_list<std::string_view> texts,
                                    const std::optional<runtime::NdRange>& idle_grid) const {
    if (runtime::Program* found = engine_.find_program(macros)) return *found;
    std::string source = macros;
    for (const std::string_view text : texts) source += text;
    return engine_.request_program(macros, {.source = std::move(source), .idle_grid = idle_grid});
}

void Launcher::pass_statuses_to(std::span<const array::FiberPtr> outputs) const {
    for (const array::FiberPtr& output : outputs) {
        if (output) output->statuses() = statuses_;
    }
}

} // namespace clcoll::detail::skeletons
