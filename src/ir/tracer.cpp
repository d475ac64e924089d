#include "ir/tracer.hpp"

#include "ir/evaluate.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <atomic>
#include <utility>

namespace clcoll::detail::ir {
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

template <class T>
class Restore {
public:
    Restore(T& variable, T value) : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
    ~Restore() { variable_ = std::move(saved_); }
    Restore(const Restore&) = delete;
    Restore& operator=(const Restore&) = delete;

private:
    T& variable_;
    T saved_;
};

} // namespace

void throw_side_effects() {
    throw TraceError("the function behaved differently when run again; it is run once per path while tracing, so it "
                     "must not change outer variables or read a counter, clock or random generator");
}

void Tracer::trace(std::span<const Type> params, std::size_t result_count, Body body, Function& out) {
    graph_.clear();
    serial_ = next_serial();
    has_forked_ = false;
    SmallVector<Value, 16> arguments;
    for (const Type type : params) {
        arguments.push_back(value_of(graph_.leaf(Op::param, type, static_cast<Id>(arguments.size()))));
    }
    out.results.resize(result_count);
    try {
        explore(arguments.data(), body, as_span(out.results));
    } catch (...) {
        captures_.clear();
        throw;
    }
    // Merging leaves much behind. One path leaves little, and fusion drops that.
    if (has_forked_) {
        graph_.extract(std::array{as_span(out.results)}, out.nodes);
    } else {
        out.nodes.resize(graph_.size(), boost::container::default_init);
        std::ranges::copy(graph_.nodes(), out.nodes.data());
    }
    if (!captures_.empty()) out.captures.swap(captures_);
}

void Tracer::nested_scope(std::span<Value> results, Body body) {
    IdList ids(results.size());
    if (scope_->next_on_tape + results.size() <= scope_->tape.size()) {
        for (Id& id : ids) id = replay();
    } else {
        if (is_replaying()) throw_side_effects();
        explore(nullptr, body, as_span(ids));
        for (const Id id : ids) record(id);
    }
    std::ranges::transform(ids, results.begin(), [this](Id id) { return value_of(id); });
}

void Tracer::explore(const Value* params, Body body, std::span<Id> results) {
    Scope scope;
    scope.outer = scope_;
    const Restore<Scope*> current(scope_, &scope);
    SmallVector<Id, 16> path_results;
    SmallVector<PathStep, 16> steps;
    for (std::size_t paths = 1;; ++paths) {
        steps.push_back({no_id, static_cast<Id>(path_results.size())});
        run_path(params, body, results.size(), path_results);
        while (!scope.decisions.empty() && !scope.decisions.back().taken) {
            steps.push_back({scope.decisions.back().condition, scope.decisions.back().graph_size});
            scope.decisions.pop_back();
        }
        if (scope.decisions.empty()) break;
        if (paths == max_paths) {
            throw TraceError("the function has more than 1024 paths; wrap groups of ifs in block([&] { ... }), or use "
                             "select(c, a, b), and give every loop a plain count");
        }
        scope.decisions.back().taken = false;
        scope.tape.resize(scope.decisions.back().tape_size);
    }
    if (steps.size() == 1) {
        std::ranges::copy(path_results, results.begin());
    } else {
        has_forked_ = true;
        merge_paths(graph_, as_span(steps), as_span(path_results), results);
    }
}

void Tracer::run_path(const Value* params, Body body, std::size_t result_count, SmallVector<Id, 16>& results) {
    scope_->serial = next_serial();
    scope_->next_decision = 0;
    scope_->next_on_tape = 0;
    SmallVector<Value, 16> values(result_count);
    body(params, values.data());
    // Thrown only now, since the lambda may be `noexcept`.
    if (scope_->fault == Fault::too_many_decisions) {
        throw TraceError(
            "a while or for loop whose end depends on the data cannot be traced (a path has over 256 "
            "decisions); loop a plain number of times, with select(c, a, b) in place of if, break and return");
    }
    if (scope_->fault == Fault::replay_differs || scope_->next_decision != scope_->decisions.size()) {
        throw_side_effects();
    }
    for (const Value& value : values) results.push_back(node_of(value, value.type));
}

Id Tracer::record(Id id) {
    scope_->tape.push_back(id);
    ++scope_->next_on_tape;
    return id;
}

bool Tracer::is_visible(Value value) const {
    for (const Scope* scope = scope_; scope != nullptr; scope = scope->outer) {
        if (value.trace == scope->serial) return true;
    }
    return value.trace == serial_;
}

Id Tracer::node_of(Value value, Type type) {
    if (value.trace != 0) {
        if (!is_visible(value)) throw_value_is_traced();
        return graph_.convert(type, static_cast<Id>(value.bits));
    }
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

Id Tracer::capture(const std::shared_ptr<const void>& source) {
    // A view or scalar made inside the lambda is a new object on each run.
    if (is_replaying()) {
        const Id slot = replay();
        if (slot >= captures_.size()) throw_side_effects();
        return slot;
    }
    auto found = std::ranges::find(captures_, source);
    if (found == captures_.end()) found = captures_.insert(found, source);
    return record(static_cast<Id>(found - captures_.begin()));
}

} // namespace clcoll::detail::ir
