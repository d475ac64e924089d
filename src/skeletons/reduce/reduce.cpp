#include "skeletons/reduce/reduce.hpp"

#include "skeletons/signals.hpp"

namespace clcoll::detail::skeletons {

array::FiberList reduce(runtime::Engine& engine, const Job& job) {
    using runtime::by_value;
    StageLauncher launcher(engine, job);
    array::FiberList results = launcher.make_outputs(1);
    launcher.bind(as_span(results));
    const bool posts = launcher.config().posts_results;
    std::uint64_t ticket = posts ? engine.take_tickets(results.size()) : 0;
    const std::int64_t groups = launcher.groups();
    const bool publishes = groups > 1 && launcher.config().has_ptx && !launcher.config().is_cpu();
    std::optional<runtime::Engine::Signals> signals;
    if (publishes || stops_early(*job.kernel))
        signals.emplace(engine.allocate_signals(signal_words(publishes ? groups : 0, accumulator_words(*job.kernel))));
    const runtime::Argument words = signals ? runtime::writes(signals->buffer) : runtime::no_buffer();
    const runtime::Argument tag = signals ? signals->tag_argument() : by_value(0);
    const auto launch = [&](std::int64_t size, const runtime::Argument& partials, std::int64_t partial_count) {
        if (posts) {
            launcher.launch(size, {partials, by_value(partial_count), words, tag, engine.mailbox(),
                                   in_role(runtime::Role::ticket, by_value(static_cast<std::int64_t>(ticket)))});
        } else {
            launcher.launch(size, {partials, by_value(partial_count), words, tag});
        }
    };
    if (groups == 1 || publishes) {
        launch(groups, runtime::no_buffer(), 0);
    } else {
        const runtime::Buffer partials = engine.allocate(groups, 8 * std::ssize(job.kernel->values()));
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
