// What short inputs and early answers must not cost.

#include "support/checks.hpp"

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

} // namespace

TEST_CASE("a short sort takes one launch, and a short top_k or grouping builds two kernels", "[small_calls]") {
    const FreshContext context;
    const CLArray<int> a = iota(3000).map([](auto i) { return i * 7 % 3000; });
    const Meter sorting;
    const CLArray<int> sorted = a.sort();
    CHECK_ON_ONE_DEVICE(sorting(&Stats::launches) == 1);
    CHECK(equal(sorted, iota(3000)).get());

    const Meter ranking;
    const auto best = zip(a, a % 5).top_k(2);
    CHECK_ON_ONE_DEVICE(ranking.new_kernels() <= 2);
    CHECK_RESULT(best.get<0>(), {2999, 2998});

    const Meter grouping;
    const auto groups = zip(a % 2, a).reduce_by_key();
    CHECK_ON_ONE_DEVICE(grouping.new_kernels() <= 2);
    CHECK_RESULT(groups.get<1>(), {1499 * 1500, 1500 * 1500});
}

TEST_CASE("any and all are right wherever the deciding element lies", "[small_calls][kernels][parts]") {
    const int n = is_simulated() ? 5000 : 3'000'001;
    // The same memory signals again and again, so a signal of an earlier launch must not count.
    for (const int place : {0, n, 1, n - 1, n, n / 2, n}) {
        CHECK_RESULT(iota(n).any([place](auto i) { return i == place; }), place < n);
        CHECK_RESULT(iota(n).all([place](auto i) { return i != place; }), place == n);
    }
}

TEST_CASE("take after a filter is right for any count", "[small_calls][kernels][parts]") {
    const int n = is_simulated() ? 1500 : 3'000'000;
    const auto thirds = iota(n).filter([](auto i) { return i % 3 == 0; });
    for (const int count : {0, 1, 100, n / 6, n / 3 - 1, n / 3, n / 3 + 1, 2 * n})
        CHECK(equal(thirds.take(count), 3 * iota(std::min(count, n / 3))).get());
    CHECK_RESULT(concat(thirds.take(2), thirds.take(3)), {0, 3, 0, 3, 6});
}

// Going through all these elements would take hours.
TEST_CASE("any, all and equal stop once the answer is known", "[small_calls]") {
    const CLView<Long> endless = iota(Long{1} << 56);
    CHECK_RESULT(endless.any([](auto i) { return i % 1000 == 999; }), true);
    CHECK_RESULT(endless.all([](auto i) { return i % 1000 != 999; }), false);
    CHECK_RESULT(equal(endless, endless % 1000), false);
}

TEST_CASE("take after a filter needs no room for the other elements", "[small_calls]") {
    // Several devices compact their whole parts.
    const OneDevice device({.memory_limit = 8 << 20});
    const Meter meter;
    const CLArray<int> first = iota(100'000'000).filter([](auto i) { return i % 2 == 1; }).take(3);
    CHECK(meter(&Stats::host_waits) == 0);
    CHECK_RESULT(first, {1, 3, 5});
}

TEST_CASE("an early answer hides no failure", "[small_calls]") {
    const int n = 3'000'000;
    const auto quotients = iota(n).map([](auto i) { return 100 / (n - 1 - i); });
    CHECK_ERROR(EvaluationError, "division by zero", quotients.any([](auto x) { return x == 0; }).get());
    CHECK_ERROR(EvaluationError, "division by zero",
                quotients.filter([](auto x) { return x == 0; }).take(1).to_vector());
}

TEST_CASE("any keeps no other result of its pass from seeing all elements", "[small_calls]") {
    const CLArray<int> ones(3'000'000, 1);
    const auto [has_one, total] = fuse([&] { return std::pair(ones.any([](auto x) { return x == 1; }), ones.sum()); });
    CHECK_RESULT(has_one, true);
    CHECK_RESULT(total, 3'000'000);
}

TEST_CASE("a warm call with other integers is checked and computed anew", "[small_calls]") {
    const CLArray<int> table{10, 20, 30, 40};
    const auto shifted = [&](int shift) { return iota(3).map([&](auto i) { return table[i + shift]; }); };
    CHECK_RESULT(shifted(0), {10, 20, 30});
    CHECK_RESULT(shifted(1), {20, 30, 40});
    CHECK_ERROR(EvaluationError, "4", shifted(2).to_vector());
    CHECK_RESULT(shifted(0), {10, 20, 30});
    for (const int rest : {0, 1, 2, 3, 0})
        CHECK_RESULT(iota(10).filter([rest](auto i) { return i % 3 == rest; }).count(), rest == 0  ? 4
                                                                                        : rest < 3 ? 3
                                                                                                   : 0);
}

TEST_CASE("a failure does not come back with the memory that recorded it", "[small_calls]") {
    const CLArray<int> twelves(3, 12);
    for (int round = 0; round < 40; ++round) {
        const CLArray<int> quotients = twelves / CLArray<int>{1, round % 2, 3};
        if (round % 2 == 1) CHECK_RESULT(quotients, {12, 12, 4});
        if (round % 4 == 2) CHECK_ERROR(EvaluationError, "zero", quotients.to_vector());
    }
}

TEST_CASE("sorted keys are grouped, and one key out of place is seen", "[small_calls][parts]") {
    constexpr int n = 6000;
    const CLArray<int> keys = iota(n) / 3;
    const CLArray<int> ones(n, 1);
    const auto groups = zip(keys, ones).reduce_by_key();
    CHECK(equal(groups.get<0>(), iota(n / 3)).get());
    CHECK(equal(groups.get<1>(), ones.take(n / 3) * 3).get());
    for (const int place : {3, n / 2, n - 1}) {
        CLArray<int> disturbed = keys;
        disturbed[place] = 0;
        const auto counts = zip(disturbed, ones).reduce_by_key().get<1>();
        CHECK_RESULT(counts.count(), n / 3);
        CHECK_RESULT(counts.take(1), {4});
    }
}

TEST_CASE("a recorded step chooses how to group on the device", "[small_calls]") {
    constexpr int n = 6000;
    const CLArray<float> values = iota(n).map([](auto i) { return 1.0F / cast<float>(i + 1); });
    // Its keys are sorted, few and many, in turn.
    const auto body = [&](const auto& total, auto step) {
        const CLArray<int> keys = iota(n).map(
            [&](auto i) { return select(step % 3 == 0, i / 1000, select(step % 3 == 1, i % 5, i * 7 % 3000)); });
        return total + zip(keys, values).reduce_by_key().template get<1>().max();
    };
    CHECK_RESULT(iterate_on_device(CLScalar<float>(0), 9, body), iterate(CLScalar<float>(0), 9, body).get());
}
