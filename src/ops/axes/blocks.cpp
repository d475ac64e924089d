// Overwriting a block of an array, in place.

#include "exec/arrays.hpp"
#include "exec/fusing/held_work.hpp"
#include "exec/sharing.hpp"
#include "exec/statements.hpp"
#include "graph/build.hpp"
#include "graph/strides.hpp"
#include "ops/axes/coordinates.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace clcoll::detail {

using namespace ops;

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

/// Overwrites a view of the array with a collection of the view's extents.
void write_through(NodePtr& destination, const graph::Strided& view, const NodePtr& source) {
    // A `parallel_for` has three axes at most, so the first of its coordinates may stand for two.
    const bool splits_first = view.extents.size() == max_rank;
    graph::ExtentList items = view.extents;
    if (splits_first) items = {items[0] * items[1], items[2], items[3]};
    each_cell(nullptr, as_span(items), [&](RowView item) {
        Row at = joined({item});
        if (splits_first) {
            at.insert(at.begin(), calc.binary(Op::divide, item[0], known(view.extents[1])));
            at[1] = calc.binary(Op::subtract, item[0], calc.binary(Op::multiply, at[0], known(view.extents[1])));
        }
        Row extents;
        Value target = known(view.offset);
        for (std::size_t k = 0; k < at.size(); ++k) {
            extents.push_back(known(view.extents[k]));
            // A stride of 1 is part of the kernel, which can then store in vectors.
            const bool is_unit = k + 1 == at.size() && view.strides[k] == 1;
            target = calc.binary(Op::add, target,
                                 is_unit ? at[k] : calc.binary(Op::multiply, at[k], known(view.strides[k])));
        }
        const Row element = read_row(source, position_at(as_span(at), as_span(extents)));
        store_row(destination, target, as_span(element));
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
    const graph::Strided view = graph::block_of(graph::whole_view(extents), corner, block.extents);
    if (graph::is_contiguous(view)) return assign_part(destination, view.offset, std::move(block.node));
    if (engine->team() != nullptr) return write_sheets(destination, extents, corner, block);
    const LaunchAtOnce block_is_written_now;
    // The view would otherwise be an owner of the array, which would then be copied whole.
    if (std::vector<const graph::Node*> seen; may_read(*block.node, *destination, seen))
        block.node = store(std::move(block.node));
    write_through(destination, view, block.node);
}

} // namespace clcoll::detail
