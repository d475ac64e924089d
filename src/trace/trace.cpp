// The tracer's entry points for the templates.

#include "ir/evaluate.hpp"
#include "ir/scratch.hpp"
#include "trace/baking.hpp"
#include "trace/tracer.hpp"
#include "trace/watch.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <exception>
#include <utility>

namespace clcoll::detail {
namespace {

using tracing::running_tracer;

thread_local tracing::Tracer* active_tracer = nullptr;

constexpr Type operand_type(Op op, Type type, std::size_t position) {
    if ((op == Op::select || op == Op::branch) && position == 0) return Type::boolean;
    return op == Op::ldexp && position == 1 ? Type::i32 : type;
}

template <std::size_t N>
Value compute_with(Op op, Type type, const std::array<Value, N>& operands) {
    const auto taken_as = [&](std::size_t i) {
        return op == Op::bit_cast ? operands[i].type : operand_type(op, type, i);
    };
    const ir::Node node{op, is_comparison(op) || is_math_test(op) ? Type::boolean : type, 0, {}};
    if (std::ranges::all_of(operands, [](const Value& value) { return value.trace == 0; })) {
        std::array<std::uint64_t, 3> bits{};
        for (std::size_t i = 0; i < N; ++i) {
            bits[i] = ir::convert_bits(operands[i].type, taken_as(i), operands[i].bits);
        }
        // Tracing runs impossible paths too, so only the kernel can tell whether this division happens.
        const bool is_deferred = active_tracer != nullptr && ir::is_integer_division(node) && bits[1] == 0;
        if (!is_deferred) return {op == Op::convert ? bits[0] : ir::evaluate(op, type, bits), 0, node.type};
    }
    tracing::Tracer& tracer = running_tracer();
    const auto word = [&](std::size_t i) { return i < N ? tracer.node_of(operands[i], taken_as(i)) : 0; };
    return tracer.value_of(tracer.add({op, node.type, 0, {word(0), word(1), word(2)}}));
}

void trace_into(ir::Function& function, const tracing::TraceRequest& request) {
    try {
        const ir::Scratch<tracing::Tracer> tracer;
        const TracerScope scope(&*tracer);
        tracer->trace(request, function);
    } catch (const TraceError&) {
        if (active_tracer != nullptr) active_tracer->fail_with(std::current_exception());
        throw;
    }
}

/// Never freed: a static's destructor may still run a pipeline.
tracing::SiteHistory* start_history(LambdaSite& site) {
    auto fresh = std::make_unique<tracing::SiteHistory>();
    tracing::SiteHistory* existing = nullptr;
    return site.history.compare_exchange_strong(existing, fresh.get()) ? fresh.release() : existing;
}

} // namespace

tracing::Tracer& tracing::running_tracer() {
    if (active_tracer == nullptr) throw_value_is_traced();
    return *active_tracer;
}

Value compute(Op op, Type type, Value a) { return compute_with<1>(op, type, {a}); }
Value compute(Op op, Type type, Value a, Value b) { return compute_with<2>(op, type, {a, b}); }
Value compute(Op op, Type type, Value a, Value b, Value c) { return compute_with<3>(op, type, {a, b, c}); }

Value baked(Value value) {
    if (active_tracer == nullptr) return value;
    return active_tracer->value_of(active_tracer->add(ir::known_node(Op::literal, value.type, value.bits)));
}

bool decide(Value condition) {
    if (condition.trace == 0) return ir::convert_bits(condition.type, Type::boolean, condition.bits) != 0;
    tracing::Tracer& tracer = running_tracer();
    return tracer.decide(tracer.node_of(condition, Type::boolean));
}

void throw_trace_error(const std::string& message) {
    const std::exception_ptr error = std::make_exception_ptr(TraceError(message));
    if (active_tracer != nullptr) active_tracer->fail_with(error);
    std::rethrow_exception(error);
}

void throw_value_is_traced() {
    throw_trace_error(
        "a traced value was used outside its own function, block or loop body, in a nested collection operation, or "
        "as a plain number; a body must return its result and not change an outer variable (use fold or while_loop), "
        "and loop(...) takes the place of collection operations inside a function");
}

tracing::Tracer* current_tracer() { return active_tracer; }

TracerScope::TracerScope(tracing::Tracer* tracer) : previous_(std::exchange(active_tracer, tracer)) {}
TracerScope::~TracerScope() { active_tracer = previous_; }

FunctionPtr tracing::trace_own_function(const TraceRequest& request) {
    auto function = std::make_shared_for_overwrite<Function>();
    trace_into(*function, request);
    return function;
}

FunctionPtr trace_function(LambdaSite& site, std::span<const Type> params, std::size_t result_count, Body body,
                           tracing::StoreLog* stores) {
    tracing::SiteHistory* history = site.history.load(std::memory_order_acquire);
    FunctionPtr function =
        tracing::trace_own_function({params, result_count, body, stores, false, {&site, history == nullptr}});
    if (history == nullptr) {
        // A lambda with side effects shows them when traced a second time.
        ir::Function again;
        trace_into(again, {params, result_count, body, stores, true});
        if (again.nodes != function->nodes || again.results != function->results) tracing::throw_side_effects();
        history = start_history(site);
    }
    tracing::bake_steady_operands(*function, *history);
    if (function->watches && stores == nullptr) tracing::trace_watches(*function, {params, result_count, body});
    return function;
}

void call_without_side_effects(std::span<const std::byte> closure, Body call) {
    if (active_tracer == nullptr) return call(nullptr, nullptr);
    if (active_tracer->has_side_effects(closure, call)) {
        throw_trace_error("a function, block or loop body must not change an outer variable, since it is run once for "
                          "each path while tracing and not for each element; return the value, use count or any, "
                          "store into a CLArray, or carry it through fold or while_loop");
    }
}

void trace_scope(std::span<Value> results, Body body) { running_tracer().block(results, body); }

void run_loop(const Value* trips, std::span<Value> state, const Body* test, Body step) {
    if (trips == nullptr && active_tracer != nullptr && active_tracer->records_watches())
        return tracing::run_counting_steps(state, *test, step);
    if (active_tracer != nullptr) return active_tracer->loop(trips, state, test, step);
    const auto holds = [](Op op, Value a, Value b) { return decide(compute(op, a.type, a, b)); };
    SmallVector<Value> params{Value{0, 0, trips != nullptr ? trips->type : Type::u64}};
    for (; trips == nullptr || holds(Op::less, params[0], *trips); ++params[0].bits) {
        params.resize(1);
        params.insert(params.end(), state.begin(), state.end());
        Value goes_on = known(true);
        if (test != nullptr) (*test)(params.data(), &goes_on);
        if (!decide(goes_on)) break;
        step(params.data(), state.data());
    }
}

} // namespace clcoll::detail
