#include "graph/build.hpp"

#include "array/host_memory.hpp"
#include "graph/estimate.hpp"
#include "graph/lengths.hpp"
#include "ir/scratch.hpp"

#include <clcoll/detail/core/shapes.hpp>
#include <clcoll/errors.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace clcoll::detail::graph {
namespace {

using Draft = std::shared_ptr<Node>;

constexpr const char* computed_several_times = "it is costly, and each element would be computed several times";

template <class Kind>
Draft draft(Kind&& kind) {
    return std::make_shared<Node>(std::forward<Kind>(kind));
}

/// A node with the input's elements and positions.
template <class Kind>
Draft draft_over(NodePtr input, Kind kind) {
    Draft node = draft(std::move(kind));
    node->types = input->types;
    node->length = input->length;
    node->inputs.push_back(std::move(input));
    return node;
}

NodePtr publish(Draft node) {
    for (const NodePtr& input : node->inputs) join_context(node->engine, *input);
    node->estimate = estimate_of(*node);
    return node;
}

void add_captures(Node& node, ir::Function& function) {
    if (function.captures.empty()) return;
    for (NodePtr& capture : take_captures(function, node.length.bound)) node.inputs.push_back(std::move(capture));
}

Draft draft_zip(std::span<NodePtr> inputs, Map map) {
    Draft node = draft(std::move(map));
    const auto first = std::ranges::find(inputs, false, &Node::is_scalar);
    node->is_scalar = first == inputs.end();
    node->mask = node->is_scalar ? nullptr : (*first)->mask;
    const bool share_a_mask = std::ranges::all_of(
        inputs, [&](const NodePtr& input) { return input->is_scalar || input->mask == node->mask; });
    if (!share_a_mask) node->mask = nullptr;
    bool has_length = false;
    for (NodePtr& input : inputs) {
        if (!share_a_mask) input = dense(std::move(input));
        join_context(node->engine, *input);
        if (!input->is_scalar) {
            // Inputs under one mask have one length, even where it is on the device.
            if (!has_length || !node->is_filtered()) {
                node->length = has_length ? equal_length(node->length, input->length) : input->length;
            }
            has_length = true;
        }
        node->inputs.push_back(std::move(input));
    }
    return node;
}

Draft draft_stored(EnginePtr engine, Stored&& data) {
    if (engine && engine->team() != nullptr) data.replicas = std::make_shared<Replicas>();
    Draft node = draft(std::move(data));
    const Stored& contents = *node->as<Stored>();
    node->engine = std::move(engine);
    node->mask = contents.presence.get();
    for (const array::FiberPtr& fiber : contents.fibers) node->types.push_back(fiber->type);
    return node;
}

/// Fails when read, not now: inside a function it may stand in a branch that is never taken.
NodePtr checked_element(NodePtr table, std::int64_t index) {
    const auto read = [index, types = table->types](ir::Graph& graph, const ir::IdList& size) {
        const ir::Id position = graph.constant(index);
        ir::IdList values;
        for (ir::Id fiber = 0; fiber < types.size(); ++fiber) {
            values.push_back(
                graph.checked_index(position, size[0], graph.add({Op::lookup, types[fiber], 0, {position, 0, fiber}})));
        }
        return values;
    };
    NodePtr size = count_node(table->length);
    return map_with({&size, 1}, read, std::move(table));
}

} // namespace

std::int64_t element_bytes(const Node& node) {
    std::int64_t bytes = 0;
    for (const Type type : node.types) bytes += ir::byte_size(type);
    return bytes;
}

std::string devices_of(const runtime::Engine& engine) {
    const runtime::Team* team = engine.team();
    return engine.info().name + (team != nullptr ? " with " + std::to_string(team->size() - 1) + " more" : "");
}

