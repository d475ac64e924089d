// The lazy operations. Each only adds a node, after storing any input that has reached a limit of fusion.

#include "exec/arrays.hpp"
#include "exec/captures.hpp"
#include "exec/store.hpp"
#include "plan/build.hpp"
#include "plan/lengths.hpp"
#include "team/operations.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <string>
#include <utility>

namespace clcoll::detail {
namespace {

constexpr std::int64_t to_the_end = std::numeric_limits<std::int64_t>::max();

void require_count(const char* operation, std::int64_t n) {
    if (n < 0)
        throw UsageError(std::string(operation) + ": the count must not be negative, but is " + std::to_string(n));
}

NodePtr movable(NodePtr input) { return exec::within_limits(std::move(input), plan::Use::at_other_positions); }

NodePtr sliced(NodePtr input, std::int64_t from, std::int64_t to, std::int64_t step, bool is_shifted) {
    input = is_shifted ? plan::dense(movable(std::move(input))) : exec::positioned(std::move(input));
    plan::SliceBounds bounds = plan::slice_bounds(input->length, from, to, step);
    return plan::window(std::move(input), {bounds.start, step, is_shifted}, std::move(bounds.device_start),
                        std::move(bounds.length));
}

} // namespace

FunctionPtr trace_over(LambdaSite& site, std::span<const NodePtr> inputs, std::size_t result_count, Body body) {
    plan::TypeList params;
    for (const NodePtr& input : inputs) params.insert(params.end(), input->types.begin(), input->types.end());
    return trace_function(site, as_span(params), result_count, body);
}

NodePtr make_empty(std::span<const Type> types) {
    const plan::EnginePtr engine = clcoll_engine(Context::current());
    plan::Stored stored;
    for (const Type type : types) stored.fibers.push_back(array::make_fiber(*engine, type, 0));
    return plan::stored(engine, std::move(stored), {0, nullptr});
}

NodePtr make_constant(std::span<const Value> values) { return plan::constant(values); }

NodePtr make_indices(const char* operation, std::int64_t n) {
    require_count(operation, n);
    return plan::indices(clcoll_engine(Context::current()), {n, nullptr});
}

NodePtr make_map(std::span<NodePtr> inputs, FunctionPtr function) {
    for (NodePtr& input : inputs) input = exec::within_limits(std::move(input));
    const auto bound = std::ranges::find_if(inputs, [](const NodePtr& input) { return input->engine != nullptr; });
    if (function && !function->captures.empty())
        exec::bound_captures(*function, bound != inputs.end() ? (*bound)->engine : nullptr);
    return exec::settled(plan::map(inputs, std::move(function)));
}

NodePtr make_filter(NodePtr input, FunctionPtr predicate) {
    exec::bound_captures(*predicate, input->engine);
    return plan::filter(exec::within_limits(std::move(input)), std::move(predicate));
}

NodePtr make_pick(NodePtr input, std::size_t first_fiber, std::size_t fiber_count) {
    if (first_fiber + fiber_count > input->types.size())
        throw UsageError("field: the member is not listed in CLCOLL_STRUCT");
    if (const plan::Constant* constant = input->as<plan::Constant>())
        return plan::constant(as_span(constant->values).subspan(first_fiber, fiber_count));
    if (input->as<plan::Parted>() != nullptr) return team::pick(*input, first_fiber, fiber_count);
    const plan::Stored* stored = input->as<plan::Stored>();
    if (stored == nullptr) {
        input = exec::within_limits(std::move(input));
        return plan::pick({&input, 1}, first_fiber, fiber_count);
    }
    const std::span<const array::FiberPtr> picked = as_span(stored->fibers).subspan(first_fiber, fiber_count);
    array::FiberList fibers(picked.begin(), picked.end());
    if (input->is_scalar) return plan::stored_scalar(input->engine, std::move(fibers));
    return plan::stored(input->engine, {std::move(fibers), stored->presence, nullptr}, input->length);
}

NodePtr make_indexed(NodePtr input) {
    std::array inputs{exec::positioned(std::move(input)), NodePtr()};
    inputs[1] = plan::indices(inputs[0]->engine, inputs[0]->length);
    return plan::map(inputs, nullptr);
}

NodePtr make_slice(NodePtr input, std::int64_t from, std::int64_t to, std::int64_t step) {
    if (step == 0) throw UsageError("slice: the step must not be 0");
    return sliced(std::move(input), from, to, step, true);
}

NodePtr make_take(NodePtr input, std::int64_t n) {
    require_count("take", n);
    return sliced(std::move(input), 0, n, 1, false);
}

NodePtr make_drop(NodePtr input, std::int64_t n) {
    require_count("drop", n);
    return sliced(std::move(input), n, to_the_end, 1, true);
}

NodePtr make_reverse(NodePtr input) { return sliced(std::move(input), -1, -to_the_end - 1, -1, true); }

NodePtr make_concat(NodePtr first, NodePtr second) {
    return plan::concat(movable(std::move(first)), movable(std::move(second)));
}

NodePtr make_element(NodePtr input, std::int64_t index) {
    NodePtr element = plan::element(exec::within_limits(std::move(input)), index);
    return element->footprint.borrows ? exec::settled(std::move(element)) : element;
}

NodePtr make_fill(const NodePtr& like, NodePtr scalar) {
    const std::size_t fibers = scalar->types.size();
    std::array inputs{exec::within_limits(std::move(scalar)), plan::indices(like->engine, like->length)};
    return plan::pick(inputs, 0, fibers);
}

NodePtr presence_of(const NodePtr& stored) {
    if (!stored->is_filtered()) return store(make_fill(stored, plan::constant(std::array{known(true)})));
    return plan::stored(stored->engine, {{stored->as<plan::Stored>()->presence}, nullptr, nullptr}, stored->length);
}

NodePtr values_of(const NodePtr& stored) {
    if (!stored->is_filtered()) return stored;
    return plan::stored(stored->engine, {stored->as<plan::Stored>()->fibers, nullptr, nullptr}, stored->length);
}

} // namespace clcoll::detail
