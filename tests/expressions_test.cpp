// Operators on collections and device scalars, with C++'s types and conversions.

#include "support/checks.hpp"

#include <algorithm>
#include <climits>
#include <numeric>

using namespace clcoll;
using namespace test;

namespace {

template <class T>
std::vector<std::pair<T, T>> all_pairs(const std::vector<T>& values) {
    std::vector<std::pair<T, T>> pairs;
    for (const T a : values) {
        for (const T b : values) pairs.emplace_back(a, b);
    }
    return pairs;
}

/// Runs one lambda traced and on plain values. The result types must agree for this to compile.
template <class T, class F>
void check_against_host(const std::vector<std::pair<T, T>>& operands, const F& f) {
    const auto expected = mapped(operands, [&f](const std::pair<T, T>& x) { return f(x.first, x.second); });
    CHECK_RESULT(CLArray<std::pair<T, T>>(operands).map(f), expected);
}

constexpr auto comparisons = [](auto a, auto b) {
    return std::array{a == b, a != b, (a < b), a <= b, (a > b), a >= b, !a};
};

constexpr auto integer_operators = [](auto a, auto b) {
    const auto divisor = b | 1;
    const auto count = b & 7;
    return std::pair{std::array{a + b, a - b, a * b, a / divisor, a % divisor, a & b, a | b, a ^ b, a << count,
                                a >> count, -a, ~a, +a},
                     comparisons(a, b)};
};

} // namespace

TEST_CASE("integer operators agree with C++", "[expressions]") {
    check_against_host(all_pairs<std::int8_t>({-128, -7, -1, 0, 2, 127}), integer_operators);
    check_against_host(all_pairs<int>({-40'000, -7, -1, 0, 2, 40'001}), integer_operators);
    check_against_host(all_pairs<std::uint64_t>({0, 1, 6, 1ULL << 32, 1ULL << 63, ~0ULL}), integer_operators);
}

TEST_CASE("float comparisons agree with C++", "[expressions]") {
    check_against_host(all_pairs<float>({-infinity, -1, -0.0f, 0, 1, not_a_number}), comparisons);
}

TEST_CASE("conversions agree with C++", "[expressions]") {
    check_against_host(all_pairs<int>({-129, -1, 0, 255, 65'536, 16'777'217}), [](auto a, auto b) {
        return std::tuple{cast<std::int8_t>(a), cast<std::uint16_t>(a), cast<std::uint64_t>(a),
                          cast<bool>(a),        cast<float>(a),         a + cast<unsigned>(b),
                          cast<int>(a * -0.75), (a < b) + (a < 0),      cast<bool>(a * 0.25f)};
    });
}

TEST_CASE("narrow integers promote and wide ones stay exact", "[expressions]") {
    CHECK_RESULT(CLArray<std::uint8_t>{200} + CLArray<std::uint8_t>{100}, {300});
    CHECK_RESULT(CLArray<std::int64_t>{1} + 9'007'199'254'740'992, {9'007'199'254'740'993});
}

TEST_CASE("signed overflow wraps", "[expressions]") {
    const CLArray<int> extremes{INT_MAX, INT_MIN};
    const auto overflows = zip(extremes, CLArray<int>{-1, -1}).map([](auto x, auto minus_one) {
        return std::array{x + 1, x * 2, -x, x / minus_one, x % minus_one, x / -1, cast<int>(x + 1 > x)};
    });
    CHECK_RESULT(overflows, {{INT_MIN, -2, -INT_MAX, -INT_MAX, 0, -INT_MAX, 0},
                             {INT_MIN + 1, 0, INT_MIN, INT_MIN, 0, INT_MIN, 1}});
}

TEST_CASE("float identities that do not hold are not folded", "[expressions]") {
    const CLArray<float> special{infinity, -0.0f};
    CHECK_RESULT(special * 0, {not_a_number, -0.0f});
    CHECK_RESULT(special + 0, {infinity, 0.0f});
    CHECK_RESULT(special - CLArray<float>(special), {not_a_number, 0.0f});
}

