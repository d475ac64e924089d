#pragma once
// The compiled tracer, as the templates see it.

#include <clcoll/detail/op.hpp>
#include <clcoll/detail/primitive.hpp>

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace clcoll::detail {

namespace ir {
struct External;
struct Function;
} // namespace ir

namespace tracing {
class Tracer;
struct SiteHistory;
struct StoreLog;
} // namespace tracing

using FunctionPtr = std::shared_ptr<ir::Function>;

/// One primitive: known bits, or a node of a running trace.
struct Value {
    std::uint64_t bits = 0;  // When `trace` is set: the node's id, or above it the number of a place in an array.
    std::uint32_t trace = 0; // Tells a value that outlived its trace from one of the current trace.
    Type type = Type::boolean;
    /// It is part of an `a[i]` itself, and not of a copy. Assigning to it stores, and each use reads it anew.
    bool is_element = false;
};

template <Primitive T>
constexpr Value known(T value) {
    return {to_bits(value), 0, type_of<T>};
}

// Each converts its operands to `type`, computes at once if they are known, and else adds to the trace.
Value compute(Op op, Type type, Value a);
Value compute(Op op, Type type, Value a, Value b);
Value compute(Op op, Type type, Value a, Value b, Value c);

/// `value` as part of the kernel's text, for the library's own numbers.
Value baked(Value value);

/// Which way this run of the lambda goes at an `if`.
bool decide(Value condition);
/// The running trace fails with it too, even if the traced function catches it.
[[noreturn]] void throw_trace_error(const std::string& message);
[[noreturn]] void throw_value_is_traced();

/// The trace running on this thread, or null.
tracing::Tracer* current_tracer();

/// Carries a trace into another module, which under `dlopen` may have its own copy of the thread-local.
class TracerScope {
public:
    explicit TracerScope(tracing::Tracer* tracer);
    ~TracerScope();
    TracerScope(const TracerScope&) = delete;
    TracerScope& operator=(const TracerScope&) = delete;

private:
    tracing::Tracer* previous_;
};

/// A borrowed callable that maps parameters to results. It runs once per decision path.
class Body {
public:
    template <std::invocable<const Value*, Value*> F>
    explicit Body(const F& body)
        : object_(&body), call_([](const void* object, const Value* params, Value* results) {
              (*static_cast<const F*>(object))(params, results);
          }) {}

    void operator()(const Value* params, Value* results) const { call_(object_, params, results); }

private:
    const void* object_;
    void (*call_)(const void*, const Value*, Value*);
};

/// What earlier traces of one lambda type showed.
struct LambdaSite {
    std::atomic<tracing::SiteHistory*> history{nullptr};
    /// How often a change near its captures turned out to be another thread's.
    std::atomic<int> false_alarms{0};
    /// The size of the vectors that it was last seen to capture, or -1 if it captures none.
    std::atomic<std::int64_t> vector_bytes{-1};
    std::atomic<std::int64_t> calls_with_vectors{0};
};

/// Runs `call`, which calls the user's function `closure` and gets no parameters. In a trace, throws `TraceError` if
/// that changes the closure or a variable that it captures.
void call_without_side_effects(std::span<const std::byte> closure, Body call);
/// Tells that check that the library itself is changing something that was captured.
void excuse_side_effect();

/// Only with `stores` may the body write to arrays, and it then has no results.
FunctionPtr trace_function(LambdaSite& site, std::span<const Type> params, std::size_t result_count, Body body,
                           tracing::StoreLog* stores = nullptr);

/// Explores `body` apart from the paths around it, so that their costs add instead of multiplying.
void trace_scope(std::span<Value> results, Body body);

/// Replaces `state` by `step(counter, state...)`, at most `trips` times and only while `test(counter, state...)`
/// holds. Either may be null. Outside a trace it runs at once.
void run_loop(const Value* trips, std::span<Value> state, const Body* test, Body step);

/// `x`, which has 32 bits or more, to the power of an integer.
Value integer_power(Value x, Value n);

/// A function whose body is OpenCL C.
const ir::External& define_external(std::string body, Type result, std::span<const Type> params);
Value call_external(const ir::External& function, const Value* arguments);

/// Throws `TraceError` unless the body of a `parallel_for` is being traced.
void require_parallel_for();
/// Room for an `a[i]`, which may hold the same element already. It lasts as long as the running trace, or outside a
/// trace as long as the array. `kind` tells the types of elements apart.
std::shared_ptr<void>& room_for_element(const void* array, const void* kind, Value index, bool is_writable);
[[noreturn]] void throw_element_has_no_address();
/// What `element` holds now.
Value current_value(Value element);
/// Throws `TraceError` unless `element` is part of an `a[i]` that the running `parallel_for` can store into.
void store_element(Value element, Value value);
/// The same, atomically and through `op`. Gives what was there before.
Value update_element(Op op, Value element, Value value);
/// Tells the running trace, if there is one, that this array is gone.
void forget_array(const void* array) noexcept;

} // namespace clcoll::detail
