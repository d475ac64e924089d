// The index transforms. Each only changes the extents, strides and offset of a view, so a chain of them is one node.

#include "exec/arrays.hpp"
#include "exec/store.hpp"
#include "graph/build.hpp"
#include "graph/lengths.hpp"
#include "graph/strides.hpp"
#include "ops/axes/coordinates.hpp"

#include <clcoll/errors.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>

namespace clcoll::detail {

using namespace ops;

namespace {

Extents extents_of(std::span<const std::int64_t> list) {
    Extents extents;
    for (const std::int64_t extent : list) extents.push_back(extent);
    return extents;
}

/// A view that is being changed.
struct Rearranged : graph::Strided {
    explicit Rearranged(Shaped shaped) : Strided(graph::whole_view(shaped.extents)), input(flat_node(shaped)) {
        if (input->twin.get() != nullptr) return;
        const auto* earlier = input->as<Strided>();
        std::optional<Strided> same = earlier != nullptr ? graph::with_extents(*earlier, shaped.extents) : as_sheets();
        if (!same) return;
        static_cast<Strided&>(*this) = std::move(*same);
        input = NodePtr(input->inputs[0]);
    }

    /// A slice of the first axis is a window. Only what it shows of borrowed or distant memory is fetched, so there it
    /// stays one.
    std::optional<Strided> as_sheets() const {
        const auto* window = input->as<graph::Window>();
        if (window == nullptr || window->step != 1 || input->inputs.size() > 1 || extents.size() < 2)
            return std::nullopt;
        const graph::Node& whole = *input->inputs[0];
        const std::int64_t sheet = strides[0];
        if (sheet == 0 || window->start % sheet != 0 || whole.length.bound % sheet != 0 || whole.length.count ||
            whole.is_filtered() || whole.estimate.borrows || graph::team_of(whole) != nullptr)
            return std::nullopt;
        Strided view = *this;
        view.offset = window->start;
        view.base[0] = whole.length.bound / sheet;
        return view;
    }

    void insert(std::size_t axis, std::int64_t extent) {
        extents.insert(extents.begin() + static_cast<std::ptrdiff_t>(axis), extent);
        strides.insert(strides.begin() + static_cast<std::ptrdiff_t>(axis), 0);
    }

    Shaped finish(const char* operation) {
        const Extents shape = extents_of(as_span(extents));
        const std::int64_t n = count_elements(operation, shape);
        if (n == 0) return {fresh_array(*input, as_span(input->types), 0), shape};
        if (!graph::is_contiguous(*this))
            return {graph::strided(within_limits(std::move(input), graph::Use::at_other_positions), *this), shape};
        return {n == input->length.bound ? std::move(input) : make_slice(std::move(input), offset, offset + n, 1),
                shape};
    }

