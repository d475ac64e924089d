// SparseMatrix: what it accepts, and its product with a vector.

#include "support/checks.hpp"

#include <complex>
#include <functional>
#include <list>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;
using Ints = std::vector<int>;

Ints small_numbers(Long n) {
    return tabulate(n, [](Long i) { return static_cast<int>(scrambled(i) % 19) - 9; });
}

/// Its columns are in no order, and some repeat.
struct Csr {
    Csr(Long row_count, Long column_count, const std::function<Long(Long)>& length_of)
        : rows(row_count), cols(column_count) {
        for (Long row = 0; row < rows; ++row) offsets.push_back(offsets.back() + length_of(row));
        columns = tabulate(offsets.back(), [&](Long k) { return static_cast<int>(scrambled(-k) % cols); });
        values = small_numbers(offsets.back());
    }

    SparseMatrix<int> upload() const { return {rows, cols, offsets, columns, values}; }

    Ints times(const Ints& x) const {
        Ints y(static_cast<std::size_t>(rows));
        for (std::size_t row = 0, k = 0; row < y.size(); ++row) {
            for (; static_cast<Long>(k) < offsets[row + 1]; ++k)
                y[row] += values[k] * x[static_cast<std::size_t>(columns[k])];
        }
        return y;
    }

    Long rows;
    Long cols;
    std::vector<Long> offsets{0};
    Ints columns;
    Ints values;
};

void check_product(const Csr& csr) {
    INFO(csr.rows << " x " << csr.cols << " with " << csr.values.size() << " entries");
    const Ints x = small_numbers(csr.cols);
    CHECK_RESULT(csr.upload() * CLArray<int>(x), csr.times(x));
}

/// The rows (0, 2, 0, 0, 1), nothing, and (3, 0, 0, 4, 0).
template <class Offset = int, class Column = int>
SparseMatrix<int> three_by_five() {
    return {3, 5, std::vector<Offset>{0, 2, 2, 4}, std::vector<Column>{1, 4, 0, 3}, Ints{2, 1, 3, 4}};
}

} // namespace

TEST_CASE("a sparse matrix takes indices of any integer types", "[sparse]") {
    const CLArray x{1, 2, 3, 4, 5};
    const SparseMatrix<int> a(3, 5, {0, 2, 2, 4}, {1, 4, 0, 3}, {2, 1, 3, 4});
    CHECK(a.shape() == Shape<2>{3, 5});
    CHECK(a.nonzeros() == 4);
    CHECK_RESULT(a * x, {9, 0, 19});
    CHECK_RESULT(three_by_five<std::int8_t, std::uint64_t>() * x, {9, 0, 19});
    CHECK_RESULT(three_by_five<std::uint64_t, std::int8_t>() * x, {9, 0, 19});
    CHECK_RESULT(three_by_five<std::uint16_t, std::uint32_t>() * x, {9, 0, 19});
    CHECK_RESULT(SparseMatrix<int>(1, 5, std::list{0, 2}, std::list{4, 0}, std::list<short>{10, 1}) * x, {51});
}

TEST_CASE("columns come in any order, and repeats add up", "[sparse]") {
    CHECK_RESULT(SparseMatrix<int>(1, 3, {0, 4}, {2, 0, 2, 1}, {1, 2, 3, 4}) * CLArray{1, 10, 100}, {442});
}

TEST_CASE("a sparse matrix may have no rows, columns or entries", "[sparse]") {
    const auto empty = [](Long) { return 0; };
    check_product(Csr(0, 0, empty));
    check_product(Csr(0, 4, empty));
    check_product(Csr(4, 0, empty));
    check_product(Csr(40, 3, empty));
}

