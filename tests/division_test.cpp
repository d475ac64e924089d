// Remainder tests, which become a multiplication, at the values where that could go wrong.

#include "support/checks.hpp"

using namespace clcoll;
using namespace test;

namespace {

template <class T>
std::vector<T> around_the_edges() {
    using Limits = std::numeric_limits<T>;
    std::vector<T> values;
    for (T k = 0; k < 60; ++k) {
        values.insert(values.end(),
                      {k, static_cast<T>(0 - k), static_cast<T>(Limits::max() - k), static_cast<T>(Limits::min() + k),
                       static_cast<T>(scrambled(k) * 0x9e3779b97f4a7c15)});
    }
    return values;
}

template <class T, T... divisors>
void check_remainder_tests() {
    const std::vector<T> values = around_the_edges<T>();
    const CLArray<T> array(values);
    for (int expected = -25; expected <= 25; ++expected) {
        const auto tests = [r = static_cast<T>(expected)](auto x) {
            return std::tuple{(x % divisors == r)..., (r != x % divisors)...};
        };
        CAPTURE(expected);
        CHECK_RESULT(array.map(tests), mapped(values, tests));
    }
}

} // namespace

TEST_CASE("x % d == r holds for exactly the right x", "[division]") {
    check_remainder_tests<int, 1, 2, 3, 12, 16, 23, -5, 2147483647>();
    check_remainder_tests<unsigned, 1, 2, 3, 12, 23, 2147483647, 4294967295>();
    check_remainder_tests<std::int64_t, 2, 3, 24, 1'000'000'000'039>();
    check_remainder_tests<std::uint64_t, 3, 24, 1'000'000'000'039>();
}

TEST_CASE("a typed function that divides by a captured zero fails on the device", "[division]") {
    SKIP_UNLESS_CODE_IS_READ();
    const CLArray<int> a{4, 5, 6};
    const auto over = [&](int d) { return a.map([d](int x) { return x / d + 8 % d; }); };
    CHECK_RESULT(over(2), {2, 2, 3});
    CHECK_ERROR(EvaluationError, "zero", over(0).to_vector());
    CHECK_RESULT(over(3), {3, 3, 4});
}