void join_context(EnginePtr& engine, const Node& node) {
    if (!engine) engine = node.engine;
    if (node.engine && node.engine != engine) {
        throw UsageError("the operands belong to different contexts, on " + devices_of(*engine) + " and " +
                         devices_of(*node.engine) + "; copy one with a.to(context)");
    }
}

NodePtr stored(EnginePtr engine, Stored&& data, Length length) {
    Draft node = draft_stored(std::move(engine), std::move(data));
    node->length = std::move(length);
    return publish(std::move(node));
}

NodePtr stored_scalar(EnginePtr engine, array::FiberList&& fibers) {
    Draft node = draft_stored(std::move(engine), {std::move(fibers), nullptr, nullptr});
    node->is_scalar = true;
    return publish(std::move(node));
}

NodePtr sharded(EnginePtr engine, std::span<const Type> types, std::vector<std::int64_t> bounds, Locals parts) {
    const std::int64_t n = bounds.back();
    Draft node = draft(Sharded{std::move(bounds), std::move(parts)});
    node->engine = std::move(engine);
    node->types.assign(types.begin(), types.end());
    node->length = {n, nullptr};
    return publish(std::move(node));
}

NodePtr rebuilt(const Node& node, EnginePtr engine, NodeList inputs, Length length, Part part) {
    Draft copy = node.as<Map>() != nullptr       ? draft(*node.as<Map>())
                 : node.as<Filter>() != nullptr  ? draft(*node.as<Filter>())
                 : node.as<Window>() != nullptr  ? draft(*node.as<Window>())
                 : node.as<Strided>() != nullptr ? draft(*node.as<Strided>())
                                                 : draft(Concat{});
    copy->inputs = std::move(inputs);
    copy->types = node.types;
    copy->engine = std::move(engine);
    copy->length = std::move(length);
    copy->is_scalar = node.is_scalar;
    copy->part = part;
    if (node.is_filtered()) copy->mask = copy.get();
    return publish(std::move(copy));
}

NodePtr borrowed(EnginePtr engine, const HostLayout& layout, const void* elements, std::int64_t n) {
    Draft node =
        draft(Borrowed{layout, static_cast<const std::byte*>(elements), array::reads_in_place(*engine, layout)});
    node->engine = std::move(engine);
    node->types.assign(layout.types.begin(), layout.types.end());
    node->length = {n, nullptr};
    return publish(std::move(node));
}

NodePtr constant(std::span<const Value> values) {
    Draft node = draft(Constant{});
    node->is_scalar = true;
    for (const Value& value : values) {
        std::get<Constant>(node->kind).values.push_back(value);
        node->types.push_back(value.type);
    }
    return publish(std::move(node));
}

NodePtr indices(EnginePtr engine, Length length) {
    Draft node = draft(Indices{});
    node->engine = std::move(engine);
    node->types.push_back(Type::i64);
    node->length = std::move(length);
    return publish(std::move(node));
}

NodePtr coordinates(EnginePtr engine, std::span<const std::int64_t> extents, const Reach& reach) {
    Draft node = draft(Coordinates{{extents.begin(), extents.end()}, reach});
    node->engine = std::move(engine);
    node->types.assign(2 * extents.size(), Type::i64);
    node->types.insert(node->types.end(), 2, Type::boolean);
    node->length = {count_elements("shape", extents), nullptr};
    return publish(std::move(node));
}

NodePtr map(std::span<NodePtr> inputs, FunctionPtr function) {
    ir::Function* body = function.get();
    Draft node = draft_zip(inputs, {std::move(function), inputs.size(), 0});
    if (body != nullptr) {
        for (const ir::Id result : body->results) node->types.push_back(body->nodes[result].type);
        add_captures(*node, *body);
    } else {
        for (const NodePtr& input : node->inputs)
            node->types.insert(node->types.end(), input->types.begin(), input->types.end());
    }
    return publish(std::move(node));
}

