#include "graph/strides.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

namespace clcoll::detail::graph {

Strided whole_view(std::span<const std::int64_t> extents) {
    Strided view{{extents.begin(), extents.end()}, ExtentList(extents.size()), 0, {extents.begin(), extents.end()}};
    std::int64_t stride = 1;
    for (std::size_t k = extents.size(); k-- > 0;)
        view.strides[k] = std::exchange(stride, extents[k] > 0 ? stride * extents[k] : 0);
    return view;
}

Strided block_of(Strided view, std::span<const std::int64_t> corner, std::span<const std::int64_t> extents) {
    view.offset = std::inner_product(corner.begin(), corner.end(), view.strides.begin(), view.offset);
    view.extents.assign(extents.begin(), extents.end());
    return view;
}

std::optional<Strided> with_extents(Strided view, std::span<const std::int64_t> extents) {
    ExtentList strides;
    std::size_t old = 0;
    for (const std::int64_t extent : extents) {
        while (extent != 1 && old < view.extents.size() && view.extents[old] == 1) ++old;
        if (extent != 1 && (old == view.extents.size() || view.extents[old] != extent)) return std::nullopt;
        strides.push_back(extent != 1 ? view.strides[old++] : 0);
    }
    return Strided{{extents.begin(), extents.end()}, std::move(strides), view.offset, std::move(view.base)};
}

bool is_contiguous(const Strided& view) {
    const Strided whole = whole_view(as_span(view.extents));
    for (std::size_t k = 0; k < view.extents.size(); ++k) {
        if (view.extents[k] > 1 && view.strides[k] != whole.strides[k]) return false;
    }
    return true;
}

bool only_repeats_along(const Strided& view, std::size_t axis) {
    Strided once = view;
    once.extents[axis] = 1;
    return view.extents[axis] > 1 && view.strides[axis] == 0 && view.offset == 0 && is_contiguous(once);
}

SmallVector<AxisSource, 4> axis_sources(const Strided& view) {
    const ExtentList pitches = whole_view(as_span(view.base)).strides;
    SmallVector<AxisSource, 4> sources;
    for (std::int64_t rest = view.offset; const std::int64_t pitch : pitches)
        sources.push_back({.start = std::exchange(rest, rest % pitch) / pitch});
    for (std::size_t k = 0; k < view.extents.size(); ++k) {
        if (view.extents[k] == 1 || view.strides[k] == 0) continue;
        std::size_t along = 0;
        while (along + 1 < pitches.size() && (std::abs(view.strides[k]) < pitches[along] || view.base[along] == 1))
            ++along;
        AxisSource& source = sources[along];
        source.step = view.strides[k] / pitches[along];
        const std::int64_t last = source.start + source.step * (view.extents[k] - 1);
        if (source.axis || view.strides[k] % pitches[along] != 0 || last < 0 || last >= view.base[along]) return {};
        source.axis = k;
    }
    return sources;
}

} // namespace clcoll::detail::graph
