// The math functions, against the host's in a wider type.

#include "support/checks.hpp"

#include "runtime/devices/quirks.hpp"

using namespace clcoll;
using namespace test;

namespace {

// For 0 < x < 1.
constexpr auto transcendental = [](auto x) {
    return std::array{
        sin(x),       cos(x),  tan(x),    asin(x),       acos(x),         atan(x),         sinh(x),
        cosh(x),      tanh(x), asinh(x),  acosh(x + 1),  atanh(x),        exp(x),          exp2(x),
        expm1(x),     log(x),  log2(x),   log10(x),      log1p(x),        sqrt(x),         cbrt(x),
        erf(x),       erfc(x), tgamma(x), pow(x, x + 2), atan2(x, x - 1), hypot(x, x + 1), hypot(x, x, x + 1),
        lgamma(x / 2)};
};

constexpr auto exact = [](auto x) {
    const decltype(x) y = 1.5f;
    return std::tuple{std::array{ceil(x), floor(x), trunc(x), round(x), rint(x), nearbyint(x), fabs(x), abs(x), logb(x),
                                 fmod(x, y), remainder(x, y), fmin(x, y), fmax(x, y), fdim(x, y), copysign(y, x),
                                 nextafter(x, y), fma(x, y, y), ldexp(x, 3), scalbn(x, -1)},
                      lround(x), llrint(x)};
};

template <class T, class Wider, class F>
void check_accuracy(const F& functions, const std::vector<T>& inputs, double tolerance) {
    const auto actual = CLArray<T>(inputs).map(functions).to_vector();
    REQUIRE(actual.size() == inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const auto expected = functions(static_cast<Wider>(inputs[i]));
        for (std::size_t function = 0; function < expected.size(); ++function) {
            CAPTURE(inputs[i], function, actual[i][function], expected[function]);
            CHECK(is_close(actual[i][function], static_cast<double>(expected[function]), tolerance));
        }
    }
}

template <class T>
std::vector<T> fractions() {
    return tabulate(63, [](std::int64_t i) { return static_cast<T>(i + 1) / 64; });
}

} // namespace

TEST_CASE("transcendental functions are within OpenCL's 16 ulp", "[math]") {
    check_accuracy<float, double>(transcendental, fractions<float>(), 16 * 0x1p-23);
    check_accuracy<double, long double>(transcendental, fractions<double>(), 16 * 0x1p-52);
}

TEST_CASE("rounding and sign functions are exact", "[math]") {
    const auto inputs =
        tabulate(64, [](std::int64_t i) { return static_cast<float>(i - 32) / 4 + (i < 32 ? 0.0f : 0.25f); });
    CHECK_RESULT(CLArray<float>(inputs).map(exact), mapped(inputs, exact));
}

TEST_CASE("floats are classified as on the host", "[math]") {
    const std::vector<float> kinds{0, -0.0f, 1, -2, infinity, -infinity, not_a_number};
    const auto inputs = tabulate(70, [&](std::int64_t i) { return kinds[static_cast<std::size_t>(i) % kinds.size()]; });
    const auto classify = [](auto x) { return std::array{isnan(x), isinf(x), isfinite(x), isnormal(x), signbit(x)}; };
    CHECK_RESULT(CLArray<float>(inputs).map(classify), mapped(inputs, classify));
}

TEST_CASE("a huge argument does not disturb the sine of its neighbours", "[math]") {
    const auto inputs =
        tabulate(4099, [](std::int64_t i) { return i % 7 == 3 ? 1e9f : static_cast<float>(i % 7 + 1) / 8; });
    check_accuracy<float, double>([](auto x) { return std::array{sin(x), cos(x), tan(x)}; }, inputs, 16 * 0x1p-23);
}

