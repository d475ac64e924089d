// The rows of scans, sorts, groups and segments. Sums of words wrap, so every result is checked exactly.

#include "harness/host_sort.hpp"
#include "rows/rows.hpp"
#include "rows/workloads.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace bench {
namespace {

using HostWords = HostArray<std::uint32_t>;

struct Pair {
    std::uint32_t key, value;
};

constexpr std::uint32_t histogram_bins = 256;

HostWords random_words(std::uint32_t n) {
    return {n, [](std::uint32_t i) { return random_bits(i, 0); }};
}

/// Which of `choices` keys element `i` has.
std::uint32_t choice_at(std::uint32_t i, std::uint32_t choices) { return random_bits(i, 1) % choices; }

/// Distinct, and spread over all 32 bits, so that no sort can skip a digit and no key is an index into a table.
std::uint32_t key_of(std::uint32_t choice) { return random_bits(choice, 2); }

HostWords random_keys(std::uint32_t n, std::uint32_t choices) {
    return {n, [choices](std::uint32_t i) { return key_of(choice_at(i, choices)); }};
}

template <class Array>
auto expect_elements(const Array& right, std::size_t n) {
    return expect_array(n, [&right](std::uint32_t i, std::int64_t /*runs*/) { return right[i]; });
}

template <class Array>
auto expect_keys_then_values(const Array& pairs, std::size_t n) {
    return expect_array(2 * n, [&pairs, n](std::uint32_t i, std::int64_t /*runs*/) {
        return i < n ? pairs[i].key : pairs[i - n].value;
    });
}

/// How many elements fall in a bin, and the sum of their values.
struct Tally {
    std::uint32_t count, sum;
};

template <class BinAt, class ValueAt>
std::vector<Tally> tally(std::uint32_t n, std::uint32_t bins, const BinAt& bin_at, const ValueAt& value_at) {
    const auto tally_piece = [&](std::uint32_t from, std::uint32_t to) {
        std::vector<Tally> tallies(bins);
        for (std::uint32_t i = from; i < to; ++i) {
            Tally& bin = tallies[bin_at(i)];
            ++bin.count;
            bin.sum += value_at(i);
        }
        return tallies;
    };
    std::vector<Tally> totals(bins);
    for (auto& piece : start_pieces(n, tally_piece)) {
        const std::vector<Tally> part = piece.get();
        for (std::uint32_t bin = 0; bin < bins; ++bin) {
            totals[bin].count += part[bin].count;
            totals[bin].sum += part[bin].sum;
        }
    }
    return totals;
}

std::vector<Measurement> race_group(const Race& race, std::uint32_t choices) {
    const HostWords keys = random_keys(race.size, choices);
    const HostWords values = random_words(race.size);
    const std::vector<Tally> tallies = tally(
        race.size, choices, [&](std::uint32_t i) { return choice_at(i, choices); },
        [&](std::uint32_t i) { return values[i]; });
    std::vector<Pair> groups;
    for (std::uint32_t choice = 0; choice < choices; ++choice) {
        if (tallies[choice].count > 0) groups.push_back({key_of(choice), tallies[choice].sum});
    }
    std::ranges::sort(groups, {}, &Pair::key);
    return run_race(
        race, [&](Library& library) { return library.group(keys, values); },
        expect_keys_then_values(groups, groups.size()));
}

std::vector<Measurement> race_histogram_of(const Race& race, const HostArray<std::int32_t>& samples) {
    const std::vector<Tally> tallies = tally(
        race.size, histogram_bins, [&](std::uint32_t i) { return static_cast<std::uint32_t>(samples[i]); },
        [](std::uint32_t /*i*/) { return 0U; });
    const auto count = [&](std::uint32_t bin, std::int64_t /*runs*/) { return std::int64_t{tallies[bin].count}; };
    return run_race(
        race, [&](Library& library) { return library.histogram(samples, histogram_bins); },
        expect_array(histogram_bins, count));
}

/// One segment for every 256 elements. The middle one has what the others, of 0 to 7 elements each, leave: 98.6%.
std::vector<std::int32_t> skewed_offsets(std::uint32_t n) {
    const std::uint32_t segments = n / 256;
    const auto length = [](std::uint32_t segment) { return static_cast<std::int32_t>(random_bits(segment, 1) % 8); };
    std::vector<std::int32_t> offsets(segments + 1);
    offsets.back() = static_cast<std::int32_t>(n);
    for (std::uint32_t s = 0; s < segments / 2; ++s) offsets[s + 1] = offsets[s] + length(s);
    for (std::uint32_t s = segments - 1; s > segments / 2; --s) offsets[s] = offsets[s + 1] - length(s);
    return offsets;
}

std::vector<Measurement> race_segments_of(const Race& race, const std::vector<std::int32_t>& offsets) {
    const HostWords values = random_words(race.size);
    const std::size_t segments = offsets.size() - 1;
    const HostWords sums(segments, [&](std::uint32_t s) {
        return std::accumulate(values.data() + offsets[s], values.data() + offsets[s + 1], 0U);
    });
    return run_race(
        race, [&](Library& library) { return library.segments(values, {offsets.data(), offsets.size()}); },
        expect_elements(sums, segments));
}

} // namespace

