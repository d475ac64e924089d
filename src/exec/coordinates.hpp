#pragma once
// Shapes and coordinates, for the operations along axes.

#include "exec/rows.hpp"

#include <clcoll/detail/shapes_core.hpp>

#include <string>

namespace clcoll::detail::exec {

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
                        const plan::Reach& reach, std::size_t result_count, const std::function<Row(const Site&)>& f);
/// The flat position of valid coordinates, made so that the fuser can find them again.
Value position_at(RowView coordinates, RowView extents);
Row known_extents(const Extents& extents);

} // namespace clcoll::detail::exec
