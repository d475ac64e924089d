#include "lift/walker.hpp"

#include <algorithm>

namespace clcoll::detail::lifting {
namespace {

constexpr std::int64_t most_instructions = 24'000;
constexpr std::size_t deepest_calls = 64;
constexpr std::size_t most_destinations = 256;

/// A value that a term can have, and where.
struct Case {
    Term condition;
    Term value;
};

/// Takes apart a tree of choices between addresses, as a `switch` makes of its table.
std::vector<Case> cases_of(Term term) {
    if (term.is_steady()) return {{term->terms->truth(true), term}};
    std::vector<Case> cases;
    if (term.is_choice()) {
        for (const std::size_t arm : {1U, 2U}) {
            for (const auto& [condition, value] : cases_of(term[arm]))
                cases.push_back({(arm == 1 ? term[0] : negation(term[0])) & condition, value});
            if (cases.size() > most_destinations) throw Refusal{"it jumps to too many places"};
        }
    } else if (term.is(Op::convert) || (term.is(Op::add) && term[1].is_steady())) {
        cases = cases_of(term[0]);
        for (Case& one : cases)
            one.value = term.is(Op::add) ? one.value + term[1] : convert(term->type, one.value, term->sign);
    } else {
        throw Refusal{"it calls or jumps through a pointer that depends on the element"};
    }
    return cases;
}

State narrowed(State state, Term condition) {
    if (!condition.equals(1)) state.path.push_back(condition);
    return state;
}

/// A state is large, and most jumps and calls have one target.
State for_one_of(std::size_t targets, Machine& machine) {
    return targets == 1 ? State(std::move(machine.state)) : State(machine.state);
}

} // namespace

void Walker::leave_to_host(const State& state, const std::string& reason) {
    ledger_.findings.exits.push_back({all_of(terms_, state.path), reason});
}

std::optional<State> Walker::call(Address function, Address return_address, State state) {
    Code& called = progress_.functions.try_emplace(function, ledger_.modules, function).first->second;
    const auto recurses_by_data = [&](const Frame& frame) {
        return frame.code == &called && frame.path_length < state.path.size();
    };
    if (frames_.size() == deepest_calls || std::ranges::any_of(frames_, recurses_by_data))
        throw Abandonment{"it is recursive, or its calls nest over 64 deep"};
    const std::size_t path_length = state.path.size();
    const std::size_t exit_count = ledger_.findings.exits.size();
    frames_.push_back({&called, return_address, path_length});
    Outcome outcome;
    try {
        Machine(ledger_, areas_, state).push(Pack(terms_.literal(Type::u64, return_address)));
        outcome = walk(called.whole(), 0, std::move(state));
    } catch (const Refusal& refusal) {
        // The caller has given its state away, and so could not say which elements these are.
        throw Abandonment{refusal.reason};
    }
    frames_.pop_back();
    if (outcome.exits.empty()) return std::nullopt;
    State after = std::move(outcome.exits[0].state);
    if (ledger_.findings.exits.size() == exit_count) after.path.resize(path_length);
    return after;
}

Walker::Outcome Walker::walk(Region& region, Point entry, State state) {
    std::map<std::pair<int, Point>, std::vector<State>, std::greater<>> waiting;
    std::map<Point, std::vector<State>> leaving;
    waiting[{region.rank(entry), entry}].push_back(std::move(state));
    Outcome outcome;
    while (!waiting.empty()) {
        auto next = waiting.extract(waiting.begin());
        const Point point = next.key().second;
        State met = merged(terms_, std::move(next.mapped()));
        Region* const loop = region.loop_from(point);
        for (auto& [to, arriving] :
             loop != nullptr ? walk_loop(*loop, met) : walk_to_fork(region, point, std::move(met), outcome)) {
            const bool stays = region.holds(to) && to != region.header();
            (stays ? waiting[{region.rank(to), to}] : leaving[to]).push_back(std::move(arriving));
        }
    }
    for (auto& [to, states] : leaving) {
        State met = merged(terms_, std::move(states));
        if (region.holds(to)) {
            outcome.again = std::move(met);
        } else {
            outcome.exits.push_back({to, std::move(met)});
        }
    }
    return outcome;
}

Walker::Edges Walker::walk_to_fork(const Region& region, Point point, State state, Outcome& outcome) {
    using Flow = Instruction::Flow;
    Machine machine(ledger_, areas_, state);
    try {
        for (;;) {
            if (++progress_.instructions > most_instructions)
                throw Abandonment{"it is too long: over 24,000 instructions would have to be read"};
            const Statement& statement = code()[point];
            if (!statement.refusal.empty()) {
                leave_to_host(state, statement.refusal);
                return {};
            }
            machine.turn_to(statement.instruction);
            if (statement.library_function != nullptr) {
                (*statement.library_function)(machine);
                return go_back(machine);
            }
            switch (statement.instruction.flow) {
            case Flow::next: machine.execute(statement.instruction); break;
            case Flow::conditional_jump: return fork(region, statement, state, outcome);
            case Flow::jump: return jump_through(point, machine);
            case Flow::call: return call_through(statement, machine);
            default: return go_back(machine);
            }
            point = statement.successors[0];
            if (code()[point].predecessor_count > 1) break;
        }
    } catch (const Refusal& refusal) {
        ++ledger_.findings.obstacles;
        leave_to_host(state, refusal.reason);
        return {};
    }
    Edges edges;
    edges.push_back({point, std::move(state)});
    return edges;
}

Walker::Edges Walker::fork(const Region& region, const Statement& jump, State& state, Outcome& outcome) {
    Term is_taken = state.flags.holds(terms_, jump.instruction.condition);
    if (std::ranges::count(state.path, is_taken) > 0) is_taken = terms_.truth(true);
    if (std::ranges::count(state.path, negation(is_taken)) > 0) is_taken = terms_.truth(false);
    Edges edges;
    if (is_taken.is_steady()) {
        const bool may_leave = !region.holds(jump.successors[0]) || !region.holds(jump.successors[1]);
        outcome.has_steady_exit = outcome.has_steady_exit || (may_leave && !is_taken.is_literal());
        edges.push_back({jump.successors[ledger_.assume(is_taken) != 0 ? 0 : 1], std::move(state)});
    } else {
        edges.push_back({jump.successors[0], narrowed(state, is_taken)});
        edges.push_back({jump.successors[1], narrowed(std::move(state), negation(is_taken))});
    }
    return edges;
}

std::vector<Walker::Destination> Walker::destinations(Machine& machine) {
    const Instruction& instruction = machine.instruction();
    if (instruction.immediate) return {{terms_.truth(true), instruction.target()}};
    std::vector<Destination> found;
    for (const auto& [condition, address] : cases_of(machine.integer(0)))
        found.push_back({condition, ledger_.assume(address)});
    return found;
}

Walker::Edges Walker::jump_through(Point point, Machine& machine) {
    const Statement& jump = code()[point];
    Edges edges;
    if (jump.has_fixed_target) {
        edges.push_back({jump.successors[0], std::move(machine.state)});
        return edges;
    }
    NewTargets unknown{frames_.back().code, point, {}};
    const std::vector<Destination> targets = destinations(machine);
    for (const auto& [condition, address] : targets) {
        edges.push_back({code().find_target(point, address), narrowed(for_one_of(targets.size(), machine), condition)});
        if (edges.back().to == no_point) unknown.targets.push_back(address);
    }
    if (!unknown.targets.empty()) throw NewTargets(unknown);
    return edges;
}

Walker::Edges Walker::call_through(const Statement& call, Machine& machine) {
    const std::vector<Destination> callees = destinations(machine);
    Edges edges;
    for (const auto& [condition, address] : callees) {
        if (std::optional<State> after =
                this->call(address, call.instruction.next(), narrowed(for_one_of(callees.size(), machine), condition)))
            edges.push_back({call.successors.at(0), std::move(*after)});
    }
    return edges;
}

Walker::Edges Walker::go_back(Machine& machine) {
    if (!joined(terms_, machine.pop(), Type::u64).equals(frames_.back().return_address))
        throw Refusal{"it returns to another place than it was called from"};
    const Sum top(machine.get(rsp));
    if (top.parts.size() != 1 || top.constant > layout::stack_bytes) throw Refusal{"it changes stacks"};
    // What a function leaves on the stack need not be merged, or carried around a loop.
    std::fill_n(&machine.state.bytes[layout::stack], top.constant, Byte());
    machine.flags = {};
    Edges edges;
    edges.push_back({no_point, std::move(machine.state)});
    return edges;
}

} // namespace clcoll::detail::lifting