NodePtr map_with(std::span<NodePtr> inputs, const BuildFunction& build, NodePtr capture) {
    const ir::Scratch<ir::Graph> graph;
    graph->clear();
    ir::IdList params;
    for (const NodePtr& input : inputs) {
        for (const Type type : input->types)
            params.push_back(graph->leaf(Op::param, type, static_cast<ir::Id>(params.size())));
    }
    auto function = std::make_shared<ir::Function>();
    function->results = build(*graph, params);
    graph->extract(std::array{as_span(function->results)}, function->nodes);
    if (capture) function->captures.emplace_back(std::move(capture));
    return map(inputs, std::move(function));
}

NodePtr pick(std::span<NodePtr> inputs, std::size_t first_fiber, std::size_t fiber_count) {
    Draft node = draft_zip(inputs, {nullptr, inputs.size(), first_fiber});
    std::size_t fiber = 0;
    for (const NodePtr& input : node->inputs) {
        for (const Type type : input->types) {
            if (fiber++ >= first_fiber && node->types.size() < fiber_count) node->types.push_back(type);
        }
    }
    return publish(std::move(node));
}

NodePtr filter(NodePtr input, FunctionPtr predicate) {
    ir::Function& body = *predicate;
    Draft node = draft_over(std::move(input), Filter{std::move(predicate)});
    node->mask = node.get();
    add_captures(*node, body);
    return publish(std::move(node));
}

NodePtr window(NodePtr input, Window window, NodePtr start, Length length) {
    Draft node = draft_over(std::move(input), window);
    node->length = std::move(length);
    if (node->inputs[0]->is_filtered()) node->mask = node.get();
    if (start) node->inputs.push_back(std::move(start));
    return publish(std::move(node));
}

NodePtr strided(NodePtr input, Strided view) {
    const std::int64_t n = count_elements("shape", as_span(view.extents));
    if (is_worth_storing(*input, n, 1)) input = barrier(std::move(input), computed_several_times);
    Draft node = draft_over(std::move(input), std::move(view));
    node->length = {n, nullptr};
    return publish(std::move(node));
}

NodePtr element(NodePtr input, std::int64_t index) {
    input = dense(std::move(input));
    if (input->length.count || index < 0 || index >= input->length.bound)
        return checked_element(std::move(input), index);
    Draft node = draft_over(std::move(input), Window{.start = index});
    node->length = {};
    node->is_scalar = true;
    return publish(std::move(node));
}

NodePtr concat(NodePtr first, NodePtr second) {
    Draft node = draft_over(dense(std::move(first)), Concat{});
    node->inputs.push_back(dense(std::move(second)));
    node->length = total_length(node->inputs[0]->length, node->inputs[1]->length);
    return publish(std::move(node));
}

NodePtr barrier(NodePtr input, const char* reason, std::optional<std::int64_t> most) {
    return publish(draft_over(std::move(input), Barrier{reason, most}));
}

NodePtr dense(NodePtr input, std::optional<std::int64_t> most) {
    if (!input->is_filtered()) return input;
    NodePtr compacted =
        barrier(std::move(input), "its filter is compacted, because positions among the survivors are needed", most);
    Draft count = draft(Survivors{});
    count->is_scalar = true;
    count->types.push_back(Type::i64);
    count->inputs.push_back(compacted);
    // The count is put on a node above the barrier, since it owns the barrier.
    Draft node = draft_over(std::move(compacted), Map{});
    node->length.count = publish(std::move(count));
    return publish(std::move(node));
}

NodeList take_captures(ir::Function& function, std::int64_t positions) {
    NodeList captures;
    for (std::shared_ptr<const void>& capture : function.captures) {
        NodePtr table = dense(std::static_pointer_cast<const Node>(std::exchange(capture, nullptr)));
        if (is_worth_storing(*table, positions, lookups_of(function, captures.size(), *table))) {
            table = barrier(std::move(table), computed_several_times);
        }
        captures.push_back(std::move(table));
    }
    return captures;
}

} // namespace clcoll::detail::graph
