// Arrays with several axes: making, indexing and printing them, and what their transforms cost.

#include "support/checks.hpp"
#include "support/host_grid.hpp"
#include "support/structs.hpp"

#include <sstream>
#include <tuple>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;
using Matrix = CLArray<int, 2>;

Matrix two_by_three() { return Matrix({2, 3}, {1, 2, 3, 4, 5, 6}); }

template <class T>
std::string printed(const T& value) {
    std::ostringstream out;
    out << value;
    return out.str();
}

Grid<int> transposed(const Grid<int>& grid) {
    return grid_of({grid.extents[1], grid.extents[0]}, [&](const Index& i) { return grid[{i[1], i[0]}]; });
}

/// Element (i, j, k) is `cube(j, last - 2 * k, 1) + 1`, for three values of i.
CLView<int, 3> chain(const CLArray<int, 3>& cube) {
    const Long n = cube.shape()[1];
    return (cube.permute_axes(2, 0, 1) + 1).slice_axis(2, -1, -n - 1, -2).replicate(0, 3).at(1, 1);
}

/// Whether the functions that a stage adds to its skeleton divide.
bool stage_divides(const std::string& explanation) {
    std::istringstream lines(explanation);
    for (std::string line; std::getline(lines, line);) {
        if (contains(line, "const long v") && (contains(line, " / ") || contains(line, " % "))) return true;
    }
    return false;
}

} // namespace

TEST_CASE("an extent of -1 that could be any is refused", "[shapes]") {
    CHECK_ERROR(UsageError, "-1 any (-1, 0)", CLArray<int>().reshape({-1, 0}));
    CHECK_ERROR(UsageError, "-1 any", iota(0).reshape({3, 0, -1}));
    CHECK(CLArray<int>().reshape({-1, 3}).shape() == Shape<2>{0, 3});
}

TEST_CASE("an array is made from a shape and its elements", "[shapes]") {
    CHECK_GRID(two_by_three(), {{2, 3}, {1, 2, 3, 4, 5, 6}});
    CHECK_GRID(Matrix({1, 2}), {{1, 2}, {0, 0}});
    CHECK_GRID(CLArray<int, 3>({2, 1, 1}, 7), {{2, 1, 1}, {7, 7}});
    CHECK_GRID(CLArray<int, 4>({1, 2, 1, 1}, std::vector{8, 9}), {{1, 2, 1, 1}, {8, 9}});
    CHECK_GRID(Matrix({0, 5}), {{0, 5}, {}});
    CHECK_GRID(Matrix(), {{0, 0}, {}});
    CHECK_ERROR(UsageError, "CLArray: 3 (2, 2)", Matrix({2, 2}, {1, 2, 3}));
    CHECK_ERROR(UsageError, "negative -2", Matrix({-2, 2}));
    CHECK_ERROR(UsageError, "2^63", Matrix({Long{1} << 32, Long{1} << 32}));
}

TEST_CASE("a shape with one axis gives the length, and is not taken for the elements", "[shapes]") {
    const CLArray<float> like{1, 2, 3};
    Shape<1> named = like.shape();
    CHECK_RESULT(CLArray<float>(like.shape()), {0, 0, 0});
    CHECK_RESULT(CLArray<Long>(named), {0, 0, 0});
    CHECK_RESULT(CLArray<Long>{named}, {0, 0, 0});
    CHECK_RESULT(CLArray<int>(like.shape(), 7), {7, 7, 7});
    CHECK_RESULT(CLArray<int>(named, {4, 5, 6}), {4, 5, 6});
    CHECK_RESULT(CLArray<int>(named, std::vector{4, 5, 6}), {4, 5, 6});
    CHECK_ERROR(UsageError, "CLArray: 2 (3)", CLArray<int>(named, {4, 5}));
    CHECK_RESULT(CLArray<Long>(named.begin(), named.end()), {3});
}

TEST_CASE("reshaping an array launches and copies nothing", "[shapes]") {
    const Matrix m = two_by_three();
    const Meter meter;
    const CLArray<int, 3> reshaped = m.reshape({3, -1, 1});
    const CLArray<int> flat = reshaped.flatten();
    CHECK(meter(&Stats::launches) == 0);
    CHECK(meter(&Stats::bytes_in_use) == 0);
    CHECK_GRID(reshaped, {{3, 2, 1}, {1, 2, 3, 4, 5, 6}});
    CHECK_RESULT(flat, {1, 2, 3, 4, 5, 6});
}

