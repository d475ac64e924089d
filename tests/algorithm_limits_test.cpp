// What algorithms cost in waits, launches and memory, and how they fare with small groups and long inputs.

#include "support/algorithm_inputs.hpp"

#include <numeric>
#include <tuple>

using namespace clcoll;
using namespace test;

namespace {

constexpr std::int64_t past_32_bits = (std::int64_t{1} << 32) + 5;

bool has_gpu_with_gibibytes(std::int64_t count) {
    return has_real_gpu() && profile_device().memory_bytes() >= count << 30;
}

template <class T>
CLScalar<bool> ascends(const CLArray<T>& values) {
    return zip(values.take(values.size() - 1), values.drop(1)).all([](auto a, auto b) { return a <= b; });
}

} // namespace

TEST_CASE("lengths stay on the device", "[algorithm_limits][algorithms]") {
    const WordView input = as_filtered(random_words(many()));
    const WordView small = as_filtered({0, 1, 1});
    const CLArray<std::int64_t> offsets{0, 2};
    const WordArray needles{1, 2};
    const Meter meter;
    std::ignore = input.inclusive_scan();
    std::ignore = input.exclusive_scan(10U);
    std::ignore = input.sort();
    std::ignore = input.sort(by_low_bits);
    std::ignore = input.argsort();
    std::ignore = input.top_k(100, by_low_bits);
    std::ignore = input.unique();
    std::ignore = input.partition([](auto x) { return x < 0x50000000U; });
    std::ignore = input.lower_bound(needles);
    std::ignore = input.map([mask = 7U](auto x) { return std::pair(x & mask, x); }).reduce_by_key();
    std::ignore = small.histogram(2);
    std::ignore = input.reduce_segments(offsets, 10U);
    std::ignore = input.scan_segments(offsets);
    std::ignore = input.scatter(small, as_slice({7, 8, 9}));
    CHECK_ON_ONE_DEVICE(meter(&Stats::host_waits) == 0);
    std::ignore =
        input.flat_map([mask = 5U](auto x) { return x & mask; }, [](auto x, auto j) { return x ^ cast<Word>(j); });
    CHECK_ON_ONE_DEVICE(meter(&Stats::host_waits) == 1);
}

TEST_CASE("maps and filters run inside a scan and a histogram", "[algorithm_limits][algorithms]") {
    const FreshContext context;
    const int n = 4'000'000;
    const CLView<int> digits = iota(n).filter([](auto i) { return (i & 4) == 0; }).map([](auto i) { return i & 3; });
    const Meter meter;
    CHECK_RESULT(digits.histogram(4), {n / 8, n / 8, n / 8, n / 8});
    CHECK_ON_ONE_DEVICE(meter(&Stats::launches) == 1);
    CHECK(context.stats().peak_bytes < mebibyte);

    const CLArray<int> sums = digits.inclusive_scan();
    CHECK_ON_ONE_DEVICE(meter(&Stats::launches) <= 1 + 2);
    CHECK_ON_ONE_DEVICE(context.stats().peak_bytes < 5 * std::int64_t{n});
    CHECK(sums.to_vector().back() == 6 * (n / 8));
}

TEST_CASE("a filtered input needs room only for its survivors", "[algorithm_limits][algorithms]") {
    const FreshContext context({.memory_limit = 16 * mebibyte});
    const WordView sparse = iota(Word{5} << 22).filter([](auto i) { return (i & 0x3fffffU) == 1; });
    const Words values = tabulate(5, [](std::int64_t k) { return static_cast<Word>(k << 22) + 1; });
    Words sums = values;
    std::partial_sum(sums.begin(), sums.end(), sums.begin());

    CHECK_RESULT(sparse.inclusive_scan(), sums);
    CHECK_RESULT(sparse.sort(), values);
    CHECK_RESULT(sparse.argsort(by_low_bits), {0, 1, 2, 3, 4});
    CHECK_RESULT(sparse.top_k(1), {values.back()});
    CHECK_RESULT(sparse.unique(), values);
    CHECK_RESULT(sparse.partition([](auto x) { return x < 0x50000000U; }).first, values);
    CHECK_RESULT(sparse.scan_segments(CLArray<std::int64_t>{0, 5}), sums);
    CHECK_RESULT(sparse.map([](auto x) { return std::pair(x & 1U, x); }).reduce_by_key(), {{1, sums.back()}});
    CHECK(context.stats().peak_bytes <= 16 * mebibyte);
}

