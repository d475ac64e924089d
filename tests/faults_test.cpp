// Bad indices, division by zero and unequal lengths: what fails, when, and what is left unharmed.

#include "support/checks.hpp"

using namespace clcoll;
using namespace test;

namespace {

constexpr auto is_positive = [](auto x) { return x > 0; };

template <class... Derived>
constexpr bool are_errors = (std::derived_from<Derived, Error> && ...);

static_assert(std::derived_from<Error, std::runtime_error>);
static_assert(are_errors<UsageError, TraceError, BuildError, EvaluationError, OutOfMemory, DeviceError>);

} // namespace

TEST_CASE("a bad index is named, with the size, when the result is read", "[faults][kernels]") {
    const CLArray<int> table(37, 1);
    for (const int bad : {37, -1, 2'000'000'000}) {
        const CLArray<int> result = table.gather(CLArray<int>{0, bad, 36});
        CHECK_ERROR(EvaluationError, std::to_string(bad) + " 37", result.to_vector());
        CHECK_ERROR(EvaluationError, std::to_string(bad) + " 37", result.wait());
    }
    CHECK_RESULT(table.gather(CLArray<int>{0, 36}), {1, 1});
    CHECK_ERROR(EvaluationError, "0", CLArray<int>().gather(CLArray<int>{0}).to_vector());
}

TEST_CASE("an index is checked at its full width", "[faults]") {
    const CLArray<int> table{1, 2, 3};
    CHECK_ERROR(EvaluationError, "4294967297", table.gather(CLArray<std::int64_t>{4'294'967'297}).to_vector());
    CHECK_ERROR(EvaluationError, "", table.gather(CLArray<std::uint64_t>{~0ULL}).to_vector());
}

TEST_CASE("an index is checked against the view, not the memory behind it", "[faults]") {
    const CLArray<int> table{1, -2, 3, 4, 5, 6, 7, 8};
    CHECK_ERROR(EvaluationError, "5 4", table.take(4).gather(CLArray<int>{5}).to_vector());
    CHECK_ERROR(EvaluationError, "-1 4", table.drop(4).gather(CLArray<int>{-1}).to_vector());
    CHECK_ERROR(EvaluationError, "9 6", iota(6).gather(CLArray<int>{9}).to_vector());
    CHECK_ERROR(EvaluationError, "7", table.filter(is_positive).gather(CLArray<int>{7}).to_vector());
    CHECK_ERROR(EvaluationError, "7", table.filter(is_positive)[7].get());
}

TEST_CASE("a bad plain index fails", "[faults]") {
    CLArray<int> a{1, 2, 3};
    CHECK_ERROR(EvaluationError, "5 3", a[5].get());
    CHECK_ERROR(EvaluationError, "-1 3", a[-1].get());
    CHECK_ERROR(EvaluationError, "4 3", a[4] = 0);
    CHECK_RESULT(a, {1, 2, 3});
}

TEST_CASE("one fault among many elements reaches every kind of sink", "[faults][kernels]") {
    const std::int64_t n = affordable(70'001);
    for (const std::int64_t position : {std::int64_t{0}, n / 2, n - 1}) {
        CAPTURE(position);
        const CLView<int> quotients =
            6 / CLArray<int>(tabulate(n, [=](std::int64_t i) { return i == position ? 0 : 2; }));
        CHECK_ERROR(EvaluationError, "zero", quotients.eval().wait());
        CHECK_ERROR(EvaluationError, "zero", quotients.sum().get());
        CHECK_ERROR(EvaluationError, "zero", quotients.filter(is_positive).to_vector());
    }
}

TEST_CASE("many faults at once report one of them, with its own size", "[faults][kernels]") {
    const CLArray<int> three(3, 1);
    const CLArray<int> five(5, 1);
    const auto faulty =
        iota(affordable(100'000)).map([&](auto i) { return i % 2 == 0 ? three[70] + i : five[i - i + 90]; });
    try {
        faulty.eval().wait();
        FAIL("no error");
    } catch (const EvaluationError& error) {
        const bool is_first = contains(error.what(), "70") && contains(error.what(), "size 3");
        const bool is_second = contains(error.what(), "90") && contains(error.what(), "size 5");
        CHECK(is_first != is_second);
    }
}

TEST_CASE("every form of integer division by zero fails", "[faults]") {
    const CLArray<std::int64_t> a{1, 0};
    const int zero = 0;
    CHECK_ERROR(EvaluationError, "zero", (7 % a).to_vector());
    CHECK_ERROR(EvaluationError, "zero", a.map([=](auto x) { return x / zero; }).to_vector());
    CHECK_ERROR(EvaluationError, "zero", (a[0] / a[1]).get());
    CHECK_RESULT(1.0f / a, {1, infinity});
}

TEST_CASE("a fault spreads to what is computed from it, and to nothing else", "[faults]") {
    const CLArray<int> input{1, 0};
    const CLArray<int> earlier = input + 1;
    CLArray<int> failed = 6 / input;
    const CLArray<int> later = input + 2;

    CHECK_ERROR(EvaluationError, "zero", (failed + 1).eval().sum().get());
    CHECK_ERROR(EvaluationError, "zero", (input + failed.sum()).to_vector());
    CHECK_ERROR(EvaluationError, "zero", failed.gather(input).to_vector());
    CHECK_ERROR(EvaluationError, "zero", failed.filter(is_positive).size());
    CHECK_ERROR(EvaluationError, "zero", failed.to(new_context()).to_vector());

    CHECK_NOTHROW(Context::current().finish());
    CHECK_RESULT(earlier, {2, 1});
    CHECK_RESULT(later, {3, 2});
    failed = input + 3;
    CHECK_RESULT(failed, {4, 3});
}

TEST_CASE("a filter guards the stages after it", "[faults][kernels]") {
    const CLArray<int> table{10, 20, 30};
    const auto in_range = CLArray<int>{0, 2'000'000'000, 2}.filter([](auto i) { return i < 3; });
    CHECK_RESULT(in_range.map([&table](auto i) { return table[i]; }), {10, 30});
    CHECK_RESULT(table.gather(in_range).sum(), 40);

    const auto quotients = 10 / CLArray<int>{0, 5}.filter([](auto x) { return x != 0; });
    CHECK_RESULT(quotients, {2});
    CHECK_RESULT(CLFilteredArray<int>(quotients.filter(is_positive)).presence(), {false, true});
}

TEST_CASE("a branch guards its arms, and select does not", "[faults]") {
    const CLArray<int> a{0, 5};
    CHECK_RESULT(a.map([](auto x) { return x != 0 ? 10 / x : x; }), {0, 2});
    CHECK_RESULT(a.map([&a](auto i) { return i < 2 && a[i] == 0; }), {true, false});
    CHECK_ERROR(EvaluationError, "zero", a.map([](auto x) { return select(x != 0, 10 / x, x); }).to_vector());
}

TEST_CASE("unused values are not checked", "[faults]") {
    const CLArray<int> a{0, 5};
    CHECK_RESULT(zip(a + 1, 10 / a).get<0>(), {1, 6});
    CHECK_RESULT((10 / a).drop(1), {2});
}

TEST_CASE("the spare room after a compacted array is not computed on", "[faults][kernels]") {
    std::vector<int> mostly_zero(1000);
    mostly_zero[500] = 5;
    const CLArray<int> compacted = CLArray<int>(mostly_zero).filter(is_positive);
    CHECK_RESULT(10 / compacted, {2});
    CHECK_RESULT((10 / compacted).sum(), 2);
}

TEST_CASE("checks = false removes the test and keeps the results", "[faults]") {
    const auto lookups = [] { return 60 / CLArray<int>{10, 20, 30}.gather(CLArray<int>{2, 0}); };
    const std::string checked = lookups().explain();
    const FreshContext context({.checks = false});
    CHECK_RESULT(lookups(), {2, 6});
    CHECK(lookups().explain().size() < checked.size());
}

TEST_CASE("unequal lengths are an error that names both", "[faults]") {
    const CLArray<int> three{1, 2, 3};
    const CLArray<int> five{1, 2, -3, 4, 5};
    CHECK_ERROR(UsageError, "3 5", zip(three, five));
    CHECK_ERROR(UsageError, "3 5", three + five);
    CHECK_ERROR(UsageError, "3 5", dot(three, five));
    CHECK_ERROR(UsageError, "3 1", three + CLArray<int>{1});
}

TEST_CASE("unequal lengths on the device are an error when read", "[faults][kernels]") {
    const CLArray<int> four = CLArray<int>{1, 2, -3, 4, 5}.filter(is_positive);
    for (const int n : {3, 5, 900}) {
        if (device_count() > 1) { // The host knows the length of every part.
            CHECK_ERROR(UsageError, "4 " + std::to_string(n), four + CLArray<int>(n, 1));
            continue;
        }
        const Meter meter;
        const CLArray<int> mismatched = four + CLArray<int>(n, 1);
        CHECK(meter(&Stats::host_waits) == 0);
        CHECK_ERROR(UsageError, "4 " + std::to_string(n), mismatched.to_vector());
    }
}

TEST_CASE("a failed update leaves its destination alone", "[faults]") {
    CLArray<int> a{1, 2, 3};
    CHECK_ERROR(UsageError, "3 2", a += iota(2));
    CHECK_RESULT(a, {1, 2, 3});
}

TEST_CASE("a wide window of lookups is checked only where it is taken", "[faults]") {
    const CLArray<int> ones(100, 1);
    const auto window = iota(100).map([&](auto i) {
        decltype(i) total = 0;
        for (int k = 0; k < 40; ++k) total += ones[i + k];
        return total;
    });
    CHECK_RESULT(window.slice(1, 61).sum(), 2400);
}

TEST_CASE("one fault survives a long loop of checked steps", "[faults]") {
    const CLArray<int> table{0, 1};
    CLArray<int> total(2);
    for (int step = 0; step < 40; ++step) total += table.gather(iota(2) + (step == 3 ? 76 : 0)).take(1).sum();
    CHECK_ERROR(EvaluationError, "76 2", total.to_vector());
}

TEST_CASE("overwriting all of a failed array mends it", "[faults]") {
    const CLArray<int> divisors{2, 0};
    CLArray<int> quotients = 4 / divisors;
    quotients.assign(0, divisors);
    CHECK_RESULT(quotients, {2, 0});
}
