#include "skeletons/histogram/histogram.hpp"

namespace clcoll::detail::skeletons {

array::FiberPtr histogram(runtime::Engine& engine, const Job& job, std::int64_t bins) {
    StageLauncher launcher(engine, job);
    array::FiberPtr counts = array::make_zeros(engine, Type::i64, bins);
    launcher.bind({&counts, 1});
    launcher.launch(launcher.groups(), {runtime::by_value(bins)});
    counts->statuses() = launcher.statuses();
    return counts;
}

} // namespace clcoll::detail::skeletons
