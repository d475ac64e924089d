// reduce_segments and scan_segments.

#include "support/algorithm_inputs.hpp"
#include "support/structs.hpp"

#include <numeric>

using namespace clcoll;
using namespace test;

namespace {

using Offsets = std::vector<std::int64_t>;
using OffsetArray = CLArray<std::int64_t>;

template <class T, class Op = std::plus<>>
std::vector<T> reduced(const std::vector<T>& values, const Offsets& offsets, const T& init, const Op& op = {}) {
    return tabulate(std::ssize(offsets) - 1, [&](std::int64_t s) {
        return std::accumulate(values.begin() + offsets[s], values.begin() + offsets[s + 1], init, op);
    });
}

template <class T, class Op = std::plus<>>
std::vector<T> scanned(std::vector<T> values, const Offsets& offsets, const Op& op = {}) {
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
        const auto first = values.begin() + offsets[s];
        std::inclusive_scan(first, values.begin() + offsets[s + 1], first, op);
    }
    return values;
}

/// Tiny and empty segments and then a huge one, with elements left out at both ends.
Offsets skewed_offsets(std::int64_t n) {
    Offsets offsets = tabulate(n / 8 + 3, [n](std::int64_t i) { return n / 9 + scrambled(i) % (n / 4 + 1); });
    offsets.push_back(n - n / 7);
    return stably_sorted(offsets);
}

/// Covers every element, and has empty segments at both ends.
Offsets even_offsets(std::int64_t n, std::int64_t length) {
    Offsets offsets{0};
    for (std::int64_t offset = 0; offset < n; offset += length) offsets.push_back(offset);
    offsets.insert(offsets.end(), 2, n);
    return offsets;
}

} // namespace

TEST_CASE("segmented sums equal a loop over the segments", "[segments][algorithms]") {
    for_each_input([](const Words& values) {
        const std::int64_t n = std::ssize(values);
        for (const Offsets& offsets : {skewed_offsets(n), even_offsets(n, 256)}) {
            const Words totals = reduced(values, offsets, 10U), sums = scanned(values, offsets);
            for_each_form(values, [&](const WordView& input) {
                CHECK_RESULT(input.reduce_segments(OffsetArray(offsets), 10U), totals);
                CHECK_RESULT(input.scan_segments(OffsetArray(offsets)), sums);
            });
        }
    });
}

TEST_CASE("segments keep the order of an operator that does not commute", "[segments][algorithms][simulated]") {
    const std::int64_t n = is_simulated() ? 2100 : many();
    const std::vector<Affine> maps = mapped(random_words(n), to_affine);
    const auto check = [&](const Offsets& offsets) {
        CHECK_RESULT(CLArray<Affine>(maps).reduce_segments(OffsetArray(offsets), Affine{3, 1}, compose),
                     reduced(maps, offsets, Affine{3, 1}, compose));
        CHECK_RESULT(CLArray<Affine>(maps).scan_segments(OffsetArray(offsets), compose),
                     scanned(maps, offsets, compose));
    };
    check(skewed_offsets(n));
    if (is_simulated()) return;
    for (const std::int64_t length : {1, 31, 32, 4096, 8193, 1 << 20}) check(even_offsets(n, length));
}

TEST_CASE("segments may be empty, and there may be none", "[segments][algorithms]") {
    const WordArray values{4, 5};
    CHECK_RESULT(values.reduce_segments(OffsetArray{0, 0, 2, 2}, 0U), {0, 9, 0});
    CHECK_RESULT(values.reduce_segments(OffsetArray{1}, 0U), {});
    CHECK_RESULT(values.scan_segments(OffsetArray{1}), {4, 5});
}

TEST_CASE("a segment's operator sees only the elements of segments", "[segments][algorithms]") {
    const CLArray<int> weights{5, 9, 7};
    const auto heavier = [&weights](auto i, auto j) { return weights[j - 1] > weights[i - 1] ? j : i; };
    const WordArray indices{junk, junk, 1, 2, 3, 3, junk, junk};
    const OffsetArray offsets{2, 5, 5, 6};
    CHECK_RESULT(indices.reduce_segments(offsets, 1U, heavier), {2, 1, 3});
    CHECK_RESULT(indices.scan_segments(offsets, heavier), {junk, junk, 1, 2, 2, 3, junk, junk});
}

TEST_CASE("float segments are accurate, and untouched by their neighbours", "[segments][algorithms]") {
    const std::int64_t n = 1 << 22;
    std::vector<float> values{1e30f, not_a_number, infinity, 0.5f, 0.5f, 0.5f};
    values.resize(6 + n, 0.1f);
    const OffsetArray offsets{0, 1, 2, 3, 6, 6 + n};
    const double total = n * double{0.1f};

    std::vector<float> totals = CLArray<float>(values).reduce_segments(offsets, 0).to_vector();
    CHECK(is_close(totals.at(4), total, 1e-6));
    totals.pop_back();
    CHECK_RESULT(totals, {1e30f, not_a_number, infinity, 1.5f});

    std::vector<float> sums = CLArray<float>(values).scan_segments(offsets).to_vector();
    CHECK(is_close(sums.back(), total, 1e-6));
    sums.resize(7);
    CHECK_RESULT(sums, {1e30f, not_a_number, infinity, 0.5f, 1, 1.5f, 0.1f});
}

TEST_CASE("padded structs go through segments and scatter whole", "[segments][algorithms]") {
    const std::vector<Padded> all = tabulate(9001, [](std::int64_t i) {
        const std::uint32_t bits = scrambled(i);
        return Padded{static_cast<char>(bits % 100), bits % 64 / 4.0, bits % 3 == 0, {static_cast<short>(i), 1, -2}};
    });
    const auto heavier = [](auto a, auto b) { return b.weight > a.weight ? b : a; };
    const Padded lightest{'-', -1, false, {}};
    const Offsets offsets{0, 1, 1, 33, 4097, 8193, 9001};
    std::vector<Padded> totals, running = all;
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
        const auto first = all.begin() + offsets[s], last = all.begin() + offsets[s + 1];
        totals.push_back(std::accumulate(first, last, lightest, heavier));
        std::inclusive_scan(first, last, running.begin() + offsets[s], heavier);
    }
    const CLArray<Padded> elements = all;
    CHECK_RESULT(elements.reduce_segments(CLArray(offsets), lightest, heavier), totals);
    CHECK_RESULT(elements.scan_segments(CLArray(offsets), heavier), running);

    const Offsets indices = tabulate(9001, [](std::int64_t i) -> std::int64_t { return scrambled(i + 7) % 3000; });
    std::vector<Padded> replaced = all, folded = all;
    for (std::size_t k = 0; k < all.size(); ++k) {
        const auto at = static_cast<std::size_t>(indices[k]);
        replaced[at] = all[k];
        folded[at] = heavier(folded[at], all[k]);
    }
    CHECK_RESULT(elements.scatter(CLArray(indices), elements), replaced);
    CHECK_RESULT(elements.scatter(CLArray(indices), elements, heavier), folded);
}
