#include "skeletons/reduce/reduce.hpp"

namespace clcoll::detail::skeletons {

array::FiberList reduce(runtime::Engine& engine, const Job& job) {
    using runtime::by_value;
    StageLauncher launcher(engine, job);
    array::FiberList results = launcher.make_outputs(1);
    launcher.bind(as_span(results));
    const bool posts = launcher.config().posts_results;
    std::uint64_t ticket = posts ? engine.take_tickets(results.size()) : 0;
    const auto launch = [&](std::int64_t groups, const runtime::Argument& partials, std::int64_t partial_count) {
        if (posts) {
            launcher.launch(groups, {partials, by_value(partial_count), engine.mailbox(),
                                     by_value(static_cast<std::int64_t>(ticket))});
        } else {
            launcher.launch(groups, {partials, by_value(partial_count)});
        }
    };
    const std::int64_t groups = launcher.groups();
    if (groups == 1) {
        launch(1, runtime::writes(results[0]->buffer()),
               0); // A single group touches no partial, so any buffer will do.
    } else {
        const runtime::Buffer partials = engine.allocate(groups, 8 * std::ssize(job.kernel.values()));
        launch(groups, runtime::writes(partials), 0);
        launch(1, runtime::reads(partials), groups);
    }
    for (const array::FiberPtr& result : results) {
        result->statuses() = launcher.statuses();
        if (posts) result->set_ticket(ticket++);
    }
    return results;
}

} // namespace clcoll::detail::skeletons
