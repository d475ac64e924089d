// The map, compaction and reduction kernels at every tile edge, for each element width and device shape.

#include "support/checks.hpp"
#include "support/structs.hpp"

#include <algorithm>
#include <numeric>

using namespace clcoll;
using namespace test;

namespace {

using Affine = std::pair<unsigned, unsigned>;

/// Keys lie in [0, 100), so a threshold is the percentage that a filter keeps.
template <class T>
std::vector<T> samples(std::int64_t n) {
    return tabulate(n, [](std::int64_t i) {
        const std::uint32_t bits = scrambled(i);
        if constexpr (std::same_as<T, Padded>) {
            const auto level = static_cast<short>(bits >> 17);
            return Padded{
                static_cast<char>(bits % 100), bits * 0.5, bits % 3 == 0, {level, 7, static_cast<short>(-level)}};
        } else {
            return static_cast<T>(bits % 100);
        }
    });
}

auto key_below(int threshold) {
    return [threshold](const auto& x) {
        if constexpr (requires { x.tag; }) {
            return x.tag < threshold;
        } else {
            return cast<int>(x) < threshold;
        }
    };
}

constexpr auto change = [](auto x) {
    if constexpr (requires { x.tag; }) {
        x.tag ^= 1, x.weight *= 3, x.flag = !x.flag, x.levels[0] -= x.levels[1];
    } else {
        x = x * 3 + 1;
    }
    return x;
};

template <class T>
std::int64_t total(const std::vector<T>& values) {
    return std::accumulate(values.begin(), values.end(), std::int64_t{0},
                           [](std::int64_t sum, T x) { return sum + static_cast<std::int64_t>(x); });
}

template <class T>
void check_map_and_compaction(const std::vector<std::int64_t>& sizes) {
    for (const std::int64_t n : sizes) {
        CAPTURE(n);
        const std::vector<T> host = samples<T>(n);
        const CLArray<T> device(host);
        CHECK_RESULT(device.map(change), mapped(host, change));
        for (const int threshold : {0, 1, 50, 100}) {
            CAPTURE(threshold);
            CHECK_RESULT(device.filter(key_below(threshold)), filtered(host, key_below(threshold)));
        }
    }
}

template <class T>
void check_sum_and_extremes(const std::vector<std::int64_t>& sizes) {
    for (const std::int64_t n : sizes) {
        CAPTURE(n);
        std::vector<T> host = samples<T>(n);
        if (n > 0) host.back() = 101; // The end is what a wrong bound loses.
        const CLArray<T> device(host);
        CHECK(is_close(static_cast<double>(device.sum().get()), static_cast<double>(total(host)),
                       std::floating_point<T> ? 1e-6 : 0));
        if (n == 0) continue;
        CHECK_RESULT(device.max(), 101);
        CHECK_RESULT(device.argmin(), std::ranges::min_element(host) - host.begin());
    }
}

void check_ordered_reduce(const std::vector<std::int64_t>& sizes) {
    const auto keep = [](auto f) { return (f.second & 3U) != 0U; };
    const Affine init{3, 5};
    for (const std::int64_t n : sizes) {
        CAPTURE(n);
        // Odd factors, so that the product never collapses to zero.
        const auto host = tabulate(n, [](std::int64_t i) { return Affine{scrambled(i) | 1, scrambled(-i)}; });
        const std::vector<Affine> kept = filtered(host, keep);
        const CLArray<Affine> device(host);
        CHECK_RESULT(device.reduce(init, compose), std::accumulate(host.begin(), host.end(), init, compose));
        CHECK_RESULT(device.filter(keep).reduce(init, compose),
                     std::accumulate(kept.begin(), kept.end(), init, compose));
    }
}

/// Each skeleton once, for a context that differs from the usual one.
void check_each_skeleton(const std::vector<std::int64_t>& sizes) {
    check_map_and_compaction<int>(sizes);
    check_ordered_reduce(sizes);
    CHECK_RESULT(iota(1, 1001).sum(), 500'500);
}

} // namespace

TEST_CASE("map and compaction, for each element width", "[skeletons][kernels]") {
    check_map_and_compaction<std::uint8_t>(edge_sizes());
    check_map_and_compaction<std::int16_t>(edge_sizes());
    check_map_and_compaction<float>(edge_sizes());
    check_map_and_compaction<std::int64_t>(edge_sizes());
    check_map_and_compaction<Padded>(edge_sizes());
}

TEST_CASE("sum and extremes, for each element width", "[skeletons][kernels]") {
    check_sum_and_extremes<std::uint8_t>(edge_sizes());
    check_sum_and_extremes<std::int16_t>(edge_sizes());
    check_sum_and_extremes<float>(edge_sizes());
    check_sum_and_extremes<std::int64_t>(edge_sizes());
}

TEST_CASE("reduce folds in order", "[skeletons][kernels]") { check_ordered_reduce(edge_sizes()); }

TEST_CASE("millions of elements", "[skeletons][kernels]") {
    // Enough for several groups of the usual size, which is all that the simulator can do.
    const std::vector<std::int64_t> sizes = is_simulated() ? std::vector<std::int64_t>{33'001} : large_sizes();
    check_map_and_compaction<float>(sizes);
    check_sum_and_extremes<float>(sizes);
    check_ordered_reduce(sizes);
}

TEST_CASE("slices that start off a vector boundary", "[skeletons][kernels]") {
    for (const std::int64_t n : edge_sizes()) {
        const std::int64_t offset = 1 + n % 15;
        CAPTURE(n, offset);
        const std::vector<std::int16_t> whole = samples<std::int16_t>(offset + n + 9);
        const std::vector<std::int16_t> part(whole.begin() + offset, whole.begin() + offset + n);
        CLArray<std::int16_t> device(whole);
        const CLView<std::int16_t> slice = device.slice(offset, offset + n);
        CHECK_RESULT(slice.map(change), mapped(part, change));
        CHECK_RESULT(slice.filter(key_below(50)), filtered(part, key_below(50)));
        CHECK_RESULT(slice.sum(), total(part));

        std::vector<std::int16_t> overwritten = whole;
        std::ranges::transform(part, overwritten.begin() + offset, change);
        device.assign(offset, slice.map(change));
        CHECK_RESULT(device, overwritten);
    }
}

TEST_CASE("lengths that only the device knows", "[skeletons][kernels]") {
    for (const std::int64_t n : edge_sizes()) {
        CAPTURE(n);
        std::vector<int> host = samples<int>(n);
        std::vector<int> diluted(host.size() * 2 + 77, 1000);
        for (std::size_t i = 0; i < host.size(); ++i) diluted[2 * i + 1] = host[i];
        const CLArray<int> device = CLArray<int>(diluted).filter(key_below(100));

        // All enqueued before the first read, which could tell the host the length.
        const CLArray<int> changed = device.map(change);
        const CLArray<int> small = device.filter(key_below(50));
        const CLArray<int> reversed = device.reverse();
        CHECK_RESULT(device.sum(), total(host));
        CHECK_RESULT(changed, mapped(host, change));
        CHECK_RESULT(small, filtered(host, key_below(50)));
        std::ranges::reverse(host);
        CHECK_RESULT(reversed, host);
    }
}

TEST_CASE("presence masks", "[skeletons][kernels]") {
    for (const std::int64_t n : edge_sizes()) {
        CAPTURE(n);
        const std::vector<int> host = samples<int>(n);
        const CLFilteredArray<int> masked = CLArray<int>(host).filter(key_below(30)).map(change);
        const std::vector<int> expected = mapped(filtered(host, key_below(30)), change);
        CHECK_RESULT(masked.presence(), mapped(host, key_below(30)));
        CHECK_RESULT(masked.count(), std::ssize(expected));
        CHECK_RESULT(masked.compact(), expected);
    }
}

TEST_CASE("small groups", "[skeletons][kernels]") {
    for (const std::int64_t group_size : {1, 12, 64}) {
        CAPTURE(group_size);
        const FreshContext context({.max_group_size = group_size});
        std::vector<std::int64_t> sizes;
        for (std::int64_t tile = group_size; tile <= affordable(group_size << 12); tile *= is_simulated() ? 16 : 2) {
            sizes.insert(sizes.end(), {tile - 1, tile, tile + 1});
        }
        check_each_skeleton(sizes);
    }
}

TEST_CASE("little local memory", "[skeletons][kernels]") {
    const FreshContext context({}, device_with_local_memory(4096));
    check_map_and_compaction<Padded>({1, 1025, affordable(70'001)});
}

TEST_CASE("other vector widths", "[skeletons]") {
    for (const int lanes : {1, 4, 8, 16}) {
        CAPTURE(lanes);
        const FreshContext context({}, device_with_float_lanes(lanes));
        check_map_and_compaction<float>(edge_sizes());
        check_sum_and_extremes<float>(edge_sizes());
        if (lanes == 8) check_map_and_compaction<std::int64_t>(edge_sizes()); // AVX2 packs these as pairs of words.
    }
}

TEST_CASE("vendor kernels agree with their portable twins", "[skeletons]") {
    const Context portable = new_context({.portable_kernels = true});
    for (const std::int64_t n : large_sizes()) {
        CAPTURE(n);
        const std::vector<int> host = samples<int>(n);
        const CLArray<int> tuned(host);
        const CLArray<int> twin = tuned.to(portable);
        for (const int threshold : {1, 50, 99}) {
            const std::vector<int> expected = filtered(host, key_below(threshold));
            CHECK_RESULT(tuned.filter(key_below(threshold)), expected);
            CHECK_RESULT(twin.filter(key_below(threshold)), expected);
        }
        CHECK_RESULT(twin.sum(), tuned.sum().get());
        CHECK_FALSE(contains(twin.filter(key_below(50)).explain(), "asm volatile"));
    }
}

TEST_CASE("outputs that are written past the cache", "[skeletons]") {
    const FreshContext context({}, device_without_cache());
    const auto widths = [](auto i) { return std::tuple{cast<std::uint8_t>(i), cast<float>(i), i * 3}; };
    const auto expected = tabulate(100'003, widths);
    CLArray all = iota(std::ssize(expected)).map(widths);
    CHECK_RESULT(all, expected);
    for (const std::int64_t offset : {1, 16}) {
        all.assign(offset, iota(offset, std::ssize(expected)).map(widths));
        CHECK_RESULT(all, expected);
    }
}
