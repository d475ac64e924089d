// Overwriting a block of an array, in place.

#include "exec/arrays.hpp"
#include "exec/fusing/held_work.hpp"
#include "exec/sharing.hpp"
#include "exec/statements.hpp"
#include "graph/build.hpp"
#include "ops/axes/coordinates.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace clcoll::detail {

using namespace exec;

namespace {

/// Whether computing `node` might read the array's memory. What is stored on the way is not told apart.
bool may_read(const graph::Node& node, const graph::Node& array, std::vector<const graph::Node*>& seen) {
    if (std::ranges::count(seen, &node) > 0) return false;
    seen.push_back(&node);
    if (const auto* stored = node.as<graph::Stored>()) {
        const array::FiberList& own = array.as<graph::Stored>()->fibers;
        const auto are_one = [](const array::FiberPtr& a, const array::FiberPtr& b) { return may_alias(*a, *b); };
        return std::ranges::find_first_of(stored->fibers, own, are_one) != stored->fibers.end();
    }
    return std::ranges::any_of(node.inputs, [&](const NodePtr& input) { return may_read(*input, array, seen); });
}

/// A `parallel_for` has three axes at most, so the first of its coordinates may stand for two.
Row block_coordinates(RowView position, const Extents& block) {
    if (position.size() == block.size()) return joined({position});
    const Value outermost = calc.binary(Op::divide, position[0], known(block[1]));
    const Row first_two{outermost,
                        calc.binary(Op::subtract, position[0], calc.binary(Op::multiply, outermost, known(block[1])))};
    return joined({as_span(first_two), position.subspan(1)});
}

void write_block(NodePtr& destination, const Extents& extents, const Extents& corner, const Shaped& block) {
    graph::ExtentList items(block.extents.begin(), block.extents.end());
    if (items.size() == max_rank) items = {items[0] * items[1], items[2], items[3]};
    each_cell(nullptr, as_span(items), [&](RowView position) {
        Row at = block_coordinates(position, block.extents);
        const Row own_extents = known_extents(block.extents);
        const Row element = read_row(block.node, position_at(as_span(at), as_span(own_extents)));
        for (std::size_t k = 0; k < at.size(); ++k) at[k] = calc.binary(Op::add, at[k], known(corner[k]));
        const Row whole_extents = known_extents(extents);
        store_row(destination, position_at(as_span(at), as_span(whole_extents)), as_span(element));
    });
}

/// A team writes runs of positions, so it writes all that the block's first axis spans.
void write_sheets(NodePtr& destination, const Extents& extents, const Extents& corner, const Shaped& block) {
    const Shaped sheets = slice_along({destination, extents}, 0, corner[0], corner[0] + block.extents[0], 1);
    const std::size_t rank = extents.size();
    NodePtr changed = store(
        map_rows(nullptr, {graph::coordinates(destination->engine, sheets.extents, {}), sheets.node},
                 destination->types.size(), [&](RowView in) {
                     Row at = joined({in.first(rank)});
                     for (std::size_t k = 1; k < rank; ++k) {
                         at[k] = calc.binary(Op::subtract, at[k], known(corner[k]));
                         if (!decide(calc.binary(Op::less, calc.convert(Type::u64, at[k]), known(block.extents[k]))))
                             return joined({in.last(destination->types.size())});
                     }
                     const Row own_extents = known_extents(block.extents);
                     return read_row(block.node, position_at(as_span(at), as_span(own_extents)));
                 }));
    assign_part(destination, corner[0] * count_elements("assign", std::span(extents).subspan(1)), std::move(changed));
}

} // namespace

void assign_block(NodePtr& destination, const Extents& extents, const Extents& corner, Shaped block) {
    if (current_tracer() != nullptr)
        throw_trace_error(
            "m.assign(...) cannot run inside a function; store elements with m(i, j) = v, in a parallel_for");
    graph::EnginePtr engine = destination->engine;
    graph::join_context(engine, *block.node);
    for (std::size_t k = 0; k < extents.size(); ++k) {
        if (corner[k] >= 0 && block.extents[k] <= extents[k] - corner[k]) continue;
        throw UsageError(fmt::format("assign: a block of shape {} at {} does not fit an array of shape {}",
                                     text_of(block.extents), text_of(corner), text_of(extents)));
    }
    if (count_elements("assign", block.extents) == 0) return;
    if (std::ranges::equal(std::span(block.extents).subspan(1), std::span(extents).subspan(1)))
        return assign_part(destination, corner[0] * count_elements("assign", std::span(extents).subspan(1)),
                           std::move(block.node));
    if (engine->team() != nullptr) return write_sheets(destination, extents, corner, block);
    const LaunchAtOnce block_is_written_now;
    // The view would otherwise be an owner of the array, which would then be copied whole.
    if (std::vector<const graph::Node*> seen; may_read(*block.node, *destination, seen))
        block.node = store(std::move(block.node));
    write_block(destination, extents, corner, block);
}

} // namespace clcoll::detail
