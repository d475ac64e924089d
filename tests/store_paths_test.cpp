// Stores on paths that are merged, and at indices that only look alike across a vector's lanes.

#include "support/checks.hpp"

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

/// Runs `body(i, a, b)` for 35 items, on two arrays and on two vectors.
template <class F>
void check_against_vectors(const F& body) {
    std::vector<Long> a = tabulate(256, [](Long i) { return i; });
    std::vector<Long> b = tabulate(256, [](Long i) { return 1000 - i; });
    CLArray<Long> device_a(a), device_b(b);
    parallel_for(35, [&](auto i) { body(i, device_a, device_b); });
    for (Long i = 0; i < 35; ++i) body(i, a, b);
    CHECK_RESULT(device_a, a);
    CHECK_RESULT(device_b, b);
}

} // namespace

TEST_CASE("two paths keep their own order of reads and stores, and their own targets", "[store_paths]") {
    check_against_vectors([](auto i, auto& a, auto& b) {
        const auto old = a[i];
        decltype(i) seen = 0;
        if (i % 2 == 0) {
            a[i] = 100;
            seen = a[i];
        } else {
            seen = a[i];
            a[i] = 200;
        }
        (i % 3 == 0 ? a : b)[i] += 1;
        b[i + 100] = old + seen * 1000 + a[i] * 1'000'000;
    });
}

TEST_CASE("an index may wrap within a vector, or be the same for lanes that do not store", "[store_paths]") {
    check_against_vectors([](auto i, auto& a, auto& b) {
        a[cast<std::uint8_t>(i + 250)] = b[cast<std::int8_t>(i + 120) + 128];
        if (i == 5) a[100] = i;
        if (i == 33) a[101] += a[101];
        if (i > 99) a[999] = 1;
    });
}

TEST_CASE("a slice or a compacted array is a target of its own length", "[store_paths]") {
    const auto increment = [](CLArray<int>& target, Long n) { parallel_for(n, [&](auto i) { target[i] += 1; }); };
    const CLArray<int> whole{1, 2, 3, 4, 5};
    CLArray<int> middle = whole.slice(1, 4);
    CLArray<int> odd = whole.filter([](auto x) { return x % 2 == 1; });
    CLArray<int> overrun = odd;
    increment(middle, 3);
    increment(odd, 3);
    increment(overrun, 4);
    CHECK_RESULT(middle, {3, 4, 5});
    CHECK_RESULT(odd, {2, 4, 6});
    CHECK_ERROR(EvaluationError, "3", overrun.to_vector());
    CHECK_RESULT(whole, {1, 2, 3, 4, 5});
}
