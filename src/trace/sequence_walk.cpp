#include "trace/sequence_walk.hpp"

#include "trace/calculator.hpp"
#include "trace/watch.hpp"

#include <algorithm>

namespace clcoll::detail {
namespace tracing {
namespace {

using Kind = SequenceStage::Kind;

/// Each lambda has paths of its own, as in a pipeline of collections.
Values apply_stage(const SequenceStage& stage, const Values& element) {
    Values results(stage.result_count);
    const auto apply = [&](const Value* /*params*/, Value* out) { stage.apply(element.data(), out); };
    if (current_tracer() != nullptr) {
        trace_scope(as_span(results), Body(apply));
    } else {
        apply(nullptr, results.data());
    }
    return results;
}

} // namespace

Value known_within(Value value, Value from, Value to) {
    return value.trace != 0 ? compute(Op::within, value.type, value, from, to) : value;
}

void repeat_step(Value trips, std::span<Value> state, const std::function<void(Value, std::span<Value>)>& step,
                 const Body* test) {
    const auto body = [&](const Value* params, Value* next) {
        std::copy_n(params + 1, state.size(), next);
        step(params[0], {next, state.size()});
    };
    run_loop(&trips, state, test, Body(body));
}

SequenceWalk::SequenceWalk(const SequenceRecipe& recipe) : recipe_(recipe) {
    using C = Calculator;
    const Type type = byte_size(recipe.to.type) < 4 ? Type::i32 : recipe.to.type;
    from_ = recipe.from ? C::convert(type, *recipe.from) : C::number(type, 0);
    trips_ = to_ = C::convert(type, recipe.to);
    if (recipe.from) {
        // Unsigned, since the distance may not fit the type of its ends.
        const Value distance = C::convert(unsigned_of_size(byte_size(type)), C::binary(Op::subtract, to_, from_));
        trips_ = C::select(C::binary(Op::less, from_, to_), distance, C::number(distance.type, 0));
    }
    for (const SequenceStage& stage : recipe.stages) {
        if (stage.kind == Kind::index && is_filtered_) ++count_count_;
        is_filtered_ = is_filtered_ || stage.kind == Kind::filter;
    }
}

void SequenceWalk::add_counts(Values& state) const {
    state.insert(state.end(), count_count_, Calculator::literal(std::int64_t{0}));
}

void SequenceWalk::step(Value counter, std::span<Value> state, const Consume& consume) const {
    using C = Calculator;
    const Value position = known_within(counter, C::number(counter.type, 0), trips_);
    Values element{recipe_.from ? known_within(C::binary(Op::add, from_, counter), from_, to_) : position};
    element[0] = C::convert(recipe_.to.type, element[0]);
    const WatchedStep watched(element[0]);
    Value* count = state.data() + (state.size() - count_count_);
    bool has_passed_a_filter = false;
    for (const SequenceStage& stage : recipe_.stages) {
        if (stage.kind == Kind::map) {
            element = apply_stage(stage, element);
        } else if (stage.kind == Kind::filter) {
            if (!decide(apply_stage(stage, element)[0])) return;
            has_passed_a_filter = true;
        } else if (has_passed_a_filter) {
            element.push_back(*count);
            *count++ = C::binary(Op::add, element.back(), 1);
        } else {
            element.push_back(C::convert(Type::i64, position));
        }
    }
    consume(state.data(), element);
}

void SequenceWalk::run(Values& state, const Consume& consume, const Body* test) const {
    add_counts(state);
    repeat_step(
        trips_, as_span(state), [&](Value counter, std::span<Value> now) { step(counter, now, consume); }, test);
    state.resize(state.size() - count_count_);
}

} // namespace tracing

void fold_sequence(const SequenceRecipe& recipe, std::span<Value> state, Body step) {
    tracing::Values running(state.begin(), state.end());
    tracing::SequenceWalk(recipe).run(running, [&](Value* now, const tracing::Values& element) {
        tracing::Values params(now, now + state.size());
        params.insert(params.end(), element.begin(), element.end());
        step(params.data(), now);
    });
    std::ranges::copy(running, state.begin());
}

} // namespace clcoll::detail
