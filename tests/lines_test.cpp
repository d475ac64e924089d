// Broadcasting, and statistics and sorts along an axis.

#include "support/checks.hpp"
#include "support/host_grid.hpp"

#include <algorithm>
#include <numeric>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

/// The positions along the axis that sort each line stably.
template <class T, class Less>
Grid<Long> sorting_positions(const Grid<T>& grid, Long axis, const Less& less) {
    const auto n = static_cast<std::size_t>(grid.extents[static_cast<std::size_t>(axis)]);
    const std::size_t inner = stride_of(grid.extents, axis);
    Grid<Long> positions{grid.extents, std::vector<Long>(grid.values.size())};
    for (std::size_t first = 0; first < grid.values.size(); ++first) {
        if (first / inner % n != 0) continue;
        std::vector<std::size_t> order(n);
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, less, [&](std::size_t k) { return grid.values[first + k * inner]; });
        for (std::size_t k = 0; k < n; ++k) positions.values[first + k * inner] = static_cast<Long>(order[k]);
    }
    return positions;
}

template <class T>
Grid<T> first_in_order(const Grid<T>& grid, Long axis, const Grid<Long>& positions, Long most) {
    Extents extents = grid.extents;
    Long& n = extents[static_cast<std::size_t>(axis)];
    n = std::min(n, most);
    return grid_of(extents, [&](Index i) {
        i[static_cast<std::size_t>(axis)] = positions[i];
        return grid[i];
    });
}

} // namespace

TEST_CASE("extents of 1 stretch", "[lines]") {
    const CLArray<int, 2> column({2, 1}, {10, 20});
    const CLArray<int, 2> row = CLArray<int>{1, 2, 3}.new_axis(0);
    CLArray<int, 2> m = column + row;
    CHECK_GRID(m, Grid<int>{{2, 3}, {11, 12, 13, 21, 22, 23}});
    m -= row;
    CHECK_RESULT(select(row > 1, m, column * 2), {20, 10, 10, 40, 20, 20});
    CHECK_RESULT(zip(column, row).map([](int a, int b) { return a * b; }), {10, 20, 30, 20, 40, 60});
    CHECK((CLArray<int, 2>({0, 1}) + row).shape() == Shape<2>{0, 3});
    CHECK_ERROR(UsageError, "(2, 3) (3, 2) axis", m + m.transpose());
    CLArray<int, 2> narrow = column;
    CHECK_ERROR(UsageError, "(2, 1) (1, 3)", narrow += row);
}

TEST_CASE("statistics along an axis", "[lines]") {
    const CLArray<int, 2> m({2, 4}, {3, 9, 1, 9, -2, 2, -2, 6});
    CHECK_RESULT(m.min_axis(1), {1, -2});
    CHECK_RESULT(m.max_axis(0), {3, 9, 1, 9});
    CHECK_RESULT(m.argmin_axis(1), {2, 0});
    CHECK_RESULT(m.argmax_axis(-1), {1, 3});
    CHECK_RESULT(m.mean_axis(1), {5.5, 1.0});
    CHECK_RESULT(m.variance_axis(1), {12.75, 11.0});
    CHECK_RESULT((cast<Long>(m) + (Long{1} << 60)).variance_axis(1), {12.75, 11.0});
    CHECK_RESULT((cast<float>(m) + 1e6F).variance_axis(0), {6.25F, 12.25F, 2.25F, 2.25F});
    CHECK(m.mean_axis(0, keep_axis).shape() == Shape<2>{1, 4});
    CHECK_RESULT(m.flatten().max_axis(0), 9);
    CHECK_RESULT(m.flatten().max_axis(0, keep_axis), {9});
    const CLArray<float, 2> odd({2, 2}, {1, not_a_number, 2, 3});
    CHECK_RESULT(odd.max_axis(1), {not_a_number, 3});
    CHECK_RESULT(odd.argmin_axis(1), {1, 0});
    const CLArray<float, 2> none({3, 0});
    CHECK(none.mean_axis(0).empty());
    CHECK_ERROR(UsageError, "max_axis (3, 0) empty", none.max_axis(1).wait());
}

