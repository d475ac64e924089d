#pragma once
// Arithmetic on strided views.

#include "graph/node.hpp"

#include <optional>
#include <span>

namespace clcoll::detail::graph {

/// The view that changes nothing.
Strided whole_view(std::span<const std::int64_t> extents);
/// The part of a view with these extents, whose first corner is there.
Strided block_of(Strided view, std::span<const std::int64_t> corner, std::span<const std::int64_t> extents);
/// The same view with extents that differ only in axes of extent 1. Empty if they differ in more.
std::optional<Strided> with_extents(Strided view, std::span<const std::int64_t> extents);
/// Whether it is one run of its input, in order.
bool is_contiguous(const Strided& view);
/// Whether it repeats all of its input, in order, along that axis.
bool only_repeats_along(const Strided& view, std::size_t axis);

/// One coordinate of a view's input: `start`, plus `step` times one of the view's own if it has an `axis`.
struct AxisSource {
    std::optional<std::size_t> axis = std::nullopt;
    std::int64_t start = 0;
    std::int64_t step = 1;
};

/// One for each axis of `view.base`, or none if the view does not run along those.
SmallVector<AxisSource, 4> axis_sources(const Strided& view);

} // namespace clcoll::detail::graph