TEST_CASE("operators mix collections, device scalars and plain values", "[expressions]") {
    CLArray<int> a{1, 2, 3};
    const CLArray<int> b{10, 20, 30};
    a += b + b * a;
    CHECK_RESULT(a, {21, 62, 123});
    CHECK_RESULT(100 - b + b.min(), {100, 90, 80});
    CHECK_RESULT(sum(a > 3 * b), 2);
    CHECK_RESULT((a > 30 && b < 30) || !(b - 10), {true, true, false});
    CHECK_RESULT(select(a > 30, b, -1), {-1, 20, 30});
}

TEST_CASE("math functions apply element by element", "[expressions]") {
    const CLArray<float> x{2, 8};
    CLArray<float> y(2);
    y = 42;
    const std::vector<float> z = (sqrt(2 * x) + cos(y)).to_vector();
    REQUIRE(z.size() == 2);
    CHECK(is_close(z[0], 2 + std::cos(42.0), 1e-6));
    CHECK(is_close(z[1], 4 + std::cos(42.0), 1e-6));
}

TEST_CASE("every compound assignment works on a collection", "[expressions]") {
    const auto update = [](auto x) {
        x += 7, x *= 5, x -= 3, x /= 2, x %= 19, x <<= 3, x |= 5, x ^= 9, x &= 0xfe, x >>= 1;
        return x;
    };
    CHECK_RESULT(update(iota(3)), {update(0), update(1), update(2)});
}

TEST_CASE("clcoll's names stay usable beside using namespace std", "[expressions]") {
    using namespace std;
    const CLArray<int> a{1, 5, 9};
    const CLArray<int> b{4, 4, 4};
    CHECK_RESULT(zip(min(a, b), max(a, b), clamp(a, b, a), clamp(a, 2, 6)), {{1, 4, 1, 2}, {4, 5, 5, 5}, {4, 9, 9, 6}});
    CHECK_RESULT(iota(1, 6, 2), {1, 3, 5});
    CHECK_RESULT(equal(a, b), false);
    CHECK(min(1, 2) == 1);
}

TEST_CASE("arithmetic on device scalars does not wait", "[expressions]") {
    const CLArray<float> a{1, 2, 5};
    const Meter meter;
    CLScalar<float> spread = (a.max() - a.min()) / 2;
    spread += 1;
    const CLArray<float> scaled = a * spread;
    const CLArray<float> shifted = a.map([spread](auto x) { return x + spread; });
    const CLScalar<bool> is_wide = spread > 2;
    const CLArray<float> flipped = a.map([is_wide](auto x) { return is_wide ? -x : x; });
    const CLScalar<float> largest = a[a.argmax()];
    CHECK_ON_ONE_DEVICE(meter(&Stats::host_waits) == 0);

    CHECK_RESULT(scaled, {3, 6, 15});
    CHECK_RESULT(shifted, {4, 5, 8});
    CHECK_RESULT(flipped, {-1, -2, -5});
    CHECK_RESULT(largest, 5);
}

TEST_CASE("printing a traced value points to watch", "[expressions]") {
    static std::ostringstream out; // As std::cout is. A captured stream would be a changed outer variable.
    const auto noisy = [](auto x) { return out << x, x; };
    CHECK_RESULT(CLArray{1, 2}.map(noisy), {1, 2});
    CHECK(contains(out.str(), "use watch()"));
}

TEST_CASE("a device scalar converts and prints", "[expressions]") {
    const CLArray<int> a{1, 2, 3};
    const std::int64_t total = a.sum();
    CHECK(total == 6);
    std::ostringstream out;
    out << a.sum() << ' ' << a.minmax();
    CHECK(out.str() == "6 (1, 3)");
    CHECK_RESULT(CLScalar<int>(), 0);
    CHECK_RESULT(CLScalar<int>(4) * CLScalar<int>(5), 20);
}

TEST_CASE("outside a trace an Expr computes at once", "[expressions]") {
    const Meter meter;
    const Expr<int> x = 7;
    CHECK((x * x - 9).get() == 40);
    CHECK(sqrt(x + 2.0f).get() == 3.0f);
    CHECK(static_cast<bool>(x > 6));
    CHECK(meter(&Stats::launches) == 0);
    CHECK_ERROR(EvaluationError, "zero", x / (x - 7));
}
