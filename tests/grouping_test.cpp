// reduce_by_key, histogram and scatter.

#include "support/algorithm_inputs.hpp"

#include <map>

using namespace clcoll;
using namespace test;

namespace {

template <class K, class V, class Op = std::plus<>>
std::vector<std::pair<K, V>> grouped(const std::vector<K>& keys, const std::vector<V>& values, const Op& op = {}) {
    std::map<K, V> groups;
    for (std::size_t i = 0; i < keys.size(); ++i) {
        const auto [group, is_new] = groups.try_emplace(keys[i], values[i]);
        if (!is_new) group->second = op(group->second, values[i]);
    }
    return {groups.begin(), groups.end()};
}

std::vector<std::int64_t> counted(const Words& values, std::int64_t bins) {
    std::vector<std::int64_t> counts(bins);
    for (const Word bin : values) ++counts.at(bin);
    return counts;
}

Words below(Word limit, const Words& values) {
    return mapped(values, [limit](Word x) { return x % limit; });
}

/// All but about one in 64 become the same.
Words dominated(const Words& values) {
    return tabulate(std::ssize(values), [&](std::int64_t i) { return scrambled(-i) % 64 == 0 ? values[i] : 1U; });
}

} // namespace

TEST_CASE("reduce_by_key equals std::map on both sides of the tables' limits", "[grouping][algorithms][kernels]") {
    const Words values = random_words(many());
    const auto check = [&](const Words& keys) {
        CHECK_RESULT(zip(WordArray(keys), WordArray(values)).reduce_by_key(), grouped(keys, values));
    };
    for (const Word count : is_simulated() ? Words{7, 33} : Words{1, 2, 31, 32, 33, 511, 512, 513, 50'000}) {
        INFO(count << " keys");
        check(below(count, values));
        if (is_simulated()) continue;
        check(dominated(below(count, values)));
        // Keys that differ only in their high bits, and include the all-ones that might mark a free slot.
        check(mapped(below(count, values), [](Word key) { return ~(key << 16); }));
    }
    if (is_simulated()) return;
    // Few keys in each stretch but many in all, and few keys but for the last stretch.
    check(tabulate(many(), [](std::int64_t i) { return static_cast<Word>((many() - i) / 300); }));
    check(tabulate(many(), [](std::int64_t i) { return i < many() - 600 ? 5 : scrambled(i); }));
}

TEST_CASE("reduce_by_key equals std::map at tile edges", "[grouping][algorithms]") {
    for_each_input([](const Words& values) {
        for (const Word mask : {0xf0000000, 0xfff00000}) {
            const auto expected = grouped(mapped(values, [mask](Word x) { return x & mask; }), values);
            const auto keyed = [mask](auto x) { return std::pair(x & mask, x); };
            CHECK_RESULT(as_slice(values).map(keyed).reduce_by_key(), expected);
            CHECK_RESULT(as_filtered(values).map(keyed).reduce_by_key(), expected);
        }
    });
}

TEST_CASE("reduce_by_key folds each key's values in their order", "[grouping][algorithms]") {
    const std::vector<Affine> maps = mapped(random_words(many()), to_affine);
    for (const Word count : {1, 512, 513, 50'000}) {
        INFO(count << " keys");
        const Words keys = below(count, random_words(many()));
        CHECK_RESULT(zip(WordArray(keys), CLArray<Affine>(maps)).reduce_by_key(compose), grouped(keys, maps, compose));
    }
}

TEST_CASE("a grouping's operator sees neither padding nor filtered-out elements", "[grouping][algorithms]") {
    // Zero, which padding would most likely be, is a bad index here, and so is what the filter drops.
    const auto heavier = [weights = CLArray<int>{5, 9, 7}](auto i, auto j) {
        return weights[j - 1] > weights[i - 1] ? j : i;
    };
    for (const int keys : {2, 1000}) {
        const std::vector<int> indices =
            tabulate(9001, [](std::int64_t i) { return static_cast<int>(scrambled(i) % 4); });
        std::vector<int> kept_keys;
        for (std::size_t i = 0; i < indices.size(); ++i) {
            if (indices[i] != 0) kept_keys.push_back(static_cast<int>(i) % keys);
        }
        const auto on_host = [weights = std::vector{5, 9, 7}](int i, int j) {
            return weights[j - 1] > weights[i - 1] ? j : i;
        };
        const CLArray<int> all_keys = tabulate(9001, [keys](std::int64_t i) { return static_cast<int>(i % keys); });
        CHECK_RESULT(
            zip(all_keys, CLArray<int>(indices)).filter([](auto, auto i) { return i != 0; }).reduce_by_key(heavier),
            grouped(kept_keys, filtered(indices, [](int i) { return i != 0; }), on_host));
    }
}

TEST_CASE("reduce_by_key takes tuple keys, and widens narrow values", "[grouping][algorithms]") {
    using Key = std::pair<std::int8_t, double>;
    const std::vector<Key> keys = mapped(random_words(many()), [](Word x) { return Key(x % 3 - 1, x % 5 - 2.5); });
    CHECK_RESULT(zip(CLArray<Key>(keys), CLArray<std::uint8_t>(std::vector<std::uint8_t>(many(), 200))).reduce_by_key(),
                 grouped(keys, std::vector(many(), 200)));
}

TEST_CASE("reduce_by_key of floats is accurate, and repeats bit for bit", "[grouping][algorithms]") {
    const auto sum_by_key = [](const CLArray<float>& keys, const CLArray<float>& values) {
        return zip(keys, values).reduce_by_key();
    };
    const std::int64_t n = 1 << 21;
    // With 600 more keys in the first stretch, no table is large enough.
    for (const std::int64_t more_keys : {0, 600}) {
        INFO(more_keys << " more keys");
        std::vector<float> keys(n, -1);
        for (std::int64_t i = 0; i < more_keys; ++i) keys[i] = static_cast<float>(i);
        const float total = get<1>(sum_by_key(keys, std::vector(n, 0.1f))).to_vector().at(0);
        CHECK(is_close(total, static_cast<double>(n - more_keys) * double{0.1f}, 1e-6));
    }
    const std::int64_t length = has_real_gpu() ? n : many();
    const auto to_float = [](Word x) { return static_cast<float>(static_cast<int>(x)); };
    const CLArray<float> values = mapped(random_words(length), to_float);
    for (const Word count : {7, 5000}) {
        const CLArray<float> keys = mapped(below(count, random_words(length)), to_float);
        const std::vector<float> first = get<1>(sum_by_key(keys, values)).to_vector();
        for (int run = 0; run < 10; ++run) CHECK_RESULT(get<1>(sum_by_key(keys, values)), first);
    }

    const std::array<float, 5> special{not_a_number, -0.0f, -1, 0, -not_a_number};
    for (const std::int64_t copies : {1, 2000}) {
        const auto groups = sum_by_key(tabulate(5 * copies, [&](std::int64_t i) { return special[i % 5]; }),
                                       std::vector(5 * copies, 1.f));
        const auto each = static_cast<float>(copies);
        CHECK_RESULT(get<0>(groups), {-1, 0, not_a_number});
        CHECK_RESULT(get<1>(groups), {each, 2 * each, 2 * each});
    }
}

TEST_CASE("histogram equals a counting loop", "[grouping][algorithms][kernels]") {
    for_each_input([](const Words& words) {
        const Words values = mapped(words, [](Word x) { return x >> 24; });
        const std::vector<std::int64_t> expected = counted(values, 256);
        for_each_form(values, [&](const WordView& input) { CHECK_RESULT(input.histogram(256), expected); });
    });
    for (const Word bins : is_simulated() ? Words{1, 9000} : Words{1, 3, 257, 2048, 8191, 8192, 8193, 100'000}) {
        INFO(bins << " bins");
        Words values = below(bins, random_words(many()));
        values.back() = bins - 1;
        CHECK_RESULT(WordArray(values).histogram(bins), counted(values, bins));
        values = below(bins, dominated(values));
        CHECK_RESULT(WordArray(values).histogram(bins), counted(values, bins));
    }
    CHECK_RESULT(as_filtered({}).histogram(0), {});
}

TEST_CASE("a histogram of bytes counts past 16 bits", "[grouping][algorithms]") {
    const Words values = dominated(below(256, random_words(300'007)));
    const CLArray<std::uint8_t> bytes = mapped(values, [](Word x) { return static_cast<std::uint8_t>(x); });
    CHECK_RESULT(bytes.histogram(256), counted(values, 256));
}

TEST_CASE("scatter equals a loop of updates", "[grouping][algorithms]") {
    const Words start = random_words(1000);
    for_each_input([&](const Words& values) {
        const Words indices = below(999, values);
        const Words updates = random_words(std::ssize(values));
        Words replaced = start, added = start;
        for (std::size_t k = 0; k < indices.size(); ++k) {
            replaced[indices[k]] = updates[k];
            added[indices[k]] += updates[k];
        }
        const WordArray array = start;
        CHECK_RESULT(array.scatter(WordArray(indices), WordArray(updates)), replaced);
        CHECK_RESULT(array.scatter(WordArray(indices), WordArray(updates), std::plus<>{}), added);
        CHECK_RESULT(array, start);
        CHECK_RESULT(as_filtered(start).scatter(as_filtered(indices), as_slice(updates)), replaced);
    });
    CHECK_RESULT(WordArray().scatter(WordArray(), WordArray()), {});
}

TEST_CASE("scatter folds each element with its values in their order", "[grouping][algorithms]") {
    const std::vector<Affine> maps = mapped(random_words(many()), to_affine);
    for (const Word size : {3, 5000}) {
        const std::vector<Affine> start(maps.end() - size, maps.end());
        const Words indices = below(size, random_words(many()));
        std::vector<Affine> expected = start;
        for (std::size_t k = 0; k < maps.size(); ++k) expected[indices[k]] = compose(expected[indices[k]], maps[k]);
        CHECK_RESULT(CLArray<Affine>(start).scatter(WordArray(indices), CLArray<Affine>(maps), compose), expected);
    }
}
