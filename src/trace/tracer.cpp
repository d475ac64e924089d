#include "trace/tracer.hpp"

#include "base/restore.hpp"
#include "ir/evaluate.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <atomic>
#include <utility>

namespace clcoll::detail::tracing {
namespace {

constexpr std::size_t max_paths = 1024;
constexpr std::size_t max_decisions = 256;

std::uint32_t next_serial() {
    // Threads take them in blocks, to stay off the shared counter.
    constexpr std::uint32_t block = 1 << 12;
    static std::atomic<std::uint32_t> next_block{0};
    thread_local std::uint32_t last = block - 1;
    if (++last % block == 0) last = next_block.fetch_add(block, std::memory_order_relaxed) + 1;
    return last;
}

} // namespace

void throw_side_effects() {
    throw_trace_error("the function behaved differently when run again; it is run once per path while tracing, so "
                      "neither it nor a loop or block body may change an outer variable (use fold or while_loop), or "
                      "read a counter, clock or random generator (use uniform_at)");
}

void Tracer::trace(const TraceRequest& request, Function& out) {
    graph_.clear();
    serial_ = next_serial();
    has_forked_ = false;
    is_thorough_ = request.is_thorough;
    rounds_each_operation_ = false;
    loop_depth_ = 0;
    stores_ = request.stores;
    scrutiny_ = request.scrutiny;
    SmallVector<Value, 16> arguments;
    for (const Type type : request.params) {
        arguments.push_back(value_of(graph_.leaf(Op::param, type, static_cast<Id>(arguments.size()))));
    }
    out.results.resize(request.result_count + list_count());
    try {
        explore(arguments.data(), request.body, 0, as_span(out.results));
    } catch (...) {
        captures_.clear();
        watches_ = nullptr;
        forget_run();
        throw;
    }
    forget_run();
    if (stores_ != nullptr) graph_.settle_variables();
    // Merging leaves much behind. One path leaves little, and fusion drops that.
    if (has_forked_ || stores_ != nullptr) {
        graph_.extract(std::array{as_span(out.results)}, out.nodes);
    } else {
        out.nodes.resize(graph_.size(), boost::container::default_init);
        std::ranges::copy(graph_.nodes(), out.nodes.data());
    }
    out.loop_depth = loop_depth_;
    out.rounds_each_operation = rounds_each_operation_;
    if (!captures_.empty()) out.captures.swap(captures_);
    out.watches = std::move(watches_);
    // A map's second trace must keep the captures of its first.
    if (stores_ != nullptr && !(records_watches() && stores_->targets.empty())) drop_unused_reads(out);
}

// `a[i].begin()` and `a[i].end()` must be of one object. Such pairs stand close together.
std::shared_ptr<void>& Tracer::room_for_element(const void* array, const void* kind, Value index, bool is_writable) {
    constexpr std::size_t most_searched = 16;
    const decltype(ElementRoom::name) name{array, kind, index.bits, index.trace, scope_->serial, is_writable};
    const std::span recent = std::span(elements_).last(std::min(elements_.size(), most_searched));
    const auto found = std::ranges::find(recent, name, &ElementRoom::name);
    return found != recent.end() ? found->room : elements_.emplace_back(ElementRoom{name, nullptr}).room;
}

void Tracer::forget_run() {
    places_.clear();
    elements_.clear();
    error_ = nullptr;
}

Region Tracer::nested_scope(Body body, std::uint16_t level, std::size_t result_count) {
    Region region{{}, IdList(result_count + list_count())};
    // The mark is there for a scope with no results, too.
    if (is_replaying()) {
        if (replay() != no_id || scope_->next_on_tape + region.values.size() > scope_->tape.size())
            throw_side_effects();
        for (Id& id : region.values) id = replay();
        if (std::ranges::count(region.values, no_id) > 0) throw_side_effects();
    } else {
        try {
            explore(nullptr, body, level, as_span(region.values));
        } catch (...) {
            // It left one path of the body, and a handler around the body would take it for all.
            fail_with(std::current_exception());
            throw;
        }
        record(no_id);
        for (const Id id : region.values) record(id);
    }
    scope_->needs_second_run = scope_->needs_second_run || is_thorough_;
    if (stores_ != nullptr) region.statements = items_of(graph_.nodes(), region.values.back());
    region.values.resize(result_count);
    return region;
}

void Tracer::block(std::span<Value> results, Body body) {
    const Region region = nested_scope(body, scope_->level, results.size());
    scope_->statements.insert(scope_->statements.end(), region.statements.begin(), region.statements.end());
    std::ranges::transform(region.values, results.begin(), [this](Id id) { return value_of(id); });
}

void Tracer::explore(const Value* params, Body body, std::uint16_t level, std::span<Id> results) {
    Scope scope;
    scope.outer = scope_;
    scope.frame = __builtin_frame_address(0);
    scope.level = level;
    scope.needs_second_run = level > 0;
    const Restore<Scope*> current(scope_, &scope);
    const bool has_users_code = scrutiny_.site != nullptr || is_thorough_;
    SmallVector<Id, 16> path_results;
    SmallVector<PathStep, 16> steps;
    for (std::size_t paths = 1;; ++paths) {
        steps.push_back({no_id, static_cast<Id>(path_results.size())});
        run_path(params, body, results.size(), path_results);
        // A change that undoes itself in two runs, as a flipped sign does, still shows after three.
        const int repeats = !scope.needs_second_run || !has_users_code ? 0 : is_thorough_ && level > 0 ? 2 : 1;
        for (int k = 0; k < repeats; ++k) run_path_again(params, body, as_span(path_results).last(results.size()));
        while (!scope.decisions.empty() && !scope.decisions.back().taken) {
            steps.push_back({scope.decisions.back().condition, scope.decisions.back().graph_size});
            scope.decisions.pop_back();
        }
        if (scope.decisions.empty()) break;
        if (paths == max_paths) {
            throw_trace_error("the function has more than 1024 paths; wrap groups of ifs in block([&] { ... }), use "
                              "select(c, a, b), and write loops as loop(n) or while_loop");
        }
        scope.decisions.back().taken = false;
        scope.tape.resize(scope.decisions.back().tape_size);
    }
    if (scope.has_loop && scope.outer != nullptr) scope.outer->has_loop = scope.outer->needs_second_run = true;

    if (steps.size() == 1) {
        std::ranges::copy(path_results, results.begin());
    } else {
        has_forked_ = true;
        merge_paths(graph_, as_span(steps), as_span(path_results), results);
    }
}

void Tracer::run_path(const Value* params, Body body, std::size_t width, SmallVector<Id, 16>& results) {
    scope_->serial = next_serial();
    scope_->next_decision = 0;
    scope_->next_on_tape = 0;
    scope_->statements.clear();
    SmallVector<Value, 16> values(width - list_count());
    body(params, values.data());
    if (error_) std::rethrow_exception(error_);
    // Thrown only now, since the lambda may be `noexcept`.
    if (scope_->fault == Fault::too_many_decisions) {
        throw_trace_error("a while or for loop whose end depends on the data cannot be traced (a path has over 256 "
                          "decisions); write while_loop(state, cond, body), or loop(n) with fold or for_each");
    }
    if (stores_ != nullptr && stores_->has_lost_a_target) {
        throw_trace_error("parallel_for: the body stores into an array that it made or copied itself, which no one "
                          "could read; make the array before, and capture it by reference");
    }
    for (const Value& value : values) results.push_back(node_of(value, value.type));
    if (scope_->fault == Fault::replay_differs || scope_->next_decision != scope_->decisions.size()) {
        throw_side_effects();
    }
    if (stores_ != nullptr) results.push_back(graph_.list(as_span(scope_->statements)));
}

/// A second run sees what this body did to the variables around it. It also skips the bodies nested in it, whose
/// results are on the tape, and so misses what they did to its own. Either shows as a difference.
void Tracer::run_path_again(const Value* params, Body body, std::span<const Id> results) {
    const std::size_t decisions = scope_->decisions.size();
    SmallVector<Id, 16> again;
    run_path(params, body, results.size(), again);
    if (scope_->decisions.size() != decisions || !std::ranges::equal(again, results)) throw_side_effects();
}

bool Tracer::has_side_effects(std::span<const std::byte> closure, Body call) {
    // A rehearsal must take the path that the call took.
    const auto from_the_start = [this, call, decision = scope_->next_decision, on_tape = scope_->next_on_tape,
                                 statements = scope_->statements.size()](const Value* params, Value* results) {
        scope_->next_decision = decision;
        scope_->next_on_tape = on_tape;
        scope_->statements.resize(statements);
        call(params, results);
    };
    return changes_captures(closure, Body(from_the_start), scrutiny_, scope_->frame);
}

Id Tracer::record(Id id) {
    scope_->tape.push_back(id);
    ++scope_->next_on_tape;
    return id;
}

Id Tracer::visible_node(Value value) {
    const Scope* home = scope_;
    while (home != nullptr && value.trace != home->serial) home = home->outer;
    if (home == nullptr && value.trace != serial_) throw_value_is_traced();
    const std::uint16_t level = home != nullptr ? home->level : 0;
    const auto id = static_cast<Id>(value.bits);
    return level == scope_->level ? id : graph_.add({Op::outer, value.type, level, {id, 0, 0}});
}

Id Tracer::node_from_elsewhere(Value value, Type type) {
    if (value.trace != 0) return graph_.convert(type, visible_node(value));
    const std::uint64_t bits = convert_bits(value.type, type, value.bits);
    if (!is_replaying()) return record(graph_.constant(type, bits));
    const Id id = replay();
    if (id < graph_.size() && graph_[id] == known_node(Op::constant, type, bits)) return id;
    scope_->fault = Fault::replay_differs;
    return graph_.constant(type, bits);
}

bool Tracer::decide(Id condition) {
    Scope& scope = *scope_;
    if (graph_[condition].op == Op::literal) return graph_[condition].bits() != 0;
    if (scope.fault == Fault::none) {
        for (std::size_t i = 0; i < scope.next_decision; ++i) {
            if (scope.decisions[i].condition == condition) return scope.decisions[i].taken;
        }
        if (scope.next_decision == max_decisions) {
            scope.fault = Fault::too_many_decisions;
        } else if (scope.next_decision == scope.decisions.size()) {
            scope.decisions.push_back({condition, true, static_cast<Id>(graph_.size()), scope.tape.size()});
        } else if (scope.decisions[scope.next_decision].condition != condition) {
            scope.fault = Fault::replay_differs;
        }
    }
    if (scope.fault == Fault::none) return scope.decisions[scope.next_decision++].taken;
    // Irregular answers lead out of the loop, whichever way its conditions are written.
    scope.escape_bits = scope.escape_bits * 1664525U + 1013904223U;
    return (scope.escape_bits >> 31U) != 0;
}

} // namespace clcoll::detail::tracing
