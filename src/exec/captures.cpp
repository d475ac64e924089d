// Collections and scalars as a lambda reads them.

#include "exec/captures.hpp"

#include "exec/arrays.hpp"
#include "exec/splitter.hpp"
#include "exec/store.hpp"
#include "graph/build.hpp"
#include "graph/lengths.hpp"
#include "trace/tracer.hpp"

#include <algorithm>
#include <utility>

namespace clcoll::detail {

void exec::bound_captures(ir::Function& function, const graph::EnginePtr& engine) {
    for (std::shared_ptr<const void>& capture : function.captures) {
        NodePtr node = std::static_pointer_cast<const graph::Node>(std::exchange(capture, nullptr));
        if (graph::team_of(*node) != nullptr) node = splitter_of(*node)->capture_for(node, engine);
        capture = within_limits(std::move(node), graph::Use::at_other_positions);
    }
}

graph::NodeList exec::bind_captures(ir::Function& function, std::int64_t positions, graph::EnginePtr engine) {
    bound_captures(function, engine);
    graph::NodeList captures = graph::take_captures(function, positions);
    for (const NodePtr& capture : captures) graph::join_context(engine, *capture);
    return captures;
}

FunctionPtr exec::trace_at(LambdaSite* site, std::span<const Type> params, std::size_t result_count, Body body,
                           tracing::StoreLog* stores) {
    return site != nullptr ? trace_function(*site, params, result_count, body, stores)
                           : tracing::trace_own_function({params, result_count, body, stores});
}

bool holds_traced_values(const NodePtr& scalar) {
    const graph::Constant* constant = scalar->as<graph::Constant>();
    return constant != nullptr && constant->is_traced();
}

void read_in_trace(const NodePtr& source, Through through, const Value* index, Value* results) {
    if (holds_traced_values(source)) {
        std::ranges::copy(source->as<graph::Constant>()->values, results);
    } else {
        tracing::running_tracer().read(
            {source, through.handle, through.is_writable, through.is_trusted, through.is_reference}, index,
            as_span(source->types), results);
    }
}

NodePtr read_element(const NodePtr& source, const NodePtr* handle, std::int64_t index) {
    const tracing::StoreLog* stores = current_tracer() != nullptr ? current_tracer()->stores() : nullptr;
    const tracing::Target* target = stores != nullptr ? stores->find(handle) : nullptr;
    if (target == nullptr || !target->is_watched) return make_element(source, index);
    SmallVector<Value> values(source->types.size());
    const Value position = known(index);
    read_in_trace(source, {handle}, &position, values.data());
    return graph::constant(as_span(values));
}

std::pair<NodePtr, Value> with_traced_length(NodePtr collection) {
    collection = exec::positioned(std::move(collection));
    const std::int64_t bound = collection->length.bound;
    // Counters of 32 bits take half the registers and instructions.
    Value length = std::in_range<std::int32_t>(bound) ? known(static_cast<std::int32_t>(bound)) : known(bound);
    if (collection->length.count) read_in_trace(collection->length.count, {}, nullptr, &length);
    return {std::move(collection), length};
}

} // namespace clcoll::detail
