// Reductions, and the accuracy and order they promise.

#include "support/checks.hpp"
#include "support/structs.hpp"

#include <algorithm>
#include <functional>

using namespace clcoll;
using namespace test;

namespace {

constexpr auto is_positive = [](auto x) { return x > 0; };

} // namespace

TEST_CASE("each reduction of a short array", "[reductions]") {
    const CLArray<int> a{3, -1, 4, -1, 4, 3};
    CHECK_RESULT(a.sum(), 12);
    CHECK_RESULT(a.product(), 144);
    CHECK_RESULT(a.mean(), 2.0);
    CHECK(is_close(a.variance(), 28.0 / 6, 1e-12));
    CHECK_RESULT(a.min(), -1);
    CHECK_RESULT(a.max(), 4);
    CHECK_RESULT(a.minmax(), {-1, 4});
    CHECK_RESULT(a.argmin(), 1);
    CHECK_RESULT(a.argmax(), 2);
    CHECK_RESULT(a.count(), 6);
    CHECK_RESULT(a.count(is_positive), 4);
    CHECK_RESULT(a.any(is_positive), true);
    CHECK_RESULT(a.all(is_positive), false);
    CHECK_RESULT(a.take(1).all(is_positive), true);
    CHECK_RESULT(sum(a), 12);
    CHECK_RESULT(min(a), -1);
    CHECK_RESULT(max(a), 4);
    CHECK_RESULT(dot(a, a), 52);
}

TEST_CASE("reductions skip filtered-out elements", "[reductions]") {
    const CLView<int> positive = CLArray<int>{-9, 4, 0, 2, -9}.filter(is_positive);
    CHECK_RESULT(positive.product(), 8);
    CHECK_RESULT(positive.mean(), 3.0);
    CHECK_RESULT(positive.variance(), 1.0);
    CHECK_RESULT(positive.minmax(), {2, 4});
    CHECK_RESULT(positive.argmin(), 1);
}

TEST_CASE("equal compares lengths and elements", "[reductions]") {
    const CLArray<int> a{1, 2, 3};
    CHECK_RESULT(equal(a, CLArray<int>{1, 2, 3}), true);
    CHECK_RESULT(equal(a, CLArray<int>{1, 2, 4}), false);
    CHECK_RESULT(equal(a, CLArray<int>{1, 2}), false);
    CHECK_RESULT(equal(CLArray<int>(), CLArray<int>()), true);
    CHECK_RESULT(equal(a, CLArray<int>{1, -5, 2, 3}.filter(is_positive)), true);
    CHECK_RESULT(equal(a, CLArray<int>{1, 2, -3}.filter(is_positive)), false);
}

