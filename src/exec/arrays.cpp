#include "exec/arrays.hpp"

#include "array/transfer.hpp"
#include "exec/store.hpp"
#include "graph/build.hpp"
#include "skeletons/compact/compact.hpp"

#include <algorithm>
#include <utility>

namespace clcoll::detail::exec {

NodePtr positioned(NodePtr input) { return graph::dense(within_limits(std::move(input))); }

NodePtr truncated(NodePtr input, graph::Length length) {
    return graph::window(within_limits(std::move(input)), {.is_shifted = false}, nullptr, std::move(length));
}

bool fits_memory(const graph::Node& node, std::int64_t bytes) {
    std::int64_t widest = 1;
    for (const Type type : node.types) widest = std::max(widest, ir::byte_size(type));
    return skeletons::fits_unsized(*node.engine, node.length.bound, bytes, widest);
}

NodePtr sized_to_fit(NodePtr input, std::int64_t bytes) {
    if (!input->length.count || fits_memory(*input, bytes)) return input;
    const std::int64_t n = read_number(input->length.count);
    return truncated(std::move(input), {n, nullptr});
}

NodePtr with_room_for(NodePtr input, std::int64_t copies) {
    const std::int64_t bytes = copies * graph::element_bytes(*input);
    if (input->is_filtered() && !fits_memory(*input, bytes)) input = store(std::move(input));
    return sized_to_fit(std::move(input), bytes);
}

const array::FiberList& fibers_of(const NodePtr& stored) { return stored->as<graph::Stored>()->fibers; }

NodePtr array_of(const graph::Node& context, array::FiberList fibers, graph::Length length) {
    if (length.count) length.count = store(std::move(length.count));
    return graph::stored(context.engine, {std::move(fibers), nullptr, nullptr}, std::move(length));
}

NodePtr fresh_array(const graph::Node& context, std::span<const Type> types, std::int64_t n) {
    array::FiberList fibers;
    for (const Type type : types) fibers.push_back(array::make_fiber(*context.engine, type, n));
    return array_of(context, std::move(fibers), {n, nullptr});
}

NodePtr zeros(const graph::Node& context, Type type, std::int64_t n) {
    return array_of(context, {array::make_zeros(*context.engine, type, n)}, {n, nullptr});
}

NodePtr count_from_last(const graph::Node& over) {
    const bool has_last = !over.length.count && over.length.bound > 0;
    return has_last ? fresh_array(over, std::array{Type::i64}, 1) : zeros(over, Type::i64, 1);
}

NodePtr with_count(const NodePtr& stored, const NodePtr& count) {
    return array_of(*stored, fibers_of(stored),
                    {stored->length.bound, graph::stored_scalar(stored->engine, {fibers_of(count)[0]})});
}

std::int64_t read_number(NodePtr collection) {
    const NodePtr stored = store(std::move(collection));
    const std::int64_t number = array::read_count(*stored->engine, *fibers_of(stored)[0]);
    array::throw_if_failed(*stored->engine, as_span(fibers_of(stored)));
    return number;
}

} // namespace clcoll::detail::exec
