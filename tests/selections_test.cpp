// The algorithms that are composed of scans, sorts and searches: top_k, unique, partition, bounds and flat_map.

#include "support/algorithm_inputs.hpp"
#include "support/structs.hpp"

using namespace clcoll;
using namespace test;

namespace {

Words first(Words values, std::int64_t k) {
    values.resize(std::min(std::ssize(values), k));
    return values;
}

Words flat_mapped(const Words& values, Word mask) {
    Words all;
    for (const Word x : values) {
        for (Word j = 0; j < (x & mask); ++j) all.push_back(x ^ j);
    }
    return all;
}

WordArray flat_mapped(const WordView& values, Word mask) {
    return values.flat_map([mask](auto x) { return x & mask; }, [](auto x, auto j) { return x ^ cast<Word>(j); });
}

} // namespace

TEST_CASE("top_k equals the start of a descending std::stable_sort", "[selections][algorithms]") {
    const auto descends = [](Word a, Word b) { return by_low_bits(b, a); };
    for_each_input([&](const Words& values) {
        const Words expected = stably_sorted(values, descends);
        CHECK_RESULT(as_filtered(values).top_k(100, by_low_bits), first(expected, 100));
        const Words largest = stably_sorted(values, std::greater<>{});
        const WordView slice = as_slice(values);
        for (const std::int64_t k : {0, 1, 100}) CHECK_RESULT(slice.top_k(k), first(largest, k));
    });
    const Words values = random_words(1000);
    for (const std::int64_t k : {std::int64_t{999}, std::int64_t{1001}, std::numeric_limits<std::int64_t>::max()})
        CHECK_RESULT(WordArray(values).top_k(k), first(stably_sorted(values, std::greater<>{}), k));
}

TEST_CASE("top_k gives NaN first, and tied zeros in their order", "[selections][algorithms]") {
    std::vector<float> values(1000, -infinity);
    values[3] = values[998] = -0.0f;
    values[500] = 0;
    values[700] = not_a_number;
    values[999] = 2;
    CHECK_RESULT(CLArray<float>(values).top_k(6), {not_a_number, 2, -0.0f, 0, -0.0f, -infinity});
}

TEST_CASE("unique equals std::unique", "[selections][algorithms]") {
    for_each_input([](const Words& words) {
        const Words values = mapped(words, [](Word x) { return x >> 30; });
        Words expected = values;
        expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
        for_each_form(values, [&](const WordView& input) { CHECK_RESULT(input.unique(), expected); });
    });
}

TEST_CASE("unique compares every field with ==", "[selections][algorithms]") {
    const CLArray<Particle> particles{
        {0.0f, 1, 1}, {-0.0f, 1, 1}, {0, 1, 2}, {not_a_number, 1, 2}, {not_a_number, 1, 2}};
    CHECK_RESULT(particles.unique().field(&Particle::x), {0, 0, not_a_number, not_a_number});
}

TEST_CASE("partition keeps both sides in order", "[selections][algorithms]") {
    const auto is_small = [](auto x) { return x < 0x50000000U; };
    for_each_input([&](const Words& values) {
        const Words small = filtered(values, is_small), large = filtered(values, std::not_fn(is_small));
        for_each_form(values, [&](const WordView& input) {
            const std::pair<WordArray, WordArray> sides = input.partition(is_small);
            CHECK_RESULT(sides.first, small);
            CHECK_RESULT(sides.second, large);
        });
    });
}

TEST_CASE("lower_bound and upper_bound equal std's", "[selections][algorithms]") {
    Words needles = mapped(random_words(300), [](Word x) { return x >> 22; });
    needles.insert(needles.end(), {0, 1, 4, 5, 1023, ~0U});
    for_each_input([&](const Words& words) {
        const Words values = stably_sorted(mapped(words, [](Word x) { return x >> 22; }));
        const auto lower = [&](Word x) -> std::int64_t { return std::ranges::lower_bound(values, x) - values.begin(); };
        const auto upper = [&](Word x) -> std::int64_t { return std::ranges::upper_bound(values, x) - values.begin(); };
        for_each_form(values, [&](const WordView& input) {
            CHECK_RESULT(input.lower_bound(WordArray(needles)), mapped(needles, lower));
        });
        CHECK_RESULT(WordArray(values).upper_bound(as_filtered(needles)), mapped(needles, upper));
    });
    CHECK_RESULT(WordArray{1, 2}.upper_bound(as_filtered({})), {});
}

TEST_CASE("searches use the order of the sort", "[selections][algorithms]") {
    const CLArray<float> sorted{-1, 0, -0.0f, 2, not_a_number, not_a_number};
    CHECK_RESULT(sorted.lower_bound(CLArray<float>{-0.0f, 0, infinity, not_a_number}), {1, 1, 4, 4});
    CHECK_RESULT(WordArray{64, 129, 1, 2}.upper_bound(WordArray{0, 65, 63}, by_low_bits), {1, 3, 4});
}

TEST_CASE("flat_map equals a nested loop", "[selections][algorithms]") {
    for_each_input([](const Words& values) {
        const Words expected = flat_mapped(values, 5);
        for_each_form(values, [&](const WordView& input) { CHECK_RESULT(flat_mapped(input, 5), expected); });
    });
    Words skewed(many(), 1U << 20);
    CHECK_RESULT(flat_mapped(WordArray(skewed), 0xfffff), {});
    skewed[1] = 128;
    skewed[40'000] = 100'000;
    skewed.back() = 1;
    CHECK_RESULT(flat_mapped(WordArray(skewed), 0xfffff), flat_mapped(skewed, 0xfffff));
}
