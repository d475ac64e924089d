#include "skeletons/status.hpp"

#include "kernels/kernels.hpp"
#include "runtime/replay/recorder.hpp"
#include "skeletons/launcher.hpp"

#include <algorithm>
#include <array>
#include <string>

namespace clcoll::detail::skeletons {

void shorten(runtime::Engine& engine, array::StatusList& statuses, std::size_t most) {
    const Launcher launcher(engine);
    const runtime::Recorder::Pause repeated_steps_have_one_status;
    while (statuses.size() > most) {
        runtime::Program& program = launcher.program("// merge_status\n", {kernels::merge_status});
        const auto merged = std::make_shared<array::Status>(engine.allocate(1, sizeof(array::StatusRecord)));
        const std::size_t last = std::min<std::size_t>(3, statuses.size() - 1);
        const auto input = [&](std::size_t k) { return runtime::reads(statuses[std::min(k, last)]->buffer); };
        launcher.launch(program, std::array{input(0), input(1), input(2), input(3), runtime::writes(merged->buffer)}, 1,
                        1, &runtime::brief);
        statuses.erase(statuses.begin(), statuses.begin() + static_cast<std::ptrdiff_t>(last));
        statuses.front() = merged;
    }
}

} // namespace clcoll::detail::skeletons
