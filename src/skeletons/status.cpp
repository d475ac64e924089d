#include "skeletons/status.hpp"

#include "kernels/kernels.hpp"
#include "runtime/replay/recorder.hpp"
#include "skeletons/launcher.hpp"

#include <algorithm>
#include <string>

namespace clcoll::detail::skeletons {

array::StatusPtr merged(runtime::Engine& engine, std::span<const array::StatusPtr> statuses) {
    const Launcher launcher(engine);
    const runtime::Recorder::Pause repeated_steps_have_one_status;
    array::StatusPtr whole = array::make_status(engine);
    if (statuses.empty()) return whole;
    SmallVector<runtime::Argument, 2 * (merged_at_once + 1)> arguments;
    for (std::size_t k = 0; k < merged_at_once; ++k) {
        const array::Status& part = *statuses[std::min(k, statuses.size() - 1)];
        arguments.insert(arguments.end(), {runtime::reads(part.buffer), runtime::by_value(part.tag)});
    }
    arguments.insert(arguments.end(), {runtime::writes(whole->buffer), runtime::by_value(whole->tag)});
    launcher.launch(launcher.program("// merge_status\n", {kernels::merge_status}), as_span(arguments), 1, 1,
                    &runtime::brief);
    return whole;
}

void shorten(runtime::Engine& engine, array::StatusList& statuses, std::size_t most) {
    while (statuses.size() > most) {
        const std::size_t count = std::min(merged_at_once, statuses.size());
        statuses[count - 1] = merged(engine, as_span(statuses).first(count));
        statuses.erase(statuses.begin(), statuses.begin() + static_cast<std::ptrdiff_t>(count - 1));
    }
}

} // namespace clcoll::detail::skeletons
