// The radix sort and the merge sort, through sort, sort_by and argsort.

#include "support/algorithm_inputs.hpp"
#include "support/structs.hpp"

#include <tuple>

using namespace clcoll;
using namespace test;

namespace {

template <class T, class Less = std::less<>>
std::vector<std::int64_t> sorted_positions(const std::vector<T>& values, const Less& less = {}) {
    return stably_sorted(tabulate(std::ssize(values), [](std::int64_t i) { return i; }),
                         [&](std::int64_t i, std::int64_t j) { return less(values[i], values[j]); });
}

/// Sorts as clcoll's floats do: NaN last, and the two zeros tied.
std::pair<bool, double> rank_of(double x) { return {std::isnan(x), std::isnan(x) ? 0 : x}; }

template <class F>
F awkward_float(std::int64_t i) {
    using Limits = std::numeric_limits<F>;
    constexpr std::array<F, 9> special{0,
                                       -F{0},
                                       Limits::quiet_NaN(),
                                       -Limits::quiet_NaN(),
                                       Limits::infinity(),
                                       -Limits::infinity(),
                                       Limits::lowest(),
                                       Limits::denorm_min(),
                                       -Limits::denorm_min()};
    const Word bits = scrambled(i);
    return bits % 32 < special.size() ? special[bits % 32] : static_cast<F>(static_cast<int>(bits)) / 7;
}

Padded padded_from(Word x) {
    const auto level = [x](int shift) { return static_cast<short>((x >> shift & 3) * 0x4001); };
    return {static_cast<char>((x & 3) * 0x41), (x >> 2 & 3) - 1.5, (x & 16) != 0, {level(5), level(7), level(9)}};
}

} // namespace

TEST_CASE("sort equals std::stable_sort", "[sorts][algorithms][kernels]") {
    for_each_input([](const Words& values) {
        const Words expected = stably_sorted(values);
        // The other forms are stored first, and the simulator has seen that.
        if (is_simulated()) {
            CHECK_RESULT(as_filtered(values).sort(), expected);
        } else {
            for_each_form(values, [&](const WordView& input) { CHECK_RESULT(input.sort(), expected); });
        }
    });
    CHECK_RESULT(WordArray{9, 9, 3, 1, 2}.slice(2, 5).sort(), {1, 2, 3});
}

TEST_CASE("the radix sort takes any length that only the device knows", "[sorts][algorithms][kernels]") {
    // Small groups lower the bound above which it is used.
    const FreshContext context({.max_group_size = 32});
    Words values(600);
    for (Word i = 0; i < values.size(); ++i) values[i] = scrambled(i);
    for (const std::int64_t n : {0, 1, 67, 600}) {
        const auto first =
            WordArray(values).zip_with_index().filter([n](auto /*x*/, auto i) { return i < n; }).get<0>();
        const Words expected = stably_sorted(Words(values.begin(), values.begin() + n));
        CHECK_RESULT(first.sort(), expected);
        CHECK_RESULT(first.gather(first.argsort()), expected);
    }
}

TEST_CASE("argsort is stable, whichever bytes of the keys differ", "[sorts][algorithms][kernels]") {
    const Words masks = is_simulated() ? Words{0x0300} : Words{0, 0xff, 0xff00, 0x80000000, 0x03000300, 0x01010100};
    for (const Word mask : masks) {
        INFO("mask " << mask);
        const Words keys = mapped(random_words(many()), [mask](Word x) { return x | ~mask; });
        CHECK_RESULT(WordArray(keys).argsort(), sorted_positions(keys));
    }
    if (is_simulated()) return;
    for (const std::int64_t odd_one : {std::int64_t{0}, many() / 2, many() - 1}) {
        Words keys(many(), 0x00050000);
        keys[odd_one] = odd_one == 0 ? 0x00060000 : 0x00040000;
        CHECK_RESULT(WordArray(keys).argsort(), sorted_positions(keys));
    }
}

TEST_CASE("wide keys sort stably however they are clustered", "[sorts][algorithms]") {
    using Key = std::int64_t;
    const std::function<Key(Key)> patterns[] = {
        [](Key i) { return static_cast<Key>(scrambled(i) * 0x9e3779b97f4a7c15U); },
        [](Key i) { return (Key{scrambled(i) % 300} << 40) - scrambled(-i) % 1000; },
        [](Key i) { return (Key{scrambled(i) % 2} << 40) + scrambled(-i); },
        // A sample is likely to miss these extremes.
        [](Key i) { return i == 7    ? INT64_MIN
                           : i == 11 ? INT64_MAX
                                     : Key{scrambled(i % 5000)}; },
        [](Key i) { return -i * 1000; }};
    for (const Key n : {affordable(20'011), affordable(300'007)}) {
        for (const auto& pattern : patterns) {
            CAPTURE(n, &pattern - patterns);
            const std::vector<Key> keys = tabulate(n, pattern);
            CHECK_RESULT(CLArray<Key>(keys).sort(std::greater<>{}), stably_sorted(keys, std::greater<>{}));
            CHECK_RESULT(CLArray<Key>(keys).argsort(), sorted_positions(keys));
        }
    }
}

TEST_CASE("sort_by and argsort equal std::stable_sort", "[sorts][algorithms]") {
    for_each_input([](const Words& values) {
        const Words expected = stably_sorted(values, by_low_bits);
        const std::vector<std::int64_t> positions = sorted_positions(values);
        for_each_form(values, [&](const WordView& input) {
            CHECK_RESULT(input.sort_by([](auto x) { return x & 63U; }), expected);
            CHECK_RESULT(input.argsort(), positions);
        });
    });
}

