#pragma once
// Records what a lambda does. A native `if` can only go one way, so the lambda is re-run once for each path.
// tracer.cpp explores paths, and tracer_structure.cpp records loops and the accesses to arrays.

#include "ir/function.hpp"
#include "ir/structure.hpp"
#include "ir/watch.hpp"
#include "trace/merge.hpp"
#include "trace/side_effects.hpp"
#include "trace/store_log.hpp"

#include <clcoll/detail/trace.hpp>

#include <exception>
#include <span>
#include <tuple>
#include <vector>

namespace clcoll::detail::tracing {

struct TraceRequest {
    std::span<const Type> params;
    std::size_t result_count;
    Body body;
    StoreLog* stores = nullptr;
    /// Whether to spend runs on looking for blocks that change outer variables. Loops are always looked at.
    bool is_thorough = false;
    Scrutiny scrutiny = {};
};

/// The collection or scalar that a lambda reads.
struct Capture {
    const std::shared_ptr<const void>& source;
    /// The handle that it is read through, and whether that can be assigned to.
    const void* array;
    bool is_writable;
    bool is_trusted;
    bool is_reference;
};

class Tracer {
public:
    void trace(const TraceRequest& request, Function& out);
    void block(std::span<Value> results, Body body);
    void loop(const Value* trips, std::span<Value> state, const Body* test, Body step);

    /// Copies in a function that was not traced. The bits of its constants are positions in `constants`.
    void call(const Function& function, std::span<const std::uint64_t> constants,
              std::span<const std::shared_ptr<const void>> captures, const Value* arguments, Value* results);

    /// `value` as a node of type `type`.
    Id node_of(Value value, Type type) {
        const bool is_at_hand = value.trace == scope_->serial && graph_.type(static_cast<Id>(value.bits)) == type;
        return is_at_hand ? static_cast<Id>(value.bits) : node_from_elsewhere(value, type);
    }
    Value value_of(Id id) const { return {id, scope_ != nullptr ? scope_->serial : serial_, graph_.type(id)}; }
    Id add(Node node) { return graph_.add(node); }
    Id list(std::span<const Id> items) { return graph_.list(items); }
    bool decide(Id condition);
    /// `value` where `ok` holds; elsewhere zero, and a recorded failure.
    Value checked(Value ok, Value value, Failure failure, std::span<const Value> numbers = {});

    /// Makes the trace fail, whatever the function does with the exception.
    void fail_with(const std::exception_ptr& error) { error_ = error_ ? error_ : error; }
    /// Runs `call`, which calls `closure`, and says whether that changed anything that it captures.
    bool has_side_effects(std::span<const std::byte> closure, Body call);

    /// Null outside a `parallel_for`.
    StoreLog* stores() const { return stores_; }
    /// Reads a collection at `index`, or a scalar if that is null.
    void read(const Capture& capture, const Value* index, std::span<const Type> types, Value* results);
    /// What a place, which `read` gives for a reference in a `parallel_for`, holds now.
    Value read_place(Value element);
    std::shared_ptr<void>& room_for_element(const void* array, const void* kind, Value index, bool is_writable);
    /// A store or an atomic update, at a place.
    Value write(Op op, Value element, Value value);

    // These are in watch.cpp.
    bool records_watches() const { return stores_ != nullptr && stores_->records_watches; }
    void watch(WatchSite site, Value value);
    /// Where each of the user's loops around this point is, if it records watches.
    std::vector<Value> watched_steps;
    bool leaves_out_watches = false;

private:
    struct Decision {
        Id condition;
        bool taken;
        Id graph_size;
        std::size_t tape_size;
    };

    struct ElementRoom {
        /// The array, the type, the index, the scope's run, and whether it can be stored into.
        std::tuple<const void*, const void*, std::uint64_t, std::uint32_t, std::uint32_t, bool> name;
        std::shared_ptr<void> room;
    };

    enum class Fault { none, too_many_decisions, replay_differs };

    /// The state of one function, block or loop body that is being explored.
    struct Scope {
        Scope* outer = nullptr;
        /// The variables around its body lie above this address on the stack.
        const void* frame = nullptr;
        /// The number of loops around it.
        std::uint16_t level = 0;
        /// New for each run, so that a value left in an outer variable is refused rather than used on every path.
        std::uint32_t serial = 0;
        SmallVector<Decision> decisions;
        std::size_t next_decision = 0;
        /// The constants, captures and nested results of the current path, so that a replay meets the same nodes.
        SmallVector<Id, 32> tape;
        std::size_t next_on_tape = 0;
        IdList statements;
        bool needs_second_run = false;
        bool has_loop = false;
        Fault fault = Fault::none;
        std::uint32_t escape_bits = 1;
    };

    /// In a `parallel_for`, the last result is the list of statements.
    void explore(const Value* params, Body body, std::uint16_t level, std::span<Id> results);
    void run_path(const Value* params, Body body, std::size_t width, SmallVector<Id, 16>& results);
    void run_path_again(const Value* params, Body body, std::span<const Id> results);
    Region nested_scope(Body body, std::uint16_t level, std::size_t result_count);
    std::size_t list_count() const { return stores_ != nullptr ? 1 : 0; }
    Id node_from_elsewhere(Value value, Type type);
    Id visible_node(Value value);
    Id capture_slot(const std::shared_ptr<const void>& source);
    Id new_variable(Type type);
    const Target* watched_target(const Place& place) const;
    Id read_fiber(const Place& place, Id position, Type type);
    const Place& place_of(Value element) const;
    void forget_run();
    bool is_replaying() const { return scope_->next_on_tape < scope_->tape.size(); }
    Id replay() { return scope_->tape[scope_->next_on_tape++]; }
    Id record(Id id);

    Graph graph_;
    std::uint32_t serial_ = 0;
    bool has_forked_ = false;
    bool is_thorough_ = false;
    bool rounds_each_operation_ = false;
    std::uint16_t loop_depth_ = 0;
    Scope* scope_ = nullptr;
    StoreLog* stores_ = nullptr;
    decltype(Function::captures) captures_;
    std::shared_ptr<Watches> watches_;
    std::vector<Place> places_;
    std::vector<ElementRoom> elements_;
    Scrutiny scrutiny_;
    std::exception_ptr error_;
};

/// Traces a function that holds nothing of the user's: it is not looked at for side effects, and nothing is baked.
FunctionPtr trace_own_function(const TraceRequest& request);

/// Throws `TraceError` if there is none.
Tracer& running_tracer();

[[noreturn]] void throw_side_effects();

} // namespace clcoll::detail::tracing