TEST_CASE("the first extreme of a line that is cut into segments is found", "[lines]") {
    const Long n = affordable(300'000);
    const auto m = generate({2, n}, [n](auto i, auto j) { return cast<int>(j % (n / 2) == n / 3 + i); });
    CHECK_RESULT(m.argmax_axis(1), {n / 3, n / 3 + 1});
    CHECK_RESULT(m.transpose().argmax_axis(0), {n / 3, n / 3 + 1});
    CHECK_RESULT(m.mean_axis(1), {2.0 / static_cast<double>(n), 2.0 / static_cast<double>(n)});
}

TEST_CASE("each line is sorted by itself, stably", "[lines][kernels]") {
    const auto by_tens = [](auto a, auto b) { return a / 10 < b / 10; };
    for (const auto& [extents, own_axis] : std::vector<std::pair<Extents, Long>>{
             {{70, 2, 7}, 2}, {{3, 300, 2}, 1}, {{2, 1, 5000}, 2}, {{2, 0, 3}, 2}, {{4, 1, 2}, 1}}) {
        const Long axis = own_axis;
        if (!is_affordable(extents)) continue;
        CAPTURE(extents, axis);
        const Grid<int> host = random_grid<int>(extents, 200);
        const CLArray<int, 3> x = host.upload<3>();
        const Grid<Long> ascending = sorting_positions(host, axis, std::less());
        CHECK_GRID(x.argsort_axis(axis), ascending);
        CHECK_GRID(x.sort_axis(axis, by_tens),
                   first_in_order(host, axis, sorting_positions(host, axis, by_tens), 5000));
        CHECK_GRID(x.top_k_axis(axis, 9), first_in_order(host, axis, sorting_positions(host, axis, std::greater()), 9));
    }
}

TEST_CASE("any comparator leaves each line a permutation of itself", "[lines]") {
    const CLArray<int, 2> x = random_grid<int>({9, 100}, 1000).upload<2>();
    CHECK_RESULT(x.sort_axis(1, [](auto a, auto b) { return (a ^ b * 3) % 2 == 0; }).sort_axis(1),
                 x.sort_axis(1).to_vector());
    int calls = 0;
    const auto counted = [&calls](int a, int b) { return ++calls > 0 && a > b; };
    CHECK_RESULT(x.sort_axis(0, counted), x.top_k_axis(0, 9).to_vector());
    CHECK(calls > 0);
    CHECK_ERROR(UsageError, "top_k_axis negative", x.top_k_axis(1, -1));
}

TEST_CASE("a block is overwritten in place", "[lines]") {
    CLArray<int, 2> m = iota(12).reshape({3, 4});
    const CLArray<int, 2> before = m;
    m.assign({1, 1}, m.slice_axis(0, 0, 2).slice_axis(1, 0, 3));
    CHECK_RESULT(m, {0, 1, 2, 3, 4, 0, 1, 2, 8, 4, 5, 6});
    CHECK_RESULT(before, iota(12).to_vector());
    CHECK_ERROR(UsageError, "(3, 4) (0, 1)", m.assign({0, 1}, before));

    CLArray<int, 2> large({64, 64});
    const Long in_use = Context::current().stats().bytes_in_use;
    large.assign({5, 6}, before);
    CHECK_ON_ONE_DEVICE(Context::current().stats().bytes_in_use == in_use);
    CHECK_RESULT(large.sum(), 66);
}

TEST_CASE("strided memory is borrowed with its shape", "[lines]") {
    const std::vector<int> memory = iota(12).to_vector();
    CHECK_GRID(borrow(memory.data(), {2, 3}, {1, 4}), Grid<int>{{2, 3}, {0, 4, 8, 1, 5, 9}});
    CHECK_RESULT(borrow(&memory[11], {2, 2}, {-4, -2}), {11, 9, 7, 5});
    CHECK_RESULT(borrow(memory.data(), {2, 3}, {0, 1}).sum_axis(0), {0, 2, 4});
}

TEST_CASE("a sparse matrix is transposed, and multiplies a dense one", "[lines]") {
    for (const Long longest : {4, 700}) {
        CAPTURE(longest);
        const Long rows = 40;
        const Long cols = 25;
        std::vector<Long> offsets{0};
        std::vector<int> columns;
        std::vector<int> values;
        std::vector<int> dense(rows * cols);
        for (Long row = 0; row < rows; ++row) {
            for (Long k = row % 13 == 1 ? longest : row % 3; k > 0; --k) {
                columns.push_back(static_cast<int>(scrambled(std::ssize(columns)) % cols));
                dense[static_cast<std::size_t>(row * cols + columns.back())] += values.emplace_back(k % 7 - 2);
            }
            offsets.push_back(std::ssize(columns));
        }
        const SparseMatrix<int> sparse(rows, cols, offsets, columns, values);
        const auto identity = [](Long n) { return generate({n, n}, [](auto i, auto j) { return cast<int>(i == j); }); };
        CHECK_GRID(sparse * identity(cols), Grid<int>{{rows, cols}, dense});
        CHECK_GRID((sparse.transpose() * identity(rows)).transpose(), Grid<int>{{rows, cols}, dense});
        CHECK((sparse * CLArray<int, 2>({cols, 0})).shape() == Shape<2>{rows, 0});
        CHECK_ERROR(UsageError, "(40, 25) (40, 40)", sparse * identity(rows));
    }
}