TEST_CASE("bad shapes and axes throw at the call, and name the shape", "[shapes]") {
    const Matrix m = two_by_three();
    CHECK_ERROR(UsageError, "(2, 3) (4, 2)", m.reshape({4, 2}));
    CHECK_ERROR(UsageError, "(2, 3) (4, -1)", m.reshape({4, -1}));
    CHECK_ERROR(UsageError, "(2, 3) (3, 2)", m + m.transpose());
    CHECK_ERROR(UsageError, "(2, 3) (6, 1)", zip(m, m.reshape({6, 1})));
    CHECK_ERROR(UsageError, "replicate axis (2, 3)", m.replicate(3, 1));
    CHECK_ERROR(UsageError, "replicate negative", m.replicate(0, -1));
    CHECK_ERROR(UsageError, "axis -3 (2, 3)", m.at(-3, 0));
    CHECK_ERROR(UsageError, "index axis (2, 3)", m.at(0, 2));
    CHECK_ERROR(UsageError, "slice_axis axis (2, 3)", m.slice_axis(2, 0, 1));
    CHECK_ERROR(UsageError, "step", m.slice_axis(1, 0, 1, 0));
    CHECK_ERROR(UsageError, "twice (2, 3)", m.permute_axes(1, -1));
}

TEST_CASE("transposing is right around the edges of its tiles", "[shapes][kernels][algorithms]") {
    for (const Extents& extents :
         std::vector<Extents>{{1, 1}, {3, 5}, {8, 72}, {70, 3}, {16, 16}, {65, 67}, {128, 64}, {301, 517}}) {
        if (!is_affordable(extents)) continue;
        INFO(text_of(extents));
        const Grid<int> grid = random_grid<int>(extents);
        CHECK_GRID(grid.upload<2>().transpose(), transposed(grid));
    }
}

TEST_CASE("any of four axes can become the last", "[shapes][kernels][algorithms]") {
    for (const std::size_t axis : {0U, 1U, 2U}) {
        CAPTURE(axis);
        Extents extents{2, 3, 2, 17};
        extents[axis] = is_simulated() ? 18 : 67;
        const Grid<int> grid = random_grid<int>(extents);
        Index order{0, 1, 2, 3};
        std::swap(order[axis], order[3]);
        std::swap(extents[axis], extents[3]);
        CHECK_GRID(grid.upload<4>().permute_axes(order), grid_of(extents, [&](Index i) {
                       std::swap(i[axis], i[3]);
                       return grid[i];
                   }));
    }
}

TEST_CASE("a chain of transforms is one launch, and only an extent of 1 builds another", "[shapes]") {
    const FreshContext context;
    for (const Extents& extents : std::vector<Extents>{{5, 6, 7}, {4, 4, 4}, {12, 301, 200}, {1, 1, 2}}) {
        INFO(text_of(extents));
        const Grid<int> grid = random_grid<int>(extents, 1000);
        const CLArray<int, 3> cube = grid.upload<3>();
        const Meter meter;
        const CLView<int, 3> view = chain(cube);
        CHECK(meter(&Stats::launches) == 0);
        const CLArray<int, 3> stored = view;
        CHECK_ON_ONE_DEVICE(meter(&Stats::launches) == 1);
        CHECK_ON_ONE_DEVICE(meter(&Stats::peak_bytes) < mebibyte / 8);
        CHECK_ON_ONE_DEVICE(context.stats().builds + context.stats().cache_loads == (extents[0] > 1 ? 1 : 2));
        CHECK_GRID(stored, grid_of({3, extents[0], (extents[1] + 1) / 2},
                                   [&](const Index& i) { return grid[{i[1], extents[1] - 1 - 2 * i[2], 1}] + 1; }));
    }
}

TEST_CASE("transforms find their coordinates without dividing", "[shapes]") {
    const CLArray<int, 3> cube({5, 6, 7});
    CHECK_FALSE(stage_divides(chain(cube).explain()));
    CHECK_FALSE(stage_divides(chain(cube).reshape({9, 5}).transpose().explain()));
    CHECK_FALSE(stage_divides(cube.transpose().flatten().reverse().explain()));
    CHECK(stage_divides(generate({5, 6}, [](auto i, auto j) { return i / (j + 1); }).explain()));
}

TEST_CASE("positions past 2^32 are right, and need no memory", "[shapes]") {
    const FreshContext context;
    constexpr Long rows = 3'000'017, columns = 5'000'011, n = rows * columns;
    const auto positions = generate({rows, columns}, [=](auto i, auto j) { return i * columns + j; });
    CHECK_RESULT(positions.flatten().drop(n - 2), {n - 2, n - 1});
    CHECK_RESULT(positions.transpose().flatten().drop(n - 2), {n - 1 - columns, n - 1});
    CHECK_RESULT(positions.reshape({columns, rows}).slice_axis(0, -2, columns).at(1, rows - 1).sum(),
                 2 * (n - 1) - rows);
    const auto wide = CLArray<Long>{1, 10}.replicate(1, (Long{1} << 33) + 1);
    CHECK_RESULT(wide.slice_axis(1, 0, Long{1} << 34, Long{1} << 32).sum_axis(1), {3, 30});
    CHECK(context.stats().peak_bytes < mebibyte);
}