    NodePtr input;
};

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
    const std::size_t added = checked_axis("replicate", input.extents, axis, input.extents.size() + 1);
    Rearranged view(std::move(input));
    view.insert(added, n);
    return view.finish("replicate");
}

Shaped with_new_axis(const char* operation, Shaped input, std::int64_t axis) {
    const std::size_t added = checked_axis(operation, input.extents, axis, input.extents.size() + 1);
    graph::ExtentList extents(input.extents.begin(), input.extents.end());
    extents.insert(extents.begin() + static_cast<std::ptrdiff_t>(added), 1);
    NodePtr node = !input.node->is_scalar ? flat_node(input)
                                          : store(make_fill(graph::indices(input.node->engine, {}), input.node));
    return {std::move(node), extents_of(as_span(extents))};
}

Extents broadcast_shape(const Extents& a, const Extents& b) {
    Extents both;
    for (std::size_t k = 0; k < a.size(); ++k) {
        if (a[k] != b[k] && a[k] != 1 && b[k] != 1) {
            throw UsageError(
                fmt::format("zip and array expressions need extents that are equal or 1, but shapes {} and "
                            "{} differ along axis {}",
                            text_of(a), text_of(b), k));
        }
        both.push_back(a[k] == 1 ? b[k] : a[k]);
    }
    return both;
}

NodePtr broadcast(Shaped input, const Extents& extents) {
    Rearranged view(std::move(input));
    for (std::size_t k = 0; k < extents.size(); ++k) {
        if (std::exchange(view.extents[k], extents[k]) != extents[k]) view.strides[k] = 0;
    }
    return view.finish("broadcast").node;
}

void require_kept_shape(const Extents& own, const Extents& other) {
    if (broadcast_shape(own, other) == own) return;
    throw UsageError(fmt::format("a compound assignment keeps the shape {} of its left side, which the right side's {} "
                                 "does not fit; write a = a + b to stretch both",
                                 text_of(own), text_of(other)));
}

Shaped select_along(Shaped input, std::int64_t axis, std::int64_t index) {
    const std::size_t dropped = checked_axis("at", input.extents, axis, input.extents.size());
    if (index < 0 || index >= input.extents[dropped])
        throw UsageError(fmt::format("at: index {} is out of range for axis {} of shape {}", index, dropped,
                                     text_of(input.extents)));
    if (input.extents.size() == 1) return {make_element(flat_node(input), index), {}};
    Rearranged view(std::move(input));
    view.offset += index * view.strides[dropped];
    view.extents.erase(view.extents.begin() + static_cast<std::ptrdiff_t>(dropped));
    view.strides.erase(view.strides.begin() + static_cast<std::ptrdiff_t>(dropped));
    return view.finish("at");
}

Shaped slice_along(Shaped input, std::int64_t axis, std::int64_t from, std::int64_t to, std::int64_t step) {
    const std::size_t sliced = checked_axis("slice_axis", input.extents, axis, input.extents.size());
    if (step == 0) throw UsageError("slice_axis: the step must not be 0");
    const graph::SliceBounds bounds = graph::slice_bounds({input.extents[sliced], nullptr}, from, to, step);
    Rearranged view(std::move(input));
    view.extents[sliced] = bounds.length.bound;
    view.offset += bounds.start * view.strides[sliced];
    // A step beyond the extent may be of any size.
    if (bounds.length.bound > 1) view.strides[sliced] *= step;
    return view.finish("slice_axis");
}

Shaped permute(Shaped input, std::span<const std::int64_t> axes) {
    SmallVector<std::size_t, max_rank> order;
    for (const std::int64_t axis : axes) {
        const std::size_t from = checked_axis("permute_axes", input.extents, axis, axes.size());
        if (std::ranges::count(order, from) > 0)
            throw UsageError(
                fmt::format("permute_axes: axis {} of shape {} is named twice", from, text_of(input.extents)));
        order.push_back(from);
    }
    Rearranged view(std::move(input));
    const graph::Strided before = view;
    for (std::size_t k = 0; k < order.size(); ++k) {
        view.extents[k] = before.extents[order[k]];
        view.strides[k] = before.strides[order[k]];
    }
    return view.finish("permute_axes");
}

NodePtr borrow_strided(const HostLayout& layout, const void* first, const Extents& extents, const Extents& strides) {
    if (count_elements("borrow", extents) == 0) return make_borrowed(layout, first, 0);
    std::int64_t below = 0;
    std::int64_t span = 1;
    std::vector<std::int64_t> pitches{1};
    for (std::size_t k = 0; k < extents.size(); ++k) {
        std::int64_t reach = 0;
        if (__builtin_mul_overflow(strides[k], (extents[k] - 1) * (strides[k] < 0 ? -1 : 1), &reach) ||
            __builtin_add_overflow(span, reach, &span)) {
            throw UsageError(
                fmt::format("borrow: no memory holds shape {} with strides {}", text_of(extents), text_of(strides)));
        }
        if (strides[k] < 0) below += reach;
        if (reach > 0 && std::abs(strides[k]) > 1) pitches.push_back(std::abs(strides[k]));
    }
    const std::byte* lowest = static_cast<const std::byte*>(first) - static_cast<std::size_t>(below) * layout.stride;
    Rearranged view({make_borrowed(layout, lowest, span), Shape<1>{span}});
    view.extents.assign(extents.begin(), extents.end());
    view.strides.assign(strides.begin(), strides.end());
    view.offset = below;
    // Seen as rows, memory that is read across them is turned in tiles.
    if (pitches.size() == 2) view.base = {(span - 1) / pitches[1] + 1, pitches[1]};
    return view.finish("borrow").node;
}

} // namespace clcoll::detail