TEST_CASE("algorithms work with small groups", "[algorithm_limits][algorithms][simulated]") {
    const std::int64_t n = is_simulated() ? 1000 : 10'000;
    const Words values = tabulate(n, [n](std::int64_t i) { return static_cast<Word>(n - i); });
    Words sums = values;
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    std::vector<std::int64_t> counts(n + 1, 1);
    counts[0] = 0;
    for (const int group_size : {1, 12, 64}) {
        INFO("groups of " << group_size);
        const FreshContext context({.max_group_size = group_size});
        const WordArray array = values;
        CHECK_RESULT(array.inclusive_scan(), sums);
        CHECK_RESULT(array.sort(), stably_sorted(values));
        CHECK_RESULT(array.sort(by_low_bits), stably_sorted(values, by_low_bits));
        CHECK_RESULT(array.histogram(n + 1), counts);
        if (is_simulated() && group_size != 12) continue;
        const WordArray keys = tabulate(4100, [](std::int64_t i) { return static_cast<Word>(i % 2); });
        CHECK_RESULT(zip(keys, WordArray(Words(4100, 3))).reduce_by_key(), {{0, 6150}, {1, 6150}});
    }
}

TEST_CASE("a filtered view longer than 2^32 is scanned and counted in little memory",
          "[algorithm_limits][algorithms]") {
    const FreshContext context({.memory_limit = 1024 * mebibyte});
    const auto last_three = iota(past_32_bits).filter([](auto i) { return i >= past_32_bits - 3; });
    CHECK_RESULT(last_three.inclusive_scan(), {4'294'967'298, 8'589'934'597, 12'884'901'897});
    CHECK_RESULT(last_three.map([](auto i) { return i & 1; }).histogram(2), {2, 1});
}

TEST_CASE("counts pass 2^32", "[algorithm_limits][algorithms][needs_large_gpu]") {
    SKIP_UNLESS(has_gpu_with_gibibytes(8), "it needs a GPU with 8 GiB");
    const FreshContext context({.memory_limit = 4096 * mebibyte});
    const CLView<int> bins = iota(past_32_bits).map([](auto i) { return cast<int>(i == past_32_bits - 2); });
    CHECK_RESULT(bins.histogram(2), {past_32_bits - 1, 1});
    CHECK_RESULT(bins.histogram(100'000).take(2), {past_32_bits - 1, 1});
    CHECK_RESULT(bins.map([](auto bin) { return std::pair(bin, std::int64_t{1}); }).reduce_by_key(),
                 {{0, past_32_bits - 1}, {1, 1}});
}

TEST_CASE("stored arrays longer than 2^32 are scanned, sorted and split",
          "[algorithm_limits][algorithms][needs_large_gpu]") {
    SKIP_UNLESS(has_gpu_with_gibibytes(32), "it needs a GPU with 32 GiB");
    const FreshContext context;
    using Byte = std::uint8_t;
    const std::int64_t n = past_32_bits;
    const auto byte_at = [](auto i) { return cast<Byte>(i % 251); };
    CLArray<Byte> bytes = iota(n).map(byte_at);

    const auto sum_up_to = [](auto i) { return cast<Byte>(i / 251 * (250 * 251 / 2) + i % 251 * (i % 251 + 1) / 2); };
    CHECK_RESULT(equal(bytes.inclusive_scan([](auto a, auto b) { return cast<Byte>(a + b); }), iota(n).map(sum_up_to)),
                 true);
    {
        const auto [low, high] = bytes.partition([](auto x) { return x < 250; });
        CHECK_RESULT(equal(low, iota(n - n / 251).map([](auto i) { return cast<Byte>(i % 250); })), true);
        CHECK_RESULT(equal(high, repeat(Byte{250}, n / 251)), true);
    }
    {
        const CLArray<Byte> sorted = bytes.sort();
        CHECK_RESULT(ascends(sorted), true);
        CHECK_RESULT(sorted.histogram(251), tabulate(251, [&](std::int64_t x) { return (n - x + 250) / 251; }));
    }
    bytes[n - 2] = 255;
    bytes[7] = 253;
    CHECK_RESULT(bytes.top_k(3), {255, 253, 250});
}

TEST_CASE("a sort of more than 2^30 keys", "[algorithm_limits][algorithms][needs_large_gpu]") {
    SKIP_UNLESS(has_gpu_with_gibibytes(32), "it needs a GPU with 32 GiB");
    const FreshContext context;
    const std::int64_t n = (std::int64_t{1} << 30) + 5;
    // A permutation of 0 to 2^30 - 1, after the five keys that follow them.
    const WordArray keys = iota(n).map(
        [n](auto i) { return select(i < 5, cast<Word>(n - 1 - i), cast<Word>(i) * 0x9e3779b1U & 0x3fffffffU); });
    CHECK_RESULT(equal(keys.sort(), cast<Word>(iota(n))), true);
    // Here one digit's count passes 2^30.
    const WordArray sorted = iota(n).map([](auto i) { return cast<Word>(i != 1000); }).sort();
    CHECK_RESULT(sorted.take(2), {0, 1});
    CHECK_RESULT(sorted.sum(), n - 1);
}