TEST_CASE("integers and bool accumulate in 64 bits", "[reductions]") {
    const CLArray<std::uint8_t> bytes{200, 200, 200};
    static_assert(std::same_as<decltype(bytes.sum()), CLScalar<std::uint64_t>>);
    CHECK_RESULT(bytes.sum(), 600);
    CHECK_RESULT(CLArray<bool>(1000, true).sum(), 1000);

    const CLArray<int> large{2'000'000'000, 2'000'000'000};
    CHECK_RESULT(large.sum(), 4'000'000'000);
    CHECK_RESULT(large.product(), 4'000'000'000'000'000'000);
    CHECK_RESULT(dot(large, large), 8'000'000'000'000'000'000);
}

TEST_CASE("reduce accumulates in the type of op(init, element)", "[reductions]") {
    CHECK_RESULT(CLArray<float>{0.5f, 0.5f, 0.5f}.reduce(0, std::plus<>()), 1.5f);
    CHECK_RESULT(CLArray<std::uint8_t>{200, 200, 200}.reduce(0), 600);
    CHECK_RESULT(CLArray<int>{2, 3}.reduce(0.5f, std::multiplies<>()), 3.0f);
}

TEST_CASE("tuples and structs are summed field by field, in one pass", "[reductions]") {
    const CLArray<Particle> particles{{1, 2, 3}, {10, 20, 30}};
    const Meter meter;
    CHECK_RESULT(particles.sum(), {11, 22, 33});
    CHECK_ON_ONE_DEVICE(meter(&Stats::launches) <= 2);
    CHECK_RESULT(particles.reduce(Particle{100, 0, 0}, std::plus<>()), {111, 22, 33});
    CHECK_RESULT(zip(CLArray<std::uint8_t>{200, 100}, CLArray<float>{0.5f, 1}).sum(), {300, 1.5f});
}

TEST_CASE("tuples have extremes, field by field", "[reductions]") {
    const CLArray<std::pair<int, float>> pairs{{2, 1}, {1, 5}, {2, 3}, {1, 4}};
    CHECK_RESULT(pairs.minmax(), {{1, 4}, {2, 3}});
}

TEST_CASE("init is used once", "[reductions][kernels]") {
    const auto n = static_cast<int>(affordable(100'000));
    const CLArray<int> ones(n, 1);
    CHECK_RESULT(ones.reduce(10), n + 10);
    CHECK_RESULT(ones.reduce(10, [](auto a, auto b) { return a + b; }), n + 10);
}

TEST_CASE("init comes first, and may be on the device", "[reductions]") {
    const CLArray<std::pair<int, int>> steps{{2, 1}, {3, 0}, {1, 5}};
    CHECK_RESULT(steps.reduce(std::pair{1, 0}, compose), {6, 8});
    CHECK_RESULT(steps.reduce(std::pair{1, 1}, compose), {6, 14});
    CHECK_RESULT(steps.reduce(steps[0], compose), {12, 14});
}

TEST_CASE("op sees neither padding nor filtered-out elements", "[reductions][kernels]") {
    // Only 1, 2 and 3 are valid, so a zero used as padding is a bad index too.
    const CLArray<int> weights{5, 9, 7};
    const auto heavier = [&weights](auto i, auto j) { return weights[j - 1] > weights[i - 1] ? j : i; };
    CHECK_RESULT(CLArray<int>{1, 2, 3}.reduce(1, heavier), 2);

    std::vector<int> sparse(static_cast<std::size_t>(affordable(70'001)), -1'000'000);
    sparse[sparse.size() / 2] = 3;
    CHECK_RESULT(CLArray<int>(sparse).filter(is_positive).reduce(1, heavier), 3);
}

TEST_CASE("a float sum of one sign is within 1e-6 at any length", "[reductions][kernels]") {
    const std::int64_t n = affordable(1 << 25);
    const double exact = static_cast<double>(n) * double{0.1f};
    const CLArray<float> tenths(n, 0.1f);
    CHECK(is_close(tenths.sum().get(), exact, 1e-6));
    CHECK(is_close(tenths.filter(is_positive).sum().get(), exact, 1e-6));
    CHECK(is_close(tenths.mean().get(), 0.1, 1e-6));
}

TEST_CASE("a float sum stays accurate over a billion terms", "[reductions]") {
    CHECK(is_close(repeat(0.1f, 1 << 30).sum().get(), 0x1p30 * double{0.1f}, 1e-6));
}

TEST_CASE("a float sum carries infinities and NaN", "[reductions]") {
    std::vector<float> values(10'000, 1);
    values[17] = infinity;
    CHECK_RESULT(CLArray<float>(values).sum(), infinity);
    values[9000] = -infinity;
    CHECK_RESULT(CLArray<float>(values).sum(), not_a_number);
}

TEST_CASE("variance does not cancel", "[reductions]") {
    CHECK(is_close(CLArray<double>{1e9 + 1, 1e9 + 2, 1e9 + 3}.variance(), 2.0 / 3, 1e-9));
}

TEST_CASE("a float sum has the same bits on every run", "[reductions][kernels]") {
    const auto values = tabulate(affordable(1'000'003), [](std::int64_t i) {
        return std::ldexp(static_cast<float>(scrambled(i)) - 2e9f, static_cast<int>(i % 20));
    });
    const float first = CLArray<float>(values).sum();
    for (int run = 0; run < 5; ++run) CHECK_RESULT(CLArray<float>(values).sum(), first);
}

TEST_CASE("min and max propagate NaN and need no starting value", "[reductions][kernels]") {
    std::vector<float> values{1, 9, not_a_number, 2};
    for (int rotation = 0; rotation < 4; ++rotation) {
        CAPTURE(rotation);
        CHECK_RESULT(CLArray<float>(values).max(), not_a_number);
        CHECK_RESULT(CLArray<float>(values).min(), not_a_number);
        std::rotate(values.begin(), values.begin() + 1, values.end());
    }
    CHECK_RESULT(CLArray<float>{infinity, infinity}.min(), infinity);
    CHECK_RESULT(CLArray<float>{-infinity}.max(), -infinity);
    CHECK_RESULT(CLArray<float>{-3, -2}.max(), -2);

    const std::int64_t n = affordable(100'003);
    for (const std::int64_t position : {std::int64_t{0}, n / 2, n - 1}) {
        const CLArray<float> ones = tabulate(n, [=](std::int64_t i) { return i == position ? not_a_number : 1.0f; });
        CHECK_RESULT(ones.max(), not_a_number);
    }
}

TEST_CASE("argmin and argmax give the first NaN or the first of a tie", "[reductions]") {
    const CLArray<float> with_nan{1, not_a_number, 9, not_a_number, -9};
    CHECK_RESULT(with_nan.argmin(), 1);
    CHECK_RESULT(with_nan.argmax(), 1);
    CHECK_RESULT(CLArray<float>(100'000, infinity).argmin(), 0);
    CHECK_RESULT(CLArray<float>{-1, -0.0f, 0}.argmax(), 1);
}

TEST_CASE("reductions of nothing", "[reductions]") {
    CLView<int> none;
    SECTION("known on the host") { none = CLArray<int>(0); }
    SECTION("known only on the device") { none = CLArray<int>{-1, -2}.filter(is_positive); }

    CHECK_RESULT(none.sum(), 0);
    CHECK_RESULT(none.product(), 1);
    CHECK_RESULT(none.count(), 0);
    CHECK_RESULT(none.any(is_positive), false);
    CHECK_RESULT(none.all(is_positive), true);
    CHECK_RESULT(none.reduce(7, [](auto a, auto b) { return a ^ b; }), 7);
    CHECK_RESULT(dot(none, none), 0);

    CHECK_ERROR(UsageError, "min", none.min().get());
    CHECK_ERROR(UsageError, "max", none.max().get());
    CHECK_ERROR(UsageError, "minmax", none.minmax().get());
    CHECK_ERROR(UsageError, "argmin", none.argmin().get());
    CHECK_ERROR(UsageError, "argmax", none.argmax().get());
    CHECK_ERROR(UsageError, "mean", none.mean().get());
    CHECK_ERROR(UsageError, "", none.variance().get());
    CHECK_ERROR(UsageError, "max", (iota(3) + none.max()).to_vector());
}
