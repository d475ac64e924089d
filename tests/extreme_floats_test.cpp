// Results that a careless formula loses to rounding or to an overflow on the way.

#include "support/checks.hpp"

#include <complex>

using namespace clcoll;
using namespace test;

namespace {

using Complex = std::complex<float>;

/// Parts that are not finite must be of one kind, and the others close for the size of the number.
bool agrees(Complex actual, Complex expected) {
    const auto is_infinite = [](Complex z) { return std::isinf(z.real()) || std::isinf(z.imag()); };
    const auto part_agrees = [&](float a, float b) {
        if (!std::isfinite(b)) return std::isnan(b) ? std::isnan(a) : a == b;
        const float size =
            is_infinite(expected) ? std::fabs(b) : std::fmax(std::fabs(expected.real()), std::fabs(expected.imag()));
        return std::fabs(a - b) <= 1e-5F * size;
    };
    return part_agrees(actual.real(), expected.real()) && part_agrees(actual.imag(), expected.imag());
}

template <class F>
void check_like_std(const std::vector<std::pair<Complex, Complex>>& operands, const F& f) {
    const std::vector<Complex> results = CLArray(operands).map(f).to_vector();
    for (std::size_t k = 0; k < operands.size(); ++k) {
        const auto [a, b] = operands[k];
        const Complex expected = f(a, b);
        CAPTURE(a, b, results[k], expected);
        CHECK(agrees(results[k], expected));
    }
}

template <class T>
void check_products() {
    using Limits = std::numeric_limits<T>;
    constexpr std::int64_t n = 1'000'000;
    const CLArray<T> alternating(tabulate(n, [](std::int64_t i) { return i % 2 == 0 ? T{2} : T{0.5}; }));
    CHECK_RESULT(alternating.product(), T{1});
    CHECK_RESULT(alternating.reduce(T{3}, std::multiplies<>{}), T{3});
    CHECK_RESULT(alternating.reshape({2, n / 2}).reduce_axis(1, T{1}, std::multiplies<>{}), {T{1}, T{1}});

    const CLArray<T> after_zero(tabulate(n, [](std::int64_t i) { return i == 0 ? T{0} : T{2}; }));
    CHECK_RESULT(after_zero.product(), T{0});
    CHECK_RESULT(after_zero.inclusive_scan(std::multiplies<>{}), std::vector<T>(n));

    CHECK_RESULT(after_zero.drop(1).product(), Limits::infinity());
    CHECK_RESULT((1 / after_zero.drop(1)).product(), T{0});
    CHECK_RESULT(CLArray<T>{Limits::max(), T{-1}}.product(), -Limits::max());
    CHECK_RESULT(CLArray<T>{Limits::denorm_min(), T{3}}.product(), 3 * Limits::denorm_min());
    CHECK_RESULT(CLArray<T>(0).product(), T{1});
    CHECK_RESULT(zip(alternating, repeat(-1, n)).product(), std::tuple<T, std::int64_t>{1, 1});
}

} // namespace

TEST_CASE("a range of floats never holds its end", "[extreme_floats]") {
    CHECK(iota(0.0, 2.1, 0.3).size() == 7);
    CHECK(iota(0.1F, 0.3F, 0.1F).size() == 2);
    CHECK(iota(2.1, 0.0, -0.3).size() == 7);
    CHECK(iota(1e8F).size() == 100'000'000);
    for (int first = 0; first < 20; ++first) {
        for (int steps = 1; steps < 20; ++steps) {
            const float to = static_cast<float>(first + steps) / 10;
            CHECK(iota(static_cast<float>(first) / 10, to, 0.1F).to_vector().back() < to);
        }
    }
}

TEST_CASE("a mean or variance overflows only if its value does", "[extreme_floats][parts]") {
    CHECK_RESULT(repeat(1e30F, 1000).variance(), 0);
    CHECK_RESULT(repeat(-3.1e38F, 3'000'001).variance(), 0);
    CHECK_RESULT(repeat(1e300, 1000).variance(), 0);
    CHECK(is_close(repeat(3e38F, 1000).mean(), 3e38, 1e-6));
    const auto around = [](float size) {
        return iota(1000).map([size](auto i) { return select(i == 7, size, 0.0F); });
    };
    CHECK(is_close(around(1e20F).variance(), 0.999e37, 1e-5));
    CHECK(is_close(around(3).variance(), 8.991e-3, 1e-5));
    CHECK_RESULT(around(1e30F).variance(), infinity);
    CHECK_RESULT(around(infinity).variance(), not_a_number);
}

TEST_CASE("complex numbers keep their infinities, and overflow only where std's do", "[extreme_floats][kernels]") {
    const Complex huge(3e38F, 3e38F);
    const Complex tiny(3e-42F, 4e-42F);
    const Complex endless(infinity, infinity);
    check_like_std({{huge, huge},
                    {1, 0},
                    {{0, 0}, 0},
                    {huge, {2, 2}},
                    {{1e30F, 1}, huge},
                    {tiny, tiny},
                    {endless, 2},
                    {{1, 2}, endless},
                    {{1, 2}, {3, 4}}},
                   [](auto a, auto b) { return a / b; });
    check_like_std({{endless, 1}, {{infinity, not_a_number}, {0, 2}}, {not_a_number, 2}, {{1, 2}, {3, 4}}},
                   [](auto a, auto b) { return a * b; });
    check_like_std({{100, 0}, {{89, 1.2F}, 0}, {infinity, 0}, {{1, 2}, 0}}, [](auto a, auto) { return exp(a); });
    check_like_std({{huge, 0}, {{1, infinity}, 0}, {-infinity, 0}, {{-4, 0}, 0}, {{0.1F, -0.2F}, 0}},
                   [](auto a, auto) { return sqrt(a); });
    check_like_std({{huge, 0}, {{1, 2}, 0}}, [](auto a, auto) { return log(a); });
    check_like_std({{{0, 100}, 0}, {{0.8F, -89.6F}, 0}, {{1, 2}, 0}}, [](auto a, auto) { return sin(a); });
    check_like_std({{{0, 100}, 0}, {{0.8F, -89.6F}, 0}, {{1, 2}, 0}}, [](auto a, auto) { return cos(a); });
    CHECK_RESULT(pow(CLArray<Complex>{infinity, not_a_number, 0}, Complex(0)), {1, 1, 1});
    CHECK_RESULT(pow(CLArray<Complex>{0, 0}, CLArray<Complex>{2, -1}), {0, infinity});
}

TEST_CASE("a product is right although some of its factors overflow together", "[extreme_floats][parts]") {
    check_products<float>();
    check_products<double>();
}