TEST_CASE("sparse products are right for regular and skewed rows", "[sparse][kernels][algorithms]") {
    for (const Long rows : {Long{1}, Long{32}, Long{33}, affordable(20'011) / 20})
        check_product(Csr(rows, 77, [](Long row) { return scrambled(row) % 7; }));
    check_product(Csr(70, 1000, [](Long row) { return row == 40 ? affordable(100'000) : row % 4; }));
}

TEST_CASE("rows may have any length", "[sparse]") {
    check_product(Csr(65, 300, [](Long row) { return row; }));
    check_product(Csr(130, 300, [](Long row) { return row; }));
    check_product(Csr(3, 9, [](Long row) { return 1023 + row; }));
    // No row is long, but on a GPU padding each to its neighbours' length would be.
    check_product(Csr(40'000, 50, [](Long row) { return row % 32 == 5 ? 64 : row % 2; }));
}

TEST_CASE("an entry may lie at any distance from the diagonal", "[sparse]") {
    constexpr Long n = 40'000;
    for (const Long distance : {32'767, 32'768, -32'768, -32'769}) {
        CAPTURE(distance);
        Csr csr(n, n, [](Long) { return 2; });
        csr.columns = tabulate(
            2 * n, [&](Long k) { return static_cast<int>(std::clamp<Long>(k / 2 + k % 2 * distance, 0, n - 1)); });
        check_product(csr);
    }
}

TEST_CASE("a long row of floats adds up within 1e-6", "[sparse]") {
    constexpr int n = 100'000;
    const SparseMatrix<float> a(1, 1, {0, n}, Ints(n, 0), std::vector(n, 0.1f));
    CHECK(is_close((a * CLArray{1.0f}).to_vector().at(0), n * double{0.1f}, 1e-6));
}

TEST_CASE("a sparse product has the type of an entry times an element", "[sparse]") {
    CHECK_RESULT(three_by_five() * CLArray{0.5, 0.25, 0.0, 1.0, 0.125}, {0.625, 0, 5.5});
    CHECK_RESULT(SparseMatrix<std::uint8_t>(1, 1, {0, 2}, {0, 0}, {200, 100}) * CLArray<std::uint8_t>{200}, {60'000});
    using Complex = std::complex<float>;
    const SparseMatrix<Complex> a(2, 2, {0, 2, 3}, {0, 1, 1}, {{0, 1}, {2, 0}, {1, -1}});
    CHECK_RESULT(a * CLArray<Complex>{{1, 2}, {3, 4}}, {{4, 9}, {7, 1}});
}

TEST_CASE("a row meets only the elements that it names", "[sparse]") {
    const SparseMatrix<float> a(3, 3, {0, 2, 2, 3}, {1, 1, 2}, {1, 2, 3});
    CHECK_RESULT(a * CLArray{not_a_number, 1.0f, infinity}, {3, 0, infinity});
}

TEST_CASE("a residual over regular rows is one launch", "[sparse]") {
    const Csr csr(1000, 1000, [](Long) { return 5; });
    const SparseMatrix<int> a = csr.upload();
    const Ints x = small_numbers(1000);
    const CLArray<int> u(x), f(Ints(1000, 7));
    const Meter meter;
    const CLArray<int> r = f - a * u;
    CHECK_ON_ONE_DEVICE(meter(&Stats::launches) == 1);
    CHECK_RESULT(r, mapped(csr.times(x), [](int y) { return 7 - y; }));
}

TEST_CASE("x = A * x reads the old x, and products nest", "[sparse]") {
    const Csr csr(70'001, 70'001, [](Long) { return 2; });
    const SparseMatrix<int> a = csr.upload();
    const Ints first = small_numbers(csr.cols);
    CLArray<int> x(first);
    x = a * x;
    CHECK_RESULT(x, csr.times(first));
    x = a * (a * x);
    CHECK_RESULT(x, csr.times(csr.times(csr.times(first))));
}

TEST_CASE("bad CSR throws from the constructor, and names the row", "[sparse]") {
    using Matrix = SparseMatrix<int>;
    const auto message_of = [](const std::vector<Long>& offsets, const std::vector<Long>& columns) -> std::string {
        try {
            return std::to_string(Matrix(3, 5, offsets, columns, {1, 1, 1}).nonzeros());
        } catch (const UsageError& error) {
            return error.what();
        }
    };
    CHECK(contains(message_of({0, 3, 2, 3}, {0, 0, 0}), "row 1 "));
    CHECK(contains(message_of({1, 1, 2, 3}, {0, 0, 0}), "row 0 "));
    CHECK(contains(message_of({0, 1, 1, 3}, {0, 5, 0}), "column 5 in row 2 "));
    CHECK(contains(message_of({0, 1, 2, 3}, {0, -1, 0}), "column -1 in row 1 "));
    CHECK(contains(message_of({0, 1, 2, 3}, {Long{1} << 32, 0, 0}), "column 4294967296 in row 0 "));
    CHECK_ERROR(UsageError, "row 0", Matrix(1, 5, {0, 1}, std::vector{~std::uint64_t{0}}, {1}));
    CHECK_ERROR(UsageError, "3 rows 2", Matrix(3, 5, {0, 1}, {0}, {1}));
    CHECK_ERROR(UsageError, "last row 4 1", Matrix(1, 5, {0, 4}, {0}, {1}));
    CHECK_ERROR(UsageError, "2 columns 1 values", Matrix(1, 5, {0, 1}, {0, 0}, {1}));
    CHECK_ERROR(UsageError, "negative -5", Matrix(1, -5, {0, 1}, {0}, {1}));
}

TEST_CASE("a vector of the wrong length throws with both shapes", "[sparse]") {
    CHECK_ERROR(UsageError, "(3, 5) (3)", three_by_five() * CLArray{1, 2, 3});
}
