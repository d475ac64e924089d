// The index transforms. Each is a view that reads its input at coordinates made from its own.

#include "exec/arrays.hpp"
#include "graph/lengths.hpp"
#include "ops/axes/coordinates.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace clcoll::detail {

using namespace exec;

namespace {

/// One coordinate of the input: `start + step * coordinate`, where either term may be missing.
struct AxisSource {
    std::optional<std::size_t> axis = std::nullopt;
    std::optional<std::int64_t> start = std::nullopt;
    std::int64_t step = 1;
};

using AxisSources = SmallVector<AxisSource, max_rank>;

Value coordinate_from(const AxisSource& source, RowView coordinates) {
    if (!source.axis) return known(*source.start);
    const Value own = coordinates[*source.axis];
    const Value scaled = source.step == 1 ? own : calc.binary(Op::multiply, own, known(source.step));
    return source.start ? calc.binary(Op::add, scaled, known(*source.start)) : scaled;
}

Shaped rearranged(const char* operation, Shaped input, const Extents& extents, const AxisSources& sources) {
    const NodePtr table = flat_node(input);
    if (count_elements(operation, extents) == 0) return {fresh_array(*table, as_span(table->types), 0), extents};
    const auto read = [&](const Site& at) {
        Row coordinates;
        for (const AxisSource& source : sources) coordinates.push_back(coordinate_from(source, at.coordinates));
        const Row limits = known_extents(input.extents);
        return read_row(table, position_at(as_span(coordinates), as_span(limits)));
    };
    return {map_coordinates(nullptr, table->engine, extents, {}, table->types.size(), read), extents};
}

/// Positions along the first axis are one run of elements, which needs no coordinates.
Shaped run_of(Shaped input, std::int64_t first, const Extents& extents) {
    const std::int64_t start = first * count_elements("shape", std::span(input.extents).subspan(1));
    return {make_slice(flat_node(input), start, start + count_elements("shape", extents), 1), extents};
}

} // namespace

Shaped reshape(const char* operation, Shaped input, const Extents& extents) {
    const std::int64_t size = count_elements(operation, input.extents);
    const auto with_open_extent = [&](std::int64_t value) {
        Extents filled;
        for (const std::int64_t extent : extents) filled.push_back(extent == -1 ? std::exchange(value, -1) : extent);
        return filled;
    };
    const std::int64_t others = count_elements(operation, with_open_extent(1));
    if (others == 0 && std::ranges::count(extents, -1) > 0)
        throw UsageError(fmt::format("{}: -1 could stand for any extent in shape {}", operation, text_of(extents)));
    const Extents filled = with_open_extent(others > 0 ? size / others : 0);
    if (count_elements(operation, filled) != size) {
        throw UsageError(fmt::format("{}: shape {} has {} elements, which do not make shape {}", operation,
                                     text_of(input.extents), size, text_of(extents)));
    }
    return {flat_node(input), filled};
}

Shaped replicate(Shaped input, std::int64_t axis, std::int64_t n) {
    const std::size_t rank = input.extents.size();
    const std::size_t added = checked_axis("replicate", input.extents, axis, rank + 1);
    Extents extents;
    AxisSources sources;
    for (std::size_t k = 0; k <= rank; ++k) {
        extents.push_back(k == added ? n : input.extents[sources.size()]);
        if (k != added) sources.push_back({k});
    }
    return rearranged("replicate", std::move(input), extents, sources);
}

Shaped select_along(Shaped input, std::int64_t axis, std::int64_t index) {
    const std::size_t dropped = checked_axis("at", input.extents, axis, input.extents.size());
    if (index < 0 || index >= input.extents[dropped])
        throw UsageError(fmt::format("at: index {} is out of range for axis {} of shape {}", index, dropped,
                                     text_of(input.extents)));
    if (input.extents.size() == 1) return {make_element(flat_node(input), index), {}};
    Extents extents;
    AxisSources sources;
    for (std::size_t k = 0; k < input.extents.size(); ++k) {
        sources.push_back(k == dropped ? AxisSource{.start = index} : AxisSource{extents.size()});
        if (k != dropped) extents.push_back(input.extents[k]);
    }
    return dropped == 0 ? run_of(std::move(input), index, extents)
                        : rearranged("at", std::move(input), extents, sources);
}

Shaped slice_along(Shaped input, std::int64_t axis, std::int64_t from, std::int64_t to, std::int64_t step) {
    const std::size_t sliced = checked_axis("slice_axis", input.extents, axis, input.extents.size());
    if (step == 0) throw UsageError("slice_axis: the step must not be 0");
    const graph::SliceBounds bounds = graph::slice_bounds({input.extents[sliced], nullptr}, from, to, step);
    Extents extents;
    AxisSources sources;
    for (std::size_t k = 0; k < input.extents.size(); ++k) {
        extents.push_back(k == sliced ? bounds.length.bound : input.extents[k]);
        sources.push_back(k == sliced ? AxisSource{k, bounds.start, step} : AxisSource{k});
    }
    return sliced == 0 && step == 1 ? run_of(std::move(input), bounds.start, extents)
                                    : rearranged("slice_axis", std::move(input), extents, sources);
}

Shaped permute(Shaped input, std::span<const std::int64_t> axes) {
    Extents extents;
    AxisSources sources(axes.size());
    for (const std::int64_t axis : axes) {
        const std::size_t from = checked_axis("permute_axes", input.extents, axis, axes.size());
        if (sources[from].axis)
            throw UsageError(
                fmt::format("permute_axes: axis {} of shape {} is named twice", from, text_of(input.extents)));
        sources[from].axis = extents.size();
        extents.push_back(input.extents[from]);
    }
    if (std::ranges::is_sorted(sources, {}, &AxisSource::axis)) return {flat_node(input), extents};
    return rearranged("permute_axes", std::move(input), extents, sources);
}

} // namespace clcoll::detail
