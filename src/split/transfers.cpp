// The entry points that move elements to or from the host, or wait for them: whole, in chunks or in a team's parts.

#include "array/host_memory.hpp"
#include "array/transfer.hpp"
#include "exec/arrays.hpp"
#include "exec/fusing/held_work.hpp"
#include "exec/host.hpp"
#include "split/chunks/to_host.hpp"
#include "split/operations.hpp"

#include <cstring>
#include <utility>

namespace clcoll::detail {
namespace {

/// The array that `node` is a plain part of, or null.
const graph::Node* windowed_array(const graph::Node& node) {
    const graph::Window* window = node.as<graph::Window>();
    const bool is_plain = window != nullptr && window->step == 1 && node.inputs.size() == 1 && !node.length.count;
    return is_plain && node.inputs[0]->as<graph::Stored>() != nullptr ? node.inputs[0].get() : nullptr;
}

} // namespace

NodePtr upload(const HostLayout& layout, const void* elements, std::int64_t n) {
    const graph::EnginePtr engine = clcoll_engine(Context::current());
    if (engine->team() != nullptr) return split::upload(engine, layout, elements, n);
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
    if (graph::team_of(*input) != nullptr) return split::download(input, output);
    const graph::Node* whole = windowed_array(*input);
    const std::int64_t first = whole != nullptr ? input->as<graph::Window>()->start : 0;
    if (whole == nullptr) {
        if (split::streams_to_host(*input)) return split::stream_to_host(input, output);
        if (input->as<graph::Stored>() == nullptr || input->is_filtered()) input = store(std::move(input));
        whole = input.get();
    }
    const std::int64_t n = size_of(input);
    std::byte* const elements = split::room_for(output, n);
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
        team != nullptr ? split::allocate_on_all(*team, size, allocate) : allocate();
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

void wait_for(NodePtr input) {
    refuse_while_tracing();
    const exec::LaunchAtOnce is_waited_for;
    if (graph::team_of(*input) != nullptr) return split::wait_for(input);
    const NodePtr stored = input->as<graph::Stored>() != nullptr ? std::move(input) : store_masked(std::move(input));
    stored->engine->count_host_wait();
    exec::wait_for_stored(*stored);
}

} // namespace clcoll::detail