TEST_CASE("arrays with several axes are values", "[shapes]") {
    const Grid<int> grid = random_grid<int>({130, 257});
    Matrix m = grid.upload<2>();
    m = m.transpose();
    CHECK_GRID(m, transposed(grid));

    Matrix a = two_by_three();
    const Matrix copy = a;
    const CLArray<int> flat = a.flatten();
    const CLView<int, 2> view = a.transpose();
    a(0, 1) = 9;
    CHECK_GRID(a, {{2, 3}, {1, 9, 3, 4, 5, 6}});
    a = 7;
    CHECK_GRID(a, {{2, 3}, {7, 7, 7, 7, 7, 7}});
    CHECK_GRID(copy, {{2, 3}, {1, 2, 3, 4, 5, 6}});
    CHECK_RESULT(flat, {1, 2, 3, 4, 5, 6});
    CHECK_GRID(view, {{3, 2}, {1, 4, 2, 5, 3, 6}});
}

TEST_CASE("m(i, j) checks each axis, on the host and in a function", "[shapes]") {
    const Matrix m = two_by_three();
    CHECK_RESULT(m(1, 2), 6);
    CHECK_ERROR(EvaluationError, "3 axis 1", m(0, 3).get());
    CHECK_ERROR(EvaluationError, "-1 axis 0", m(-1, 0).get());

    const auto look_up = [&](const std::vector<std::pair<int, int>>& places) {
        return CLArray<std::pair<int, int>>(places).map([&](auto i, auto j) { return m(i, j); }).to_vector();
    };
    CHECK_RESULT(look_up({{1, 0}, {0, 2}}), {4, 3});
    // The first two would be within the six elements.
    CHECK_ERROR(EvaluationError, "4 axis 1 extent 3", look_up({{0, 0}, {0, 4}}));
    CHECK_ERROR(EvaluationError, "-1 axis 1", look_up({{1, -1}}));
    CHECK_ERROR(EvaluationError, "2000000000 axis 0", look_up({{2'000'000'000, 0}}));
}

TEST_CASE("parallel_for stores at m(i, j), but not past the end of a row", "[shapes]") {
    Matrix m = two_by_three();
    const Matrix before = m;
    const auto scale_columns_from = [&](int first) {
        parallel_for({1, 2}, [&](auto i, auto j) { m(i, j + first) *= 10; });
        return m.to_vector();
    };
    CHECK_RESULT(scale_columns_from(1), {1, 20, 30, 4, 5, 6});
    CHECK_RESULT(before, {1, 2, 3, 4, 5, 6});
    CHECK_ERROR(EvaluationError, "3 axis 1", scale_columns_from(2));
}

TEST_CASE("the fields of structs and tuples keep the shape", "[shapes]") {
    const Padded a{'a', 0.5, true, {1, 2, 3}}, b{'b', 1.5, false, {4, 5, 6}};
    const CLArray<Padded, 2> turned = CLArray<Padded, 2>({2, 3}, {a, a, b, a, b, b}).transpose();
    CHECK_GRID(turned, {{3, 2}, {a, a, a, b, b, b}});
    CHECK_GRID(turned.field(&Padded::tag), {{3, 2}, {'a', 'a', 'a', 'b', 'b', 'b'}});

    const CLArray<std::pair<int, float>, 2> pairs({2, 1}, {{1, 0.5f}, {2, 1.5f}});
    const auto [first, second] = pairs;
    CHECK_GRID(first, {{2, 1}, {1, 2}});
    CHECK_GRID(second, {{2, 1}, {0.5f, 1.5f}});
    CHECK_GRID(pairs.get<0>(), {{2, 1}, {1, 2}});
}

TEST_CASE("iterate carries a matrix whose shape changes", "[shapes]") {
    const Matrix last = iterate(two_by_three(), 3, [](const Matrix& m, Long) { return m.transpose(); });
    CHECK_GRID(last, {{3, 2}, {1, 4, 2, 5, 3, 6}});
}

TEST_CASE("equal compares shapes as well as elements", "[shapes]") {
    const Matrix m = two_by_three();
    CHECK_RESULT(equal(m, two_by_three()), true);
    CHECK_RESULT(equal(m, Matrix({2, 3}, {1, 2, 3, 4, 5, 7})), false);
    CHECK_RESULT(equal(m, m.reshape({3, 2})), false);
    CHECK_RESULT(equal(m, m.flatten()), false);
}

TEST_CASE("a matrix prints a row to a line, and a large one only its corners", "[shapes]") {
    CHECK(printed(two_by_three().shape()) == "(2, 3)");
    CHECK(printed(two_by_three()) == "[[1, 2, 3],\n [4, 5, 6]]");
    CHECK(printed(CLArray<int, 3>({2, 2, 1}, {1, 2, 3, 4})) == "[[[1],\n  [2]],\n [[3],\n  [4]]]");
    CHECK(printed(Matrix({0, 3})) == "[]");
    CHECK(printed(iota(2000).reshape({2, 1000})) ==
          "[[0, 1, 2, ..., 997, 998, 999],\n [1000, 1001, 1002, ..., 1997, 1998, 1999]] shape (2, 1000)");
}