TEST_CASE("float division and square root are correctly rounded where the device can", "[math]") {
    const auto inputs = tabulate(10'000, [](std::int64_t i) { return static_cast<float>(scrambled(i) | 1) / 4096; });
    const auto roots_and_quotients = [](auto x) { return std::array{sqrt(x), 3 / x, x / 7}; };
    if (clcoll_info(profile_device()).rounds_divide_and_sqrt) {
        CHECK_RESULT(CLArray<float>(inputs).map(roots_and_quotients), mapped(inputs, roots_and_quotients));
    } else {
        check_accuracy<float, double>(roots_and_quotients, inputs, 3 * 0x1p-23);
    }
}

TEST_CASE("two-argument min and max keep the first operand unless the second is beyond it", "[math]") {
    const CLArray<float> a{1, not_a_number, 1, 0.0f};
    const CLArray<float> b{2, 1, not_a_number, -0.0f};
    CHECK_RESULT(min(a, b), {1, not_a_number, 1, 0.0f});
    CHECK_RESULT(max(a, b), {2, not_a_number, 1, 0.0f});
}

TEST_CASE("math on integers has C++'s types", "[math]") {
    const auto functions = [](auto i) { return std::tuple{abs(i), sqrt(i * i), min(i, 0.5f), clamp(i, -2, 2)}; };
    static_assert(std::same_as<decltype(iota(1).map(functions)), CLView<std::tuple<int, double, float, int>>>);
    CHECK_RESULT(CLArray<int>{-3, 4}.map(functions), {{3, 3, -3, -2}, {4, 4, 0.5f, 2}});
    CHECK(functions(-3) == std::tuple{3, 3.0, -3.0f, -2});
}

TEST_CASE("an unqualified abs of a plain float does not truncate", "[math]") { CHECK(::abs(-1.5f) == 1.5f); }

namespace {

/// Every pair of awkward values, so that each meets the others in one vector.
template <class T>
void check_extremes() {
    using Limits = std::numeric_limits<T>;
    std::vector<T> values{Limits::denorm_min(), Limits::min(),      Limits::max(),
                          Limits::lowest(),     Limits::infinity(), Limits::quiet_NaN()};
    for (const double x : {0.0, 1.0, -1.0, 0.5, -6.875, 3.0, 1e-20, 100.0, -100.0, 1e10, 1e30})
        values.push_back(static_cast<T>(x));
    std::vector<std::pair<T, T>> pairs;
    for (const T x : values) {
        for (const T y : values) pairs.emplace_back(y, x);
    }
    const auto functions = [](auto x, auto y) {
        return std::array{pow(x, y), fmod(x, y), remainder(x, y), atan2(x, y), hypot(x, y),
                          sin(x),    exp(x),     log(x),          tanh(x)};
    };
    const auto actual = CLArray(pairs).map(functions).to_vector();
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        const auto expected = std::apply(functions, pairs[i]);
        for (std::size_t function = 0; function < expected.size(); ++function) {
            const T got = actual[i][function];
            const T wanted = expected[function];
            CAPTURE(pairs[i].first, pairs[i].second, function, got, wanted);
            const T tolerance = 16 * Limits::epsilon() * std::fabs(wanted) + Limits::min();
            CHECK((is_identical(got, wanted) || (std::isfinite(wanted) && std::fabs(got - wanted) <= tolerance)));
        }
    }
}

} // namespace

TEST_CASE("extreme arguments give the host's results", "[math]") {
    check_extremes<float>();
    check_extremes<double>();
}

TEST_CASE("a result depends on neither its neighbours nor its position", "[math]") {
    const auto functions = [](auto x) {
        return std::array{sin(x), tan(x), exp(x), log(x), pow(x, x), atan2(x, x - 1), asin(x), tanh(x), erf(x)};
    };
    const std::array<float, 6> others{0, -1, 1e-42f, 3e30f, infinity, not_a_number};
    for (const float x : {0.3f, 77.7f, 2e7f}) {
        const auto alone = CLArray<float>{x}.map(functions).to_vector()[0];
        // 71 elements are whole vectors and then single ones.
        const auto mixed = tabulate(71, [&](std::int64_t i) { return i % 5 == 0 ? others[i / 5 % others.size()] : x; });
        const auto among = CLArray<float>(mixed).map(functions).to_vector();
        for (std::size_t i = 0; i < among.size(); ++i) {
            CAPTURE(x, i);
            if (i % 5 != 0)
                CHECK(std::ranges::equal(among[i], alone, [](float a, float b) { return is_identical(a, b); }));
        }
    }
}

TEST_CASE("tgamma keeps its sign when it underflows", "[math]") {
    const auto arguments = tabulate(40, [](std::int64_t i) { return -200.5 - static_cast<double>(i); });
    const auto signs = [](auto x) { return std::pair(signbit(tgamma(x)), signbit(tgamma(cast<float>(x)))); };
    CHECK_RESULT(CLArray<double>(arguments).map(signs),
                 tabulate(40, [](std::int64_t i) { return std::pair(i % 2 == 0, i % 2 == 0); }));
}

TEST_CASE("a CPU's powers and logarithms are exact where the result is a whole number", "[math][needs_pocl]") {
    SKIP_UNLESS(detail::runtime::has_poor_vector_math(clcoll_info(profile_device())), "it needs clcoll's own math");
    const CLArray<double> exponents = iota(23);
    const auto tens = tabulate(23, [](std::int64_t i) { return std::pow(10.0, static_cast<double>(i)); });
    CHECK_RESULT(pow(10.0, exponents), tens);
    CHECK_RESULT(log10(CLArray<double>(tens)), exponents.to_vector());
    CHECK_RESULT(log2(exp2(cast<float>(exponents))), cast<float>(exponents).to_vector());
    CHECK_RESULT(pow(cast<float>(iota(-200, 200)), 3.0f),
                 tabulate(400, [](std::int64_t i) { return static_cast<float>((i - 200) * (i - 200) * (i - 200)); }));
}
