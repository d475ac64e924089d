// A short loop of a fixed length is unrolled. Any other becomes a loop of `ir`, which runs all steps that jump back,
// followed by one more copy of the body for the step that leaves. So `break` and `return` need nothing of their own.

#include "base/restore.hpp"
#include "lift/loop_state.hpp"
#include "lift/walker.hpp"

namespace clcoll::detail::lifting {
namespace {

constexpr int most_plain_steps = 16;
/// For a loop that is awkward as it is, such as one over a local array or over objects with virtual functions.
constexpr int most_unrolled_steps = 256;
constexpr std::int64_t most_unrolled_instructions = 12'000;
constexpr int most_trials = 12;

} // namespace

std::optional<Walker::Edges> Walker::unroll(Region& body, State state, bool takes_any_exit) {
    const std::int64_t budget = progress_.instructions + most_unrolled_instructions;
    Edges exits;
    for (int step = 0; step <= (takes_any_exit ? most_unrolled_steps : most_plain_steps); ++step) {
        Outcome outcome = walk(body, body.header(), std::move(state));
        if (!takes_any_exit && outcome.again && (outcome.has_steady_exit || !outcome.exits.empty())) break;
        std::ranges::move(outcome.exits, std::back_inserter(exits));
        if (!outcome.again) return exits;
        if (progress_.instructions > budget) break;
        state = std::move(*outcome.again);
    }
    return std::nullopt;
}

Walker::Edges Walker::roll(Region& body, const State& entry) {
    const Findings before = ledger_.findings;
    Outcome first = walk(body, body.header(), entry);
    if (!first.again) return std::move(first.exits);
    Findings of_first = ledger_.findings;
    LoopState carried(terms_, entry, *first.again);
    for (int trial = 0; trial < most_trials; ++trial) {
        ledger_.findings = before;
        const auto number = static_cast<std::uint32_t>(ledger_.loops.size());
        ledger_.loops.push_back({scope_});
        const State start = carried.in_any_step(number);
        const std::optional<State> after = [&] {
            const Restore<std::uint32_t> inside(scope_, number);
            return walk(body, body.header(), start).again;
        }();
        if (!after) break;
        if (!carried.confirms(start, *after)) continue;
        carried.describe(number, *after, ledger_.loops[number]);

        // An element that must go to the host ends the loop, and is then found in the last step.
        std::vector<Exit>& exits = ledger_.findings.exits;
        const std::string reason = exits.size() > before.exits.size() ? exits.back().reason : "";
        exits.resize(before.exits.size());
        Outcome last = walk(body, body.header(), carried.in_last_step(number, scope_));
        if (last.again && !reason.empty()) leave_to_host(*last.again, reason);
        if (last.exits.empty() && exits.size() == before.exits.size())
            throw Abandonment{"it has a loop that never ends"};
        return std::move(last.exits);
    }
    const std::vector<Exit>& exits = ledger_.findings.exits;
    const std::string reason =
        exits.size() > before.exits.size() ? exits.back().reason : "it has a loop that is too involved";
    ledger_.findings = std::move(of_first);
    ledger_.findings.obstacles += most_unrolled_steps;
    leave_to_host(*first.again, reason);
    return std::move(first.exits);
}

Walker::Edges Walker::walk_loop(Region& body, const State& entry) {
    const Findings before = ledger_.findings;
    std::optional<Edges> edges = body.is_long ? std::nullopt : unroll(body, entry, false);
    if (!edges) {
        body.is_long = true;
        ledger_.findings = before;
        edges = roll(body, entry);
        if (ledger_.findings.obstacles > before.obstacles && !body.stays_rolled) {
            Findings of_rolled = std::exchange(ledger_.findings, before);
            std::optional<Edges> unrolled = unroll(body, entry, true);
            if (unrolled && ledger_.findings.obstacles < of_rolled.obstacles) {
                edges = std::move(unrolled);
            } else {
                ledger_.findings = std::move(of_rolled);
                body.stays_rolled = true;
            }
        }
    }
    if (edges->size() == 1 && ledger_.findings.exits.size() == before.exits.size()) (*edges)[0].state.path = entry.path;
    return std::move(*edges);
}

} // namespace clcoll::detail::lifting
