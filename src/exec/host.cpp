// Everything that brings data from the host or waits for it.

#include "exec/host.hpp"

#include "array/host_memory.hpp"
#include "array/transfer.hpp"
#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "exec/held_work.hpp"
#include "exec/host_memory/to_host.hpp"
#include "exec/splitter.hpp"
#include "graph/build.hpp"

#include <clcoll/errors.hpp>

#include <algorithm>
#include <cstring>
#include <string>
#include <unordered_set>
#include <utility>

namespace clcoll::detail {
namespace {

/// The array that `node` is a plain part of, or null.
const graph::Node* windowed_array(const graph::Node& node) {
    const graph::Window* window = node.as<graph::Window>();
    const bool is_plain = window != nullptr && window->step == 1 && node.inputs.size() == 1 && !node.length.count;
    return is_plain && node.inputs[0]->as<graph::Stored>() != nullptr ? node.inputs[0].get() : nullptr;
}

std::int64_t read_length(const NodePtr& count) {
    const graph::Stored* stored = count->as<graph::Stored>();
    if (stored == nullptr || stored->fibers[0]->known_count < 0) refuse_while_tracing();
    return exec::read_number(count);
}

bool is_finished(const graph::Node& node, std::unordered_set<const graph::Node*>& seen) {
    if (!seen.insert(&node).second) return true;
    const auto input_is_finished = [&](const NodePtr& input) { return !input || is_finished(*input, seen); };
    const auto is_written = [&](const array::FiberPtr& fiber) {
        return !fiber || node.engine->is_written(fiber->buffer());
    };
    const graph::Stored* stored = node.as<graph::Stored>();
    if (stored != nullptr && !(std::ranges::all_of(stored->fibers, is_written) && is_written(stored->presence)))
        return false;
    const graph::Sharded* sharded = node.as<graph::Sharded>();
    if (sharded != nullptr) return std::ranges::all_of(sharded->parts, input_is_finished);
    return std::ranges::all_of(node.inputs, input_is_finished) && input_is_finished(node.length.count);
}

void wait_for_stored(const graph::Node& node) {
    if (node.length.count) wait_for_stored(*node.length.count);
    const graph::Stored& stored = *node.as<graph::Stored>();
    array::FiberList fibers = stored.fibers;
    if (stored.presence) fibers.push_back(stored.presence);
    for (const array::FiberPtr& fiber : fibers) node.engine->wait_until_written(fiber->buffer());
    array::throw_if_failed(*node.engine, as_span(fibers));
}

} // namespace

void refuse_while_tracing() {
    if (current_tracer() != nullptr) {
        throw_trace_error(
            "a function cannot wait for the device while it is traced; use the CLScalar itself instead of "
            "get(), and count() instead of the size() of something filtered");
    }
}

NodePtr upload(const HostLayout& layout, const void* elements, std::int64_t n) {
    const graph::EnginePtr engine = clcoll_engine(Context::current());
    if (const exec::Splitter* splitter = exec::splitter_of(engine))
        return splitter->upload(engine, layout, elements, n);
    return graph::stored(engine, {array::upload(*engine, layout, elements, n), nullptr, nullptr}, {n, nullptr});
}

std::int64_t download(NodePtr input, const HostOutput& output) {
    const HostLayout& layout = output.layout;
    if (const graph::Constant* constant = input->as<graph::Constant>()) {
        if (constant->is_traced()) throw_value_is_traced();
        for (std::size_t k = 0; k < layout.types.size(); ++k) {
            std::memcpy(static_cast<std::byte*>(output.elements) + layout.offsets[k], &constant->values[k].bits,
                        static_cast<std::size_t>(ir::byte_size(layout.types[k])));
        }
        return 1;
    }
    refuse_while_tracing();
    const exec::LaunchAtOnce is_read_now;
    if (const exec::Splitter* splitter = exec::splitter_of(input->engine)) return splitter->download(input, output);
    const graph::Node* whole = windowed_array(*input);
    const std::int64_t first = whole != nullptr ? input->as<graph::Window>()->start : 0;
    if (whole == nullptr) {
        if (exec::streams_to_host(*input)) return exec::stream_to_host(input, output);
        if (input->as<graph::Stored>() == nullptr || input->is_filtered()) input = store(std::move(input));
        whole = input.get();
    }
    const std::int64_t n = size_of(input);
    std::byte* const elements = exec::room_for(output, n);
    input->engine->count_host_wait();
    array::download(*input->engine, as_span(whole->as<graph::Stored>()->fibers), first, n, layout, elements);
    return n;
}

NodePtr copy_to_context(NodePtr input, const Context& context) {
    const graph::EnginePtr& target = clcoll_engine(context);
    if (input->engine == target) return store(std::move(input));
    refuse_while_tracing();
    const NodePtr source = store(std::move(input));
    const std::int64_t n = size_of(source);
    graph::NodeList copies;
    const ScopedContext use(context);
    if (graph::team_of(*source) == nullptr) source->engine->count_host_wait();
    for (std::size_t k = 0; k < source->types.size(); ++k) {
        const HostLayout layout = array::run_layout(source->types[k]);
        const std::size_t size = array::bytes_of(layout, n);
        std::unique_ptr<std::byte[]> bytes;
        const auto allocate = [&] { bytes = std::make_unique_for_overwrite<std::byte[]>(size); };
        runtime::Team* const team = graph::team_of(*source) != nullptr ? graph::team_of(*source) : target->team();
        team != nullptr ? team->splitter->allocate_on_all(*team, size, allocate) : allocate();
        if (graph::team_of(*source) != nullptr) {
            download(make_pick(source, k, 1), {layout, bytes.get(), n});
        } else {
            array::download(*source->engine, {&exec::fibers_of(source)[k], 1}, 0, n, layout, bytes.get());
        }
        copies.push_back(source->is_scalar
                             ? graph::stored_scalar(target, array::upload(*target, layout, bytes.get(), n))
                             : upload(layout, bytes.get(), n));
    }
    return store(graph::map(as_span(copies), nullptr));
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

void wait_for(NodePtr input) {
    refuse_while_tracing();
    const exec::LaunchAtOnce is_waited_for;
    if (const exec::Splitter* splitter = exec::splitter_of(input->engine)) return splitter->wait_for(input);
    const NodePtr stored = input->as<graph::Stored>() != nullptr ? std::move(input) : store_masked(std::move(input));
    stored->engine->count_host_wait();
    wait_for_stored(*stored);
}

Context context_of(const NodePtr& input) { return Context(exec::engine_of(*input)); }

} // namespace clcoll::detail
