// sum_axis, reduce_axis and scan_axis.

#include "support/algorithm_inputs.hpp"
#include "support/checks.hpp"
#include "support/host_grid.hpp"

#include <functional>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

constexpr Affine start{3, 5};

void for_each_axis(const std::vector<Extents>& shapes, const std::function<void(const Extents&, Long)>& check) {
    for (const Extents& extents : shapes) {
        for (Long axis = 0; axis < 3 && is_affordable(extents); ++axis) {
            INFO(text_of(extents) << " along " << axis);
            check(extents, axis);
        }
    }
}

/// Short and middling rows and columns, whole packets of them and odd ones.
std::vector<Extents> small_shapes() {
    if (is_simulated()) return {{2, 37, 7}, {1, 3, 260}};
    return {{1, 1, 1}, {2, 3, 5}, {37, 1, 9}, {3, 70, 19}, {2, 300, 12}, {5, 2, 260}, {3, 1, 1031}};
}

/// Few long rows and long narrow columns, which are cut into segments; then wide columns and many short rows.
std::vector<Extents> large_shapes() { return {{1, 2, 140'001}, {1, 50'001, 3}, {1, 1100, 132}, {2, 9, 4133}}; }

Grid<Affine> random_affines(const Extents& extents) {
    return {extents, mapped(random_words(count_of(extents)), to_affine)};
}

void check_sums(const Extents& extents, Long axis) {
    const Grid<Word> grid = random_grid<Word>(extents);
    CHECK_GRID(grid.upload<3>().sum_axis(axis), folded(grid, axis, std::uint64_t{0}, std::plus()));
}

void check_ordered_folds(const Extents& extents, Long axis) {
    const Grid<Affine> grid = random_affines(extents);
    CHECK_GRID(grid.upload<3>().reduce_axis(axis, start, compose), folded(grid, axis, start, compose));
}

double worst_error(const std::vector<float>& actual, const std::vector<double>& expected) {
    REQUIRE(actual.size() == expected.size());
    double worst = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) {
        const double error = std::fabs(actual[i] / expected[i] - 1);
        if (std::isnan(error)) return error;
        worst = std::max(worst, error);
    }
    return worst;
}

} // namespace

TEST_CASE("sum_axis adds along every axis", "[axis_folds][kernels][algorithms]") {
    for_each_axis(small_shapes(), check_sums);
}

TEST_CASE("sum_axis adds along long axes", "[axis_folds]") { for_each_axis(large_shapes(), check_sums); }

TEST_CASE("reduce_axis keeps the order, and uses init once", "[axis_folds][kernels][algorithms]") {
    for_each_axis(small_shapes(), check_ordered_folds);
    for_each_axis(large_shapes(), check_ordered_folds);
}

TEST_CASE("folds along an axis work in small groups", "[axis_folds][simulated]") {
    for (const Long size : {1, 12, 64}) {
        CAPTURE(size);
        const FreshContext context({.max_group_size = size});
        for_each_axis({{2, 70, 7}, {1, 2, 516}}, check_ordered_folds);
    }
}

TEST_CASE("an empty axis folds to init, and other empty axes leave nothing", "[axis_folds]") {
    const std::vector<Extents> shapes{{0, 3, 2}, {2, 0, 3}, {3, 2, 0}, {0, 0, 0}};
    for_each_axis(shapes, check_sums);
    for_each_axis(shapes, check_ordered_folds);
    CHECK_GRID(CLArray<Word, 2>({2, 0}).scan_axis(0), {{2, 0}, {}});
}

TEST_CASE("scan_axis keeps the order along every axis", "[axis_folds]") {
    const auto check = [](const Extents& extents, Long axis) {
        const Grid<Affine> grid = random_affines(extents);
        CHECK_GRID(grid.upload<3>().scan_axis(axis, compose), scanned(grid, axis, compose));
    };
    // Along the first axis, the last shape has enough columns to give each of a GPU's work-items its own.
    for_each_axis({{2, 3, 5}, {1, 2, 40'001}, {3, 1, 1031}, {3, 9001, 11}}, check);
}

TEST_CASE("float sums along an axis are within 1e-6", "[axis_folds]") {
    constexpr Long n = 1 << 19;
    const CLArray<float> tenths(3 * n, 0.1f);
    const std::vector<double> totals(3, n * double{0.1f});
    CHECK(worst_error(tenths.reshape({3, n}).sum_axis(1).to_vector(), totals) < 1e-6);
    CHECK(worst_error(tenths.reshape({n, 3}).sum_axis(0).to_vector(), totals) < 1e-6);

    constexpr Long side = 1024;
    const auto matrix = tenths.reshape({-1, side});
    const auto down_columns = tabulate(3 * n, [](Long i) {
        const Long row = i / side;
        return static_cast<double>(row + 1) * 0.1f;
    });
    CHECK(worst_error(matrix.scan_axis(0).to_vector(), down_columns) < 1e-6);
    const auto along_rows = tabulate(3 * n, [](Long i) { return static_cast<double>(i % n + 1) * 0.1f; });
    CHECK(worst_error(tenths.reshape({3, n}).scan_axis(1).to_vector(), along_rows) < 1e-6);
}

TEST_CASE("a fold along an axis fuses its input", "[axis_folds]") {
    const FreshContext context;
    constexpr Long n = 1500;
    const CLArray<std::uint8_t> bytes(std::vector<std::uint8_t>(n, 200));
    const auto terms = bytes.replicate(0, n) * generate({n, n}, [](auto, auto j) { return j; }).transpose();
    CHECK_RESULT(terms.sum_axis(-1), tabulate(n, [](Long i) { return 200 * n * i; }));
    CHECK(context.stats().launches == 1);
    CHECK(context.stats().peak_bytes < mebibyte / 8);
}

TEST_CASE("a bad axis throws at the call, and names the shape", "[axis_folds]") {
    const CLArray<Word, 2> m({2, 3});
    CHECK_ERROR(UsageError, "sum_axis axis (2, 3)", m.sum_axis(2));
    CHECK_ERROR(UsageError, "reduce_axis -3 (2, 3)", m.reduce_axis(-3, 0U));
    CHECK_ERROR(UsageError, "scan_axis 7 (2, 3)", m.scan_axis(7));
}