TEST_CASE("a sort by a comparator equals std::stable_sort", "[sorts][algorithms][kernels]") {
    for_each_input([](const Words& values) {
        CHECK_RESULT(as_filtered(values).sort(by_low_bits), stably_sorted(values, by_low_bits));
    });
}

TEST_CASE("a comparator sorts arrays and slices, and gives positions", "[sorts][algorithms]") {
    for_each_input([](const Words& values) {
        const std::vector<std::int64_t> positions = sorted_positions(values, by_low_bits);
        CHECK_RESULT(WordArray(values).argsort(by_low_bits), positions);
        CHECK_RESULT(as_slice(values).sort(by_low_bits), mapped(positions, [&](std::int64_t i) { return values[i]; }));
    });
}

TEST_CASE("tuples of 8 and 64 bits sort field by field", "[sorts][algorithms][kernels]") {
    using Pair = std::pair<std::int8_t, double>;
    const auto less = [](Pair a, Pair b) {
        return std::pair(a.first, rank_of(a.second)) < std::pair(b.first, rank_of(b.second));
    };
    for (const std::int64_t n :
         is_simulated() ? std::vector<std::int64_t>{300} : std::vector<std::int64_t>{1, 3583, 3584, 3585, many()}) {
        const std::vector<Pair> pairs = tabulate(n, [](std::int64_t i) {
            return Pair(static_cast<std::int8_t>(scrambled(i + 7)), awkward_float<double>(i));
        });
        const std::vector<Pair> expected = stably_sorted(pairs, less);
        const CLArray<Pair> sorted = CLArray<Pair>(pairs).sort();
        CHECK_RESULT(get<0>(sorted), mapped(expected, [](Pair p) { return p.first; }));
        CHECK_RESULT(get<1>(sorted), mapped(expected, [](Pair p) { return p.second; }));
    }
}

TEST_CASE("floats sort with NaN last and the zeros tied, in both directions", "[sorts][algorithms]") {
    CHECK_RESULT(CLArray<float>{3, not_a_number, -1, 2}.sort(), {-1, 2, 3, not_a_number});
    const std::vector<float> values = tabulate(many(), awkward_float<float>);
    CHECK_RESULT(CLArray<float>(values).sort(),
                 stably_sorted(values, [](float a, float b) { return rank_of(a) < rank_of(b); }));
    CHECK_RESULT(CLArray<float>(values).sort(std::greater<>{}),
                 stably_sorted(values, [](float a, float b) { return rank_of(-a) < rank_of(-b); }));
}

TEST_CASE("signed keys sort over their whole range", "[sorts][algorithms]") {
    CHECK_RESULT(CLArray<int>{1, 2, 1, std::numeric_limits<int>::min(), 2}.argsort(std::greater<>{}), {1, 4, 0, 2, 3});
    std::vector<std::int64_t> longs = tabulate(many(), [](std::int64_t i) {
        return static_cast<std::int64_t>(std::uint64_t{scrambled(i)} << 32 | scrambled(-i)) >> i % 64;
    });
    longs[5] = std::numeric_limits<std::int64_t>::max();
    longs[6] = std::numeric_limits<std::int64_t>::min();
    CHECK_RESULT(CLArray<std::int64_t>(longs).sort(), stably_sorted(longs));
}

TEST_CASE("a wide, padded struct sorts field by field", "[sorts][algorithms]") {
    const auto fields = [](const Padded& p) { return std::tie(p.tag, p.weight, p.flag, p.levels); };
    for (const std::int64_t n : {0, 5121, 20'481}) {
        const std::vector<Padded> values = mapped(random_words(n), padded_from);
        CHECK_RESULT(CLArray<Padded>(values).sort(),
                     stably_sorted(values, [&](const Padded& a, const Padded& b) { return fields(a) < fields(b); }));
    }
}

TEST_CASE("a wide, padded struct sorts by a comparator", "[sorts][algorithms][kernels]") {
    const auto less = [](auto a, auto b) { return a.weight < b.weight || (a.weight == b.weight && a.tag > b.tag); };
    const std::vector<Padded> values = mapped(random_words(is_simulated() ? 1300 : many()), padded_from);
    CHECK_RESULT(CLArray<Padded>(values).sort(less), stably_sorted(values, less));
}

TEST_CASE("a comparator that is no strict order ends, and sees only real elements", "[sorts][algorithms][simulated]") {
    const auto check = [](std::int64_t n) {
        const Words values = tabulate(n, [](std::int64_t i) { return static_cast<Word>(i + 1); });
        const WordArray table = random_words(n);
        // Always true, then random. Anything but an element is a bad index.
        for (const Word threshold : {0U, 1U << 31}) {
            const auto less = [&](auto a, auto b) { return table[a - 1] * 3 + table[b - 1] >= threshold; };
            const Words result = WordArray(values).sort(less).to_vector();
            CHECK(std::ssize(result) == n);
            CHECK(std::ranges::all_of(result, [n](Word x) { return x >= 1 && x <= n; }));
        }
    };
    if (!is_simulated()) return check(many());
    // Only the simulator sees a stray access, so it runs both forms. Small groups make a short input merge twice.
    const FreshContext gpu({.max_group_size = 16});
    check(700);
    const FreshContext cpu({}, device_posing_as_cpu());
    check(many());
}