std::vector<Measurement> race_scan(const Race& race) {
    const HostWords values = random_words(race.size);
    HostWords sums(race.size);
    std::partial_sum(values.data(), values.data() + race.size, sums.data());
    return run_race(race, [&](Library& library) { return library.scan(values); }, expect_elements(sums, race.size));
}

std::vector<Measurement> race_sort(const Race& race) {
    const HostWords keys = random_keys(race.size, race.size);
    const HostWords sorted = sorted_by_rank(race.size, [&](std::uint32_t i) { return keys[i]; }, std::identity());
    return run_race(race, [&](Library& library) { return library.sort(keys); }, expect_elements(sorted, race.size));
}

std::vector<Measurement> race_sort_pairs(const Race& race) {
    // Most elements share their key with another, at any size, and no two share a value: an unstable sort fails.
    const HostWords keys = random_keys(race.size, race.size);
    const HostWords values = random_words(race.size);
    const HostArray<Pair> sorted = sorted_by_rank(
        race.size, [&](std::uint32_t i) { return Pair{keys[i], values[i]}; }, [](Pair pair) { return pair.key; });
    return run_race(
        race, [&](Library& library) { return library.sort_pairs(keys, values); },
        expect_keys_then_values(sorted, race.size));
}

std::vector<Measurement> race_sort_compare(const Race& race) {
    const HostWords words = random_words(race.size);
    // Unequal fractions of 10-bit numbers are more than 2^-20 apart, so this quotient orders them exactly.
    const auto quotient = [](std::uint32_t word) { return (numerator_of(word) << 20) / denominator_of(word); };
    const HostWords sorted = sorted_by_rank(race.size, [&](std::uint32_t i) { return words[i]; }, quotient);
    return run_race(
        race, [&](Library& library) { return library.sort_compare(words); }, expect_elements(sorted, race.size));
}

std::vector<Measurement> race_group_16(const Race& race) { return race_group(race, 16); }

std::vector<Measurement> race_group_1m(const Race& race) { return race_group(race, 1U << 20); }

std::vector<Measurement> race_histogram(const Race& race) {
    const auto any_bin = [](std::uint32_t i) { return static_cast<std::int32_t>(choice_at(i, histogram_bins)); };
    return race_histogram_of(race, {race.size, any_bin});
}

std::vector<Measurement> race_histogram_one(const Race& race) {
    return race_histogram_of(race, {race.size, [](std::uint32_t /*i*/) { return 100; }});
}

std::vector<Measurement> race_top_k(const Race& race) {
    constexpr std::uint32_t k = 100;
    const HostWords values = random_words(race.size);
    std::vector<std::uint32_t> largest(k);
    std::partial_sort_copy(values.data(), values.data() + race.size, largest.begin(), largest.end(), std::greater<>());
    const auto total = sum_over_indices<std::uint64_t>(race.size, [&](std::uint32_t i) { return values[i]; });

    Library& clcoll = *race.libraries.front();
    return measure({make_entry(clcoll.name(), clcoll.top_k(values, k), expect_elements(largest, k)),
                    make_entry("clcoll-sum", clcoll.sum(values), expect_value(total))},
                   race.turns);
}

std::vector<Measurement> race_segments(const Race& race) { return race_segments_of(race, skewed_offsets(race.size)); }

std::vector<Measurement> race_even_segments(const Race& race) {
    std::vector<std::int32_t> offsets;
    for (std::uint32_t start = 0; start < race.size; start += 256) offsets.push_back(static_cast<std::int32_t>(start));
    offsets.push_back(static_cast<std::int32_t>(race.size));
    return race_segments_of(race, offsets);
}

} // namespace bench
