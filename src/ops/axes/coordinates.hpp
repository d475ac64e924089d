#pragma once
// Shapes and coordinates, for the operations along axes.

#include "exec/rows.hpp"
#include "ops/vocabulary.hpp"

#include <clcoll/detail/core/shapes.hpp>

#include <string>

namespace clcoll::detail::ops {

std::string text_of(const Extents& extents);
/// One of `count` axes, counted from the first.
std::size_t checked_axis(const char* operation, const Extents& extents, std::int64_t axis, std::size_t count);
/// The same elements, unfiltered and with a length that the host knows.
NodePtr flat_node(Shaped& input);

/// What a function of positions sees.
struct Site {
    RowView coordinates;
    RowView extents;
    /// Surely as far from every edge as was asked. It may be false anywhere.
    Value is_inside;
    /// Whether its neighbours are in local memory. Fusion settles it, for the whole kernel.
    Value has_halo;
};

NodePtr map_coordinates(LambdaSite* site, const std::shared_ptr<runtime::Engine>& engine, const Extents& extents,
                        const graph::Reach& reach, std::size_t result_count, const std::function<Row(const Site&)>& f);
/// The flat position of valid coordinates, made so that the fuser can find them again.
Value position_at(RowView coordinates, RowView extents);
Row known_extents(const Extents& extents);

/// A shape as the axes before one, that one, and those after it.
struct ThreeAxes {
    ThreeAxes(const char* operation, const Extents& extents, std::int64_t given)
        : axis(checked_axis(operation, extents, given, extents.size())),
          outer(count_elements(operation, std::span(extents).first(axis))), n(extents[axis]),
          inner(count_elements(operation, std::span(extents).subspan(axis + 1))) {
        for (std::size_t k = 0; k < extents.size(); ++k) {
            if (k != axis) others.push_back(extents[k]);
        }
    }

    /// For what has no value for an empty line.
    void require_elements(const char* operation, const Extents& extents) const;

    std::size_t axis;
    std::int64_t outer;
    std::int64_t n;
    std::int64_t inner;
    Extents others;
};

/// A view in which each line along the axis is one run.
Shaped transposed_into_rows(const NodePtr& input, const ThreeAxes& axes);
/// Undoes that for a stored array, and stores the result.
NodePtr transposed_back(NodePtr rows, const ThreeAxes& axes);

} // namespace clcoll::detail::ops
