// nth, median, quantile, and top_k for a large k.

#include "support/checks.hpp"

#include <algorithm>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

template <class T>
void check_nth(std::vector<T> values) {
    const CLArray<T> array(values);
    std::ranges::stable_sort(values);
    const Long n = std::ssize(values);
    for (const Long k : {Long{0}, n / 3, n / 2, n - 1}) CHECK_RESULT(array.nth(k), values[k]);
}

} // namespace

TEST_CASE("nth is what a stable sort puts there", "[order_statistics][parts]") {
    for (const Long n : {1, 1000, 100'001}) {
        CAPTURE(n);
        check_nth(tabulate(n, [](Long i) { return static_cast<float>(static_cast<int>(scrambled(i))) / 1000; }));
        check_nth(tabulate(n, [](Long i) { return scrambled(i) % 3 == 0 ? 0.0F : -0.0F; }));
        check_nth(tabulate(n, [](Long i) { return Long{scrambled(i) % 100'000} - 5; }));
        check_nth(tabulate(n, [](Long i) { return i % 50 == 0 ? Long{scrambled(i)} << 30 : scrambled(i) % 3; }));
    }
}

TEST_CASE("nth takes tuples, filters and comparators", "[order_statistics]") {
    check_nth(tabulate(100'001, [](Long i) {
        return std::tuple(scrambled(i) % 4 == 0, static_cast<std::int8_t>(scrambled(-i) % 2),
                          static_cast<double>(scrambled(i + 9)));
    }));
    const auto odd = iota(100'000).filter([](auto i) { return i % 2 == 1; });
    CHECK_RESULT(odd.nth(30'000), 60'001);
    CHECK_RESULT(odd.nth(1, std::greater<>{}), 99'997);
    CHECK_RESULT(odd.nth(1, [](int a, int b) { return a % 10 > b % 10; }), 19);
    CHECK_ERROR(UsageError, "nth 50000", odd.nth(50'000));
    CHECK_ERROR(UsageError, "nth -1", odd.nth(-1));
    const CLArray<float> with_nan = select(iota(50'000) == 7, not_a_number, cast<float>(iota(50'000)));
    CHECK_RESULT(with_nan.nth(49'999), not_a_number);
    CHECK_RESULT(with_nan.nth(49'998), 49'999);
    CHECK_RESULT(with_nan.median(), not_a_number);
    CHECK_RESULT(with_nan.take(9).quantile({0.0, 0.5}), {not_a_number, not_a_number});
}

TEST_CASE("quantiles follow NumPy's linear rule", "[order_statistics][parts]") {
    CHECK_RESULT((CLArray<int>{4, 1, 3, 2}).median(), 2.5);
    CHECK_RESULT((CLArray<float>{4, 1, 3, 2}).quantile({1.0, 0.0, 0.25}), {4, 1, 1.75});
    CHECK_RESULT((CLArray<float>{infinity, 1, infinity}).quantile({0.0, 0.25, 0.75}), {1, infinity, infinity});
    CHECK_RESULT((CLArray<float>{-3e38F, 3e38F}).median(), 0);
    CHECK_RESULT((CLArray<int>{1}).quantile(std::vector<double>{}), {});
    const CLArray<int> shuffled = iota(1 << 18).shuffle(1) * 3;
    for (const int count : {2, 8, 64}) {
        const std::vector<double> fractions =
            tabulate(count + 1, [&](Long k) { return static_cast<double>(k) / count; });
        CHECK_RESULT(shuffled.quantile(fractions), mapped(fractions, [](double q) { return q * 3 * ((1 << 18) - 1); }));
    }
    CHECK_ERROR(UsageError, "median empty", CLArray<int>().median());
    CHECK_ERROR(UsageError, "quantile 0 1 nan", shuffled.quantile(not_a_number));
    CHECK_ERROR(EvaluationError, "zero", (1 / shuffled).median().get());
}

TEST_CASE("top_k of many keeps ties in order", "[order_statistics]") {
    std::vector<float> values = tabulate(300'000, [](Long i) {
        return i == 5 ? not_a_number : i % 20 == 0 ? static_cast<float>(scrambled(i)) : i % 3 == 0 ? 0.0F : -0.0F;
    });
    const CLArray<float> array(values);
    std::ranges::stable_sort(values, [](float a, float b) { return !std::isnan(b) && (std::isnan(a) || a > b); });
    for (const Long k : {5000, 100'000}) CHECK_RESULT(array.top_k(k), {values.begin(), values.begin() + k});
}
