// What the host can ask of a collection without reading its elements.

#include "exec/host.hpp"

#include "array/transfer.hpp"
#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "exec/fusing/held_work.hpp"
#include "graph/build.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace clcoll::detail {
namespace {

std::int64_t read_length(const NodePtr& count) {
    const graph::Stored* stored = count->as<graph::Stored>();
    if (stored == nullptr || stored->fibers[0]->known_count < 0) refuse_while_tracing();
    return exec::read_number(count);
}

bool is_finished(const graph::Node& node, std::unordered_set<const graph::Node*>& seen) {
    if (!seen.insert(&node).second) return true;
    const auto input_is_finished = [&](const NodePtr& input) { return !input || is_finished(*input, seen); };
    const auto is_written = [&](const array::FiberPtr& fiber) {
        return !fiber || node.engine->is_written(fiber->buffer(), fiber->ticket());
    };
    const graph::Stored* stored = node.as<graph::Stored>();
    if (stored != nullptr && !(std::ranges::all_of(stored->fibers, is_written) && is_written(stored->presence)))
        return false;
    const graph::Sharded* sharded = node.as<graph::Sharded>();
    if (sharded != nullptr) return std::ranges::all_of(sharded->parts, input_is_finished);
    return std::ranges::all_of(node.inputs, input_is_finished) && input_is_finished(node.length.count);
}

} // namespace

void refuse_while_tracing() {
    if (current_tracer() != nullptr) {
        throw_trace_error(
            "a function cannot wait for the device while it is traced; use the CLScalar itself instead of "
            "get(), and count() instead of the size() of something filtered");
    }
}

void exec::wait_for_stored(const graph::Node& node) {
    if (node.length.count) wait_for_stored(*node.length.count);
    const graph::Stored& stored = *node.as<graph::Stored>();
    array::FiberList fibers = stored.fibers;
    if (stored.presence) fibers.push_back(stored.presence);
    for (const array::FiberPtr& fiber : fibers) node.engine->wait_until_written(fiber->buffer());
    array::throw_if_failed(*node.engine, as_span(fibers));
}

std::int64_t size_of(const NodePtr& input) {
    if (!input->is_filtered() && !input->length.count) return input->length.bound;
    if (input->is_filtered()) refuse_while_tracing();
    return read_length(count(input));
}

bool is_ready(const NodePtr& input) {
    exec::enqueue_held_work();
    std::unordered_set<const graph::Node*> seen;
    return is_finished(*input, seen);
}

Context context_of(const NodePtr& input) { return Context(exec::engine_of(*input)); }

} // namespace clcoll::detail
