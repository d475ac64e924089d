#pragma once
// Records what a lambda does. A native `if` can only go one way, so the lambda is re-run once for each path.

#include "ir/function.hpp"
#include "ir/merge.hpp"

#include <clcoll/detail/trace.hpp>

#include <span>
#include <vector>

namespace clcoll::detail::ir {

class Tracer {
public:
    void trace(std::span<const Type> params, std::size_t result_count, Body body, Function& out);
    void nested_scope(std::span<Value> results, Body body);

    /// `value` as a node of type `type`.
    Id node_of(Value value, Type type);
    Value value_of(Id id) const { return {id, scope_ != nullptr ? scope_->serial : serial_, graph_.type(id)}; }
    Id add(Node node) { return graph_.add(node); }
    bool decide(Id condition);
    Id capture(const std::shared_ptr<const void>& source);

private:
    struct Decision {
        Id condition;
        bool taken;
        Id graph_size;
        std::size_t tape_size;
    };

    enum class Fault { none, too_many_decisions, replay_differs };

    /// The state of one function or block that is being explored.
    struct Scope {
        const Scope* outer = nullptr;
        /// New for each run, so that a value left in an outer variable is refused rather than used on every path.
        std::uint32_t serial = 0;
        SmallVector<Decision> decisions;
        std::size_t next_decision = 0;
        /// The constants, captures and nested results of the current path, so that a replay meets the same nodes.
        SmallVector<Id, 32> tape;
        std::size_t next_on_tape = 0;
        Fault fault = Fault::none;
        std::uint32_t escape_bits = 1;
    };

    void explore(const Value* params, Body body, std::span<Id> results);
    void run_path(const Value* params, Body body, std::size_t result_count, SmallVector<Id, 16>& results);
    bool is_visible(Value value) const;
    bool is_replaying() const { return scope_->next_on_tape < scope_->tape.size(); }
    Id replay() { return scope_->tape[scope_->next_on_tape++]; }
    Id record(Id id);

    Graph graph_;
    std::uint32_t serial_ = 0;
    bool has_forked_ = false;
    Scope* scope_ = nullptr;
    decltype(Function::captures) captures_;
};

[[noreturn]] void throw_side_effects();

} // namespace clcoll::detail::ir
