// The tracer's entry points for the templates.

#include "ir/baking.hpp"
#include "ir/evaluate.hpp"
#include "ir/scratch.hpp"
#include "ir/tracer.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <utility>

namespace clcoll::detail {
namespace {

using ir::Id;

thread_local ir::Tracer* active_tracer = nullptr;

ir::Tracer& running_tracer() {
    if (active_tracer == nullptr) throw_value_is_traced();
    return *active_tracer;
}

constexpr Type operand_type(Op op, Type type, std::size_t position) {
    if (op == Op::select && position == 0) return Type::boolean;
    return op == Op::ldexp && position == 1 ? Type::i32 : type;
}

template <std::size_t N>
Value compute_with(Op op, Type type, const std::array<Value, N>& operands) {
    const ir::Node node{op, is_comparison(op) || is_math_test(op) ? Type::boolean : type, 0, {}};
    if (std::ranges::all_of(operands, [](const Value& value) { return value.trace == 0; })) {
        std::array<std::uint64_t, 3> bits{};
        for (std::size_t i = 0; i < N; ++i) {
            bits[i] = ir::convert_bits(operands[i].type, operand_type(op, type, i), operands[i].bits);
        }
        // Tracing runs impossible paths too, so only the kernel can tell whether this division happens.
        const bool is_deferred = active_tracer != nullptr && ir::is_integer_division(node) && bits[1] == 0;
        if (!is_deferred) return {op == Op::convert ? bits[0] : ir::evaluate(op, type, bits), 0, node.type};
    }
    ir::Tracer& tracer = running_tracer();
    const auto word = [&](std::size_t i) { return i < N ? tracer.node_of(operands[i], operand_type(op, type, i)) : 0; };
    return tracer.value_of(tracer.add({op, node.type, 0, {word(0), word(1), word(2)}}));
}

void trace_into(ir::Function& function, std::span<const Type> params, std::size_t result_count, Body body) {
    const ir::Scratch<ir::Tracer> tracer;
    const TracerScope scope(&*tracer);
    tracer->trace(params, result_count, body, function);
}

/// Never freed: a static's destructor may still run a pipeline.
ir::SiteHistory* start_history(LambdaSite& site) {
    auto fresh = std::make_unique<ir::SiteHistory>();
    ir::SiteHistory* existing = nullptr;
    return site.history.compare_exchange_strong(existing, fresh.get()) ? fresh.release() : existing;
}

} // namespace

Value compute(Op op, Type type, Value a) { return compute_with<1>(op, type, {a}); }
Value compute(Op op, Type type, Value a, Value b) { return compute_with<2>(op, type, {a, b}); }
Value compute(Op op, Type type, Value a, Value b, Value c) { return compute_with<3>(op, type, {a, b, c}); }

bool decide(Value condition) {
    if (condition.trace == 0) return ir::convert_bits(condition.type, Type::boolean, condition.bits) != 0;
    ir::Tracer& tracer = running_tracer();
    return tracer.decide(tracer.node_of(condition, Type::boolean));
}

void throw_value_is_traced() {
    throw TraceError(
        "a traced value was used outside its own function or block, in a nested collection operation, or as "
        "a plain number; it has no value until the kernel runs, so it can only be returned");
}

ir::Tracer* current_tracer() { return active_tracer; }

TracerScope::TracerScope(ir::Tracer* tracer) : previous_(std::exchange(active_tracer, tracer)) {}
TracerScope::~TracerScope() { active_tracer = previous_; }

FunctionPtr trace_function(LambdaSite& site, std::span<const Type> params, std::size_t result_count, Body body) {
    auto function = std::make_shared_for_overwrite<ir::Function>();
    trace_into(*function, params, result_count, body);
    ir::SiteHistory* history = site.history.load(std::memory_order_acquire);
    if (history == nullptr) {
        // A lambda with side effects shows them when traced a second time.
        ir::Function again;
        trace_into(again, params, result_count, body);
        if (again.nodes != function->nodes || again.results != function->results) ir::throw_side_effects();
        history = start_history(site);
    }
    ir::bake_steady_operands(*function, *history);
    return function;
}

void trace_scope(std::span<Value> results, Body body) { running_tracer().nested_scope(results, body); }

void trace_capture(const std::shared_ptr<const void>& source, const Value* index, std::span<const Type> types,
                   Value* results) {
    ir::Tracer& tracer = running_tracer();
    const Id slot = tracer.capture(source);
    const Op op = index != nullptr ? Op::lookup : Op::captured;
    const Id position = index != nullptr ? tracer.node_of(*index, Type::i64) : 0;
    for (Id fiber = 0; fiber < types.size(); ++fiber) {
        results[fiber] = tracer.value_of(tracer.add({op, types[fiber], 0, {position, slot, fiber}}));
    }
}

} // namespace clcoll::detail
