// Deep graphs, many arguments, little memory, long ranges and modest devices.

#include "support/checks.hpp"

#include <numeric>

using namespace clcoll;
using namespace test;

namespace {

struct Wide {
    int a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p;
};
CLCOLL_STRUCT(Wide, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p);

template <class W>
auto field_total(const W& w) {
    return w.a + w.b + w.c + w.d + w.e + w.f + w.g + w.h + w.i + w.j + w.k + w.l + w.m + w.n + w.o + w.p;
}

/// Array k holds {k, 1, ..., 15} and {-k, 0, ..., 0}.
std::vector<CLArray<Wide>> forty_wide_arrays() {
    return tabulate(40, [](std::int64_t k) {
        Wide second{};
        second.a = -static_cast<int>(k);
        return CLArray<Wide>{{-second.a, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, second};
    });
}

CLView<int> incremented_often() {
    CLView<int> v = CLArray<int>{0};
    for (int i = 0; i < 100'000; ++i) v = v + 1;
    return v;
}

using Longs = CLView<std::int64_t>;

/// Each step uses its input three times, so inlining everything would take 3^20 operations.
template <class Triple>
void check_repeated_work(const Triple& triple) {
    const Meter meter;
    Longs x = CLArray<std::int64_t>{0};
    for (int step = 0; step < 20; ++step) x = triple(x + 1);
    CHECK_RESULT(x, {5'230'176'600});
    CHECK(meter(&Stats::launches) <= 100);
}

} // namespace

TEST_CASE("a graph of 100,000 steps evaluates with few builds", "[limits]") {
    const Meter meter;
    CHECK_RESULT(incremented_often(), {100'000});
    CHECK(meter.new_kernels() <= 8);
}

TEST_CASE("a deep graph is cut, and explain says so", "[limits]") {
    CLView<int> deep = CLArray<int>{0};
    for (int i = 0; i < 90; ++i) deep = deep + 1;
    CHECK_FALSE(contains(deep.explain(), "stored early"));
    for (int i = 0; i < 10; ++i) deep = deep + 1;
    CHECK_ON_ONE_DEVICE(contains(deep.explain(), "stored early"));
    CHECK_RESULT(deep, {100});
}

TEST_CASE("a graph of 100,000 steps can be destroyed unread", "[limits]") {
    const FreshContext context;
    incremented_often();
    context.finish();
    CHECK(context.stats().bytes_in_use == 0);
}

TEST_CASE("long chains of slices and of scalars evaluate", "[limits]") {
    CLView<int> view = iota(10'002);
    CLScalar<int> scalar = CLArray<int>{0}[0];
    for (int i = 0; i < 10'000; ++i) {
        view = view.drop(1);
        scalar += 1;
    }
    CHECK_RESULT(view, {10'000, 10'001});
    CHECK_RESULT(scalar, 10'000);
}

TEST_CASE("a view used several times in each step is not expanded", "[limits]") {
    SECTION("slices") {
        check_repeated_work([](const Longs& x) { return x + x.reverse() + x.slice(0, 1); });
    }
    SECTION("concat") {
        check_repeated_work([](const Longs& x) { return concat(x.take(1), x).take(1) + x + concat(x, x).drop(1); });
    }
    SECTION("gather") {
        check_repeated_work(
            [](const Longs& x) { return x.gather(max(iota(1) - 1, 0)) + x + x.gather(min(iota(1) + 1, 0)); });
    }
}

TEST_CASE("an expression may have more inputs than a kernel has arguments", "[limits]") {
    Device device = profile_device();
    SECTION("the device's own limit") {}
    SECTION("1,024 bytes") { device = device_with_argument_bytes(1024); }
    const FreshContext context({}, device);
    const std::vector<CLArray<Wide>> arrays = forty_wide_arrays();
    const std::vector<int> expected{780 + 40 * 120, -780};

    CLView<Wide> total = arrays.front();
    for (std::size_t k = 1; k < arrays.size(); ++k) total = total + arrays[k];
    CHECK_RESULT(total.map([](auto w) { return field_total(w); }), expected);

    const auto in_one_function = iota(2).map([&arrays](auto i) {
        decltype(i) sum = 0;
        for (const CLArray<Wide>& array : arrays) sum += field_total(array[i]);
        return sum;
    });
    CHECK_RESULT(in_one_function, expected);
}

TEST_CASE("a function may have more constants than a kernel has arguments", "[limits]") {
    const FreshContext context({}, device_with_argument_bytes(1024));
    const auto mix = [](auto x) {
        for (std::int64_t k = 0; k < 300; ++k) x = (x ^ scrambled(k)) + (x >> 1);
        return x;
    };
    CHECK_RESULT(CLArray<unsigned>{1, 2}.map(mix), {mix(1U), mix(2U)});
}

TEST_CASE("inputs are released as an accumulation goes on", "[limits]") {
    const FreshContext context({.memory_limit = 64 * mebibyte});
    const std::vector<float> ones(1'000'000, 1);
    const auto accumulate = [&ones](auto total) {
        for (int i = 0; i < 100; ++i) total += CLArray<float>(ones);
        return total.minmax();
    };
    CHECK_RESULT(accumulate(CLArray<float>(std::ssize(ones))), {100, 100});
    CHECK_RESULT(accumulate(repeat(0.0f, std::ssize(ones))), {100, 100});
    CHECK(context.stats().peak_bytes <= 64 * mebibyte);
}

TEST_CASE("work goes on after an allocation fails", "[limits]") {
    const CLArray<int> earlier{1, 2, 3};
    CHECK_ERROR(OutOfMemory, "", CLArray<double>(std::int64_t{1} << 62));
    CHECK_ERROR(OutOfMemory, "largest buffer", CLArray<double>(std::int64_t{1} << 45));
    CHECK_RESULT(earlier.sum(), 6);
}

TEST_CASE("idle pooled buffers give way under a memory limit", "[limits]") {
    const FreshContext context({.memory_limit = 64 * mebibyte});
    for (std::uint8_t size = 1; size <= 60; ++size) {
        const CLArray<std::uint8_t> block(size * mebibyte, size);
        CHECK_RESULT(block[block.size() - 1], size);
    }
    const CLArray<std::uint8_t> held(40 * mebibyte, 1);
    CHECK_ERROR(OutOfMemory, "", CLArray<std::uint8_t>((64 * device_count() - 24) * mebibyte, 1));
    CHECK_RESULT(held[0], 1);
    CHECK(context.stats().peak_bytes / local_device_count() <= 64 * mebibyte);
}

TEST_CASE("an assignment that runs out of memory leaves its destination alone", "[limits]") {
    const FreshContext context({.memory_limit = 64 * mebibyte});
    CLArray<int> a = iota(static_cast<int>((10 << 20) / std::ranges::max(context.shares())));
    CHECK_ERROR(OutOfMemory, "", a = a.reverse());
    CHECK_RESULT(a.take(3), {0, 1, 2});
}

TEST_CASE("positions past 2^32 work in little memory", "[limits]") {
    const FreshContext context({.memory_limit = 1024 * mebibyte});
    constexpr std::int64_t n = (std::int64_t{1} << 32) + 5;
    const Longs last_two = iota(n).filter([](auto i) { return i >= n - 2; });
    CHECK_RESULT(CLArray<std::int64_t>(last_two), {4'294'967'299, 4'294'967'300});
    CHECK_RESULT(last_two.sum(), 8'589'934'599);
    CHECK_RESULT(iota(n).reverse().take(2), {4'294'967'300, 4'294'967'299});
}

TEST_CASE("without fp64, floats work and a double constant says what to write", "[limits]") {
    const FreshContext context({}, device_without_fp64());
    const CLArray<float> x{1, 2, 3};
    CHECK_RESULT(x.sum(), 6);
    CHECK_RESULT(x.mean(), 2);
    CHECK(is_close(x.variance().get(), 2.0 / 3, 1e-6));
    CHECK_ERROR(BuildError, "0.5f", (x * 0.5).to_vector());
    CHECK_RESULT(x * 0.5f, {0.5f, 1, 1.5f});
}
