// The lazy operations. Each only adds a node, after storing any input that has reached a limit of fusion.

#include "exec/arrays.hpp"
#include "exec/captures.hpp"
#include "exec/store.hpp"
#include "graph/build.hpp"
#include "graph/lengths.hpp"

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

NodePtr movable(NodePtr input) { return exec::within_limits(std::move(input), graph::Use::at_other_positions); }

NodePtr sliced(NodePtr input, std::int64_t from, std::int64_t to, std::int64_t step, bool is_shifted) {
    input =
        is_shifted ? graph::dense(movable(std::move(input))) : graph::dense(exec::within_limits(std::move(input)), to);
    graph::SliceBounds bounds = graph::slice_bounds(input->length, from, to, step);
    return graph::window(std::move(input), {bounds.start, step, is_shifted}, std::move(bounds.device_start),
                         std::move(bounds.length));
}

NodePtr pick_of_parts(const graph::Node& sharded, std::size_t first_fiber, std::size_t fiber_count) {
    graph::Locals parts = sharded.as<graph::Sharded>()->parts;
    for (NodePtr& part : parts) {
        if (part) part = make_pick(part, first_fiber, fiber_count);
    }
    return graph::sharded(sharded.engine, as_span(sharded.types).subspan(first_fiber, fiber_count),
                          sharded.as<graph::Sharded>()->bounds, std::move(parts));
}

} // namespace

FunctionPtr trace_over(LambdaSite& site, std::span<const NodePtr> inputs, std::size_t result_count, Body body) {
    graph::TypeList params;
    for (const NodePtr& input : inputs) params.insert(params.end(), input->types.begin(), input->types.end());
    return trace_function(site, as_span(params), result_count, body);
}

NodePtr make_empty(std::span<const Type> types) {
    const graph::EnginePtr engine = clcoll_engine(Context::current());
    graph::Stored stored;
    for (const Type type : types) stored.fibers.push_back(array::make_fiber(*engine, type, 0));
    return graph::stored(engine, std::move(stored), {0, nullptr});
}

NodePtr make_constant(std::span<const Value> values) { return graph::constant(values); }

NodePtr make_indices(const char* operation, std::int64_t n) {
    require_count(operation, n);
    return graph::indices(clcoll_engine(Context::current()), {n, nullptr});
}

NodePtr make_map(std::span<NodePtr> inputs, FunctionPtr function) {
    for (NodePtr& input : inputs) input = exec::within_limits(std::move(input));
    const auto bound = std::ranges::find_if(inputs, [](const NodePtr& input) { return input->engine != nullptr; });
    if (function && !function->captures.empty())
        exec::bound_captures(*function, bound != inputs.end() ? (*bound)->engine : nullptr);
    return exec::settled(graph::map(inputs, std::move(function)));
}

NodePtr make_filter(NodePtr input, FunctionPtr predicate) {
    exec::bound_captures(*predicate, input->engine);
    return graph::filter(exec::within_limits(std::move(input)), std::move(predicate));
}

NodePtr make_pick(NodePtr input, std::size_t first_fiber, std::size_t fiber_count) {
    if (first_fiber + fiber_count > input->types.size())
        throw UsageError("field: the member is not listed in CLCOLL_STRUCT");
    if (const graph::Constant* constant = input->as<graph::Constant>())
        return graph::constant(as_span(constant->values).subspan(first_fiber, fiber_count));
    if (input->as<graph::Sharded>() != nullptr) return pick_of_parts(*input, first_fiber, fiber_count);
    const graph::Stored* stored = input->as<graph::Stored>();
    if (stored == nullptr) {
        input = exec::within_limits(std::move(input));
        return graph::pick({&input, 1}, first_fiber, fiber_count);
    }
    const std::span<const array::FiberPtr> picked = as_span(stored->fibers).subspan(first_fiber, fiber_count);
    array::FiberList fibers(picked.begin(), picked.end());
    if (input->is_scalar) return graph::stored_scalar(input->engine, std::move(fibers));
    return graph::stored(input->engine, {std::move(fibers), stored->presence, nullptr}, input->length);
}

NodePtr make_indexed(NodePtr input) {
    std::array inputs{exec::positioned(std::move(input)), NodePtr()};
    inputs[1] = graph::indices(inputs[0]->engine, inputs[0]->length);
    return graph::map(inputs, nullptr);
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
    return graph::concat(movable(std::move(first)), movable(std::move(second)));
}

NodePtr make_element(NodePtr input, std::int64_t index) {
    NodePtr element = graph::element(exec::within_limits(std::move(input)), index);
    return element->estimate.borrows ? exec::settled(std::move(element)) : element;
}

NodePtr make_fill(const NodePtr& like, NodePtr scalar) {
    const std::size_t fibers = scalar->types.size();
    std::array inputs{exec::within_limits(std::move(scalar)), graph::indices(like->engine, like->length)};
    return graph::pick(inputs, 0, fibers);
}

NodePtr presence_of(const NodePtr& stored) {
    if (!stored->is_filtered()) return store(make_fill(stored, graph::constant(std::array{known(true)})));
    return graph::stored(stored->engine, {{stored->as<graph::Stored>()->presence}, nullptr, nullptr}, stored->length);
}

NodePtr values_of(const NodePtr& stored) {
    if (!stored->is_filtered()) return stored;
    return graph::stored(stored->engine, {stored->as<graph::Stored>()->fibers, nullptr, nullptr}, stored->length);
}

} // namespace clcoll::detail
