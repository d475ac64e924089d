#pragma once
// Arrays with any number of axes on the host, and plain loops over them.

#include "checks.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

/// The collection has the grid's shape and elements.
#define CHECK_GRID(...) CLCOLL_TEST_CHECK(#__VA_ARGS__, test::grid_difference(__VA_ARGS__))

namespace test {

using Extents = std::vector<std::int64_t>;
/// Zero beyond the rank.
using Index = std::array<std::int64_t, 4>;

inline std::int64_t count_of(const Extents& extents) {
    std::int64_t count = 1;
    for (const std::int64_t extent : extents) count *= extent;
    return count;
}

inline std::string text_of(const Extents& extents) {
    std::string text;
    for (const std::int64_t extent : extents) text.append(text.empty() ? "" : " x ").append(std::to_string(extent));
    return text;
}

inline bool is_affordable(const Extents& extents) { return affordable(count_of(extents)) == count_of(extents); }

template <int Rank>
clcoll::Shape<Rank> shape_from(const Extents& extents) {
    clcoll::Shape<Rank> shape{};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = extents.at(axis);
    return shape;
}

template <int Rank>
Extents extents_of(const clcoll::Shape<Rank>& shape) {
    return {shape.begin(), shape.end()};
}

template <class T>
struct Grid {
    Extents extents;
    std::vector<T> values;

    T operator[](const Index& index) const {
        std::int64_t position = 0;
        for (std::size_t axis = 0; axis < extents.size(); ++axis) position = position * extents[axis] + index[axis];
        return values.at(static_cast<std::size_t>(position));
    }

    template <int Rank>
    clcoll::CLArray<T, Rank> upload() const {
        return clcoll::CLArray<T>(values).reshape(shape_from<Rank>(extents));
    }
};

/// `f(index)` at each position.
template <class F>
auto grid_of(const Extents& extents, const F& f) {
    Index index{};
    Grid<decltype(f(index))> grid{extents, {}};
    for (std::int64_t left = count_of(extents); left > 0; --left) {
        grid.values.push_back(f(index));
        for (std::size_t axis = extents.size(); axis-- > 0;) {
            if (++index[axis] < extents[axis]) break;
            index[axis] = 0;
        }
    }
    return grid;
}

/// Whole numbers below `limit`.
template <class T>
Grid<T> random_grid(const Extents& extents, std::uint32_t limit = 1U << 31) {
    const std::int64_t n = count_of(extents);
    return {extents, tabulate(n, [&](std::int64_t i) { return static_cast<T>(scrambled(n + i) % limit); })};
}

inline std::size_t stride_of(const Extents& extents, std::int64_t axis) {
    return static_cast<std::size_t>(count_of({extents.begin() + axis + 1, extents.end()}));
}

template <class T, class R, class F>
Grid<R> folded(const Grid<T>& grid, std::int64_t axis, const R& init, const F& op) {
    Grid<R> totals{grid.extents, {}};
    totals.extents.erase(totals.extents.begin() + axis);
    totals.values.assign(static_cast<std::size_t>(count_of(totals.extents)), init);
    const std::size_t inner = stride_of(grid.extents, axis);
    const std::size_t block = stride_of(grid.extents, axis - 1);
    for (std::size_t i = 0; i < grid.values.size(); ++i) {
        R& total = totals.values[i / block * inner + i % inner];
        total = op(total, grid.values[i]);
    }
    return totals;
}

template <class T, class F>
Grid<T> scanned(Grid<T> grid, std::int64_t axis, const F& op) {
    const std::size_t inner = stride_of(grid.extents, axis);
    const std::size_t block = stride_of(grid.extents, axis - 1);
    for (std::size_t i = 0; i < grid.values.size(); ++i) {
        if (i % block >= inner) grid.values[i] = op(grid.values[i - inner], grid.values[i]);
    }
    return grid;
}

template <class C>
std::string grid_difference(const C& actual, const Grid<typename C::value_type>& expected) {
    const Extents extents = extents_of(actual.shape());
    if (extents != expected.extents) return "shape " + text_of(extents) + " instead of " + text_of(expected.extents);
    return difference(actual.to_vector(), expected.values);
}

} // namespace test
