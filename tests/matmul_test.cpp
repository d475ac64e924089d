// matmul, against three nested loops. The elements are small whole numbers, so floats are exact in any order.

#include "support/checks.hpp"
#include "support/host_grid.hpp"

#include <complex>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

struct Size {
    Long rows;
    Long depth;
    Long columns;
    Long count = 1;
};

/// Of two batches.
template <class A, class B>
auto multiplied(const Grid<A>& a, const Grid<B>& b) {
    using R = decltype(A{} * B{});
    const Long depth = a.extents[2], columns = b.extents[2];
    return grid_of({a.extents[0], a.extents[1], columns}, [&](const Index& i) {
        auto of_a = a.values.begin() + (i[0] * a.extents[1] + i[1]) * depth;
        const Long top = i[0] * depth * columns + i[2];
        R sum{};
        for (Long k = 0; k < depth; ++k)
            sum += static_cast<R>(*of_a++) * static_cast<R>(b.values[static_cast<std::size_t>(top + k * columns)]);
        return sum;
    });
}

template <class A, class B = A>
void check_products(const std::vector<Size>& sizes, std::uint32_t limit = 9) {
    for (const auto& [rows, depth, columns, count] : sizes) {
        if (!is_affordable({count, rows, columns}) || !is_affordable({count, rows + columns, depth})) continue;
        INFO(text_of({count, rows, depth, columns}));
        const Grid<A> a = random_grid<A>({count, rows, depth}, limit);
        const Grid<B> b = random_grid<B>({count, depth, columns}, limit + 2);
        auto expected = multiplied(a, b);
        if (count != 1) {
            CHECK_GRID(matmul(a.template upload<3>(), b.template upload<3>()), expected);
            continue;
        }
        expected.extents = {rows, columns};
        CHECK_GRID(matmul(CLArray<A, 2>({rows, depth}, a.values), CLArray<B, 2>({depth, columns}, b.values)), expected);
    }
}

} // namespace

TEST_CASE("matmul is right around the edges of its tiles", "[matmul][kernels][algorithms]") {
    // A GPU loads whole packets where the depth and the columns are multiples of four.
    check_products<float>({{25, 20, 36}, {26, 17, 33, 2}, {65, 5, 66}});
    if (is_simulated()) return;
    check_products<float>({{64, 16, 64}, {63, 15, 65}, {64, 1, 129}, {30, 257, 63}, {129, 33, 131}, {601, 5, 70}});
}

TEST_CASE("matmul is right for every breadth of tile", "[matmul]") {
    check_products<float>({{4, 4, 4}, {7, 513, 16}, {6, 3, 17}, {13, 256, 32}, {150, 100, 150}});
}

TEST_CASE("matmul is right with a GPU's largest tiles", "[matmul][needs_gpu]") {
    SKIP_UNLESS(has_real_gpu(), "it needs a GPU");
    // A GPU takes those when each compute unit gets one.
    check_products<float>({{1540, 20, 1540}, {1537, 17, 1539}, {65, 9, 66, 150}});
    check_products<double>({{1540, 12, 1540}, {1537, 9, 1539}});
}

TEST_CASE("matmul takes empty and thin matrices, and long sums", "[matmul]") {
    check_products<float>({{0, 3, 4}, {3, 0, 4}, {30, 0, 40}, {3, 4, 0}, {1, 1, 1}, {1, 70, 300}, {300, 70, 1}});
    check_products<float>({{2, 5, 301}, {1, 140'001, 1}, {4, 20'001, 5}});
}

TEST_CASE("matmul multiplies batches", "[matmul]") {
    check_products<float>({{2, 2, 2, 0}, {3, 3, 3, 1001}, {5, 4, 6, 300}, {70, 19, 66, 3}});
}

TEST_CASE("matmul gives the type of an element times an element", "[matmul]") {
    const std::vector<Size> sizes{{25, 18, 67}};
    check_products<double>(sizes, 1 << 20);
    check_products<Long>(sizes, 1 << 29);
    check_products<std::uint8_t>(sizes, 250);
    check_products<int, float>(sizes);

    const CLArray<int, 2> signs({2, 2}, {1, -2, -3, 4});
    CHECK_GRID(matmul(signs, signs.transpose()), {{2, 2}, {5, -11, -11, 25}});
    const CLArray<int, 2> negative({24, 24}, std::vector(576, -3)), positive({24, 24}, std::vector(576, 5));
    CHECK_RESULT(matmul(negative, positive), std::vector(576, -360));
    const CLArray<bool, 2> edges({2, 2}, {true, true, false, true});
    CHECK_GRID(matmul(edges, edges), {{2, 2}, {1, 2, 0, 1}});
    using Complex = std::complex<float>;
    const CLArray<Complex, 2> row({1, 2}, {{0, 1}, {2, 0}}), column({2, 2}, {{1, 2}, {1, 0}, {3, 4}, {0, 1}});
    CHECK_GRID(matmul(row, column), {{1, 2}, {{4, 9}, {0, 3}}});
}

TEST_CASE("NaN and infinity reach only their own row and column", "[matmul]") {
    for (const Size& size : {Size{25, 20, 36}, Size{26, 17, 33}, Size{3, 5, 2}}) {
        const auto [rows, depth, columns, count] = size;
        Grid<float> a = grid_of({2, rows, depth}, [](const Index&) { return 1.0f; });
        Grid<float> b = grid_of({2, depth, columns}, [](const Index&) { return 2.0f; });
        // Each is the first element past the end of a row or of a matrix, or the last before it.
        a.values[static_cast<std::size_t>(depth)] = not_a_number;
        a.values[static_cast<std::size_t>(rows * depth - 1)] = infinity;
        b.values[static_cast<std::size_t>(depth * columns)] = -infinity;
        b.values.back() = infinity;
        CHECK_GRID(matmul(a.upload<3>(), b.upload<3>()), multiplied(a, b));
    }
}

TEST_CASE("matmul passes on its operands' errors", "[matmul]") {
    const CLArray<int, 2> zeros({24, 24}, std::vector(576, 0));
    CHECK_ERROR(EvaluationError, "division", matmul(zeros, 1 / zeros).to_vector());
}

TEST_CASE("shapes that do not fit throw at the call, with both", "[matmul]") {
    const CLArray<float, 2> m({2, 3});
    CHECK_ERROR(UsageError, "matmul (2, 3) (6, 1)", matmul(m, m.reshape({6, 1})));
    CHECK_ERROR(UsageError, "(4, 2, 3) (5, 3, 2)", matmul(m.replicate(0, 4), m.transpose().replicate(0, 5)));
}
