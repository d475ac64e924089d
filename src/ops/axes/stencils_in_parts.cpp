// Each member takes whole rows of the first axis, and gets `radius` more on either side. Beyond the array's edges those
// are the rows that the boundary rule names, so the kernel needs no rule along that axis.

#include "ops/in_parts.hpp"

#include <algorithm>
#include <optional>

namespace clcoll::detail::ops::in_parts {
namespace {

/// None for zeros.
std::optional<std::int64_t> row_within(std::int64_t row, std::int64_t rows, Boundary boundary) {
    if (row >= 0 && row < rows) return row;
    const std::int64_t period = std::max<std::int64_t>(2 * (rows - 1), 1);
    switch (boundary) {
    case Boundary::clamp: return std::clamp<std::int64_t>(row, 0, rows - 1);
    case Boundary::wrap: return (row % rows + rows) % rows;
    case Boundary::mirror: return std::min(std::abs(row) % period, period - std::abs(row) % period);
    case Boundary::zero: break;
    }
    return std::nullopt;
}

} // namespace

NodePtr stencil(const Shaped& input, std::int64_t radius, Boundary boundary, std::span<const NodePtr> captures,
                const std::function<NodePtr(NodePtr, std::int64_t, std::int64_t)>& apply) {
    Split split(input.node);
    for (const NodePtr& capture : captures) split.distributor.whole(capture);
    const Locals stored = split.each([&](std::size_t k) { return detail::store(split.parts[k]); });
    const std::int64_t rows = input.extents[0];
    const std::int64_t width = input.node->length.bound / rows;
    const Ranges shares = ranges_of(share_out(split.team, rows));
    std::vector<Move> moves;
    std::vector<std::int64_t> lengths;
    for (const auto [first, n] : shares) {
        const std::int64_t end = n > 0 ? first + n + radius : first - radius;
        for (std::int64_t row = first - radius, run = 1; row < end; row += run) {
            run = row >= 0 && row < rows ? std::min(end, rows) - row : 1;
            if (const std::optional<std::int64_t> source = row_within(row, rows, boundary))
                add_moves(moves, split.bounds, *source * width, run * width, lengths.size(),
                          (row - first + radius) * width);
        }
        lengths.push_back((end - first + radius) * width);
    }
    Locals extended = exchange(split.team, as_span(input.node->types), stored, moves, lengths);
    return split.join(split.each([&](std::size_t k) {
        NodePtr own = apply(std::move(extended[k]), shares[k].first, shares[k].n);
        if (const graph::Map* map = own->as<graph::Map>(); map != nullptr && map->function && map->function->watches) {
            own = graph::rebuilt(*own, own->engine, own->inputs, own->length,
                                 {shares[k].first * width, rows * width, split.team.transport != nullptr});
        }
        return detail::store(std::move(own));
    }));
}

} // namespace clcoll::detail::ops::in_parts
