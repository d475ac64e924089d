// atomic_add, atomic_min and atomic_max.

#include "support/checks.hpp"
#include "support/structs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

/// Bins for each atomic, with a copy on the host.
template <class T>
struct Bins {
    explicit Bins(Long n) : sums(static_cast<std::size_t>(n), 3), lows(sums), highs(sums) {}

    /// Whole numbers, so that float sums are exact. Integers use their top bits and their sign.
    static auto value(const auto& bits) {
        const auto small = cast<T>(cast<int>(bits % 9) - 4);
        if constexpr (std::integral<T>) {
            return small * (T{1} << (sizeof(T) * 8 - 20)) + 1;
        } else {
            return small;
        }
    }

    void update(Expr<Long> bin, Expr<unsigned> bits) {
        atomic_add(device_sums, bin, value(bits));
        atomic_min(device_lows, bin, value(bits));
        atomic_max(device_highs, bin, value(bits));
    }

    void update_on_host(std::size_t bin, unsigned bits) {
        const T x = value(bits);
        sums[bin] += x;
        lows[bin] = std::min(lows[bin], x);
        highs[bin] = std::max(highs[bin], x);
    }

    void check() const {
        CHECK_RESULT(device_sums, sums);
        CHECK_RESULT(device_lows, lows);
        CHECK_RESULT(device_highs, highs);
    }

    std::vector<T> sums, lows, highs;
    CLArray<T> device_sums = CLArray<T>(sums), device_lows = CLArray<T>(lows), device_highs = CLArray<T>(highs);
};

} // namespace

TEST_CASE("atomics of all six types agree with a plain loop", "[atomics][kernels]") {
    // Few items or many bins update the arrays themselves, and the others copies.
    using Sizes = std::vector<std::pair<Long, Long>>;
    for (const auto& sizes : is_simulated()
                                 ? Sizes{{67, 5}}
                                 : Sizes{{3, 5}, {100'003, 1}, {300'007, 37}, {200'003, 8192}, {50'001, 8193}}) {
        const Long n = sizes.first, count = sizes.second;
        CAPTURE(n, count);
        const std::vector<unsigned> bits = tabulate(n, scrambled);
        const auto places = mapped(bits, [count](unsigned x) { return (x >> 8) % count; });
        const CLArray<unsigned> device_bits(bits);
        const CLArray<Long> device_places(places);
        std::tuple all{Bins<int>(count),           Bins<unsigned>(count), Bins<Long>(count),
                       Bins<std::uint64_t>(count), Bins<float>(count),    Bins<double>(count)};
        const auto for_all = [&all](const auto& f) { std::apply([&](auto&... bins) { (f(bins), ...); }, all); };
        parallel_for(n, [&](auto i) { for_all([&](auto& bins) { bins.update(device_places[i], device_bits[i]); }); });
        for_all([&](auto& bins) {
            for (std::size_t i = 0; i < bits.size(); ++i)
                bins.update_on_host(static_cast<std::size_t>(places[i]), bits[i]);
            bins.check();
        });
    }
}

TEST_CASE("a GPU's groups keep copies of those accumulators that fit", "[atomics][kernels]") {
    const Long rows = is_simulated() ? 13 : 3001;
    const Long columns = 211;
    // Odd lengths put a wide type after a narrow one. The second device has room for none but the shortest.
    for (const Long local_bytes : {32 << 10, 1 << 10}) {
        const FreshContext context({}, gpu_with_local_memory(local_bytes));
        CLArray<int> counts(3);
        CLArray<double> sums(67);
        CLArray<unsigned> bits(1, ~0U);
        CLArray<float> highs(2049);
        parallel_for({rows, columns}, [&](auto i, auto j) {
            loop(i % 3).for_each([&](auto) { atomic_add(counts, j % 3, 1); });
            atomic_add(sums, (i + j) % 67, j - 100);
            bits[0] &= ~(1U << cast<unsigned>(j % 20));
            if (j % 2 == 0) atomic_max(highs, (i * columns + j) % 2049, cast<float>(i));
        });

        std::vector<int> right_counts(3);
        std::vector<double> right_sums(67);
        std::vector<float> right_highs(2049);
        for (std::size_t position = 0; std::cmp_less(position, rows * columns); ++position) {
            const std::size_t i = position / columns, j = position % columns;
            right_counts[j % 3] += static_cast<int>(i % 3);
            right_sums[(i + j) % 67] += static_cast<double>(j) - 100;
            if (j % 2 == 0) right_highs[position % 2049] = static_cast<float>(i);
        }
        CHECK_RESULT(counts, right_counts);
        CHECK_RESULT(sums, right_sums);
        CHECK_RESULT(bits, {~0U << 20});
        CHECK_RESULT(highs, right_highs);
    }
}

TEST_CASE("atomics give each item a different old value", "[atomics][kernels]") {
    const Long n = is_simulated() ? 67 : 50'003;
    CLArray<int> next{0};
    CLArray<double> next_real{0};
    CLArray<Particle> total{{1, 1, 1}};
    CLArray<Long> taken(tabulate(n, [](Long) { return Long{-1}; }));
    CLArray<Long> tickets = taken;
    parallel_for(n, [&](auto i) {
        if (i % 3 != 0) taken[atomic_add(next, 0, 1)] = i;
        tickets[i] = cast<Long>(atomic_add(next_real, 0, 1));
        atomic_add(total, 0, make<Particle>(1, -2, i % 2));
    });
    const auto sorted = [](const CLArray<Long>& array) {
        std::vector<Long> values = array.to_vector();
        std::ranges::sort(values);
        return values;
    };
    std::vector<Long> expected = tabulate(n, [](Long i) { return i % 3 != 0 ? i : -1; });
    std::ranges::sort(expected);
    CHECK_RESULT(sorted(taken), expected);
    CHECK_RESULT(sorted(tickets), tabulate(n, [](Long i) { return i; }));
    const auto items = static_cast<float>(n);
    CHECK_RESULT(total, {{1 + items, 1 - 2 * items, 1 + std::floor(items / 2)}});
}

TEST_CASE("a NaN wins, and a bin that nothing updates keeps its bits", "[atomics]") {
    for (const Long n : {5, 300'001}) {
        const std::vector<float> first{1, not_a_number, -0.0f, infinity};
        CLArray<float> sums(first), lows(first), highs(first);
        parallel_for(n, [&](auto i) {
            const auto x = select(i == 2, not_a_number, 2.0f);
            atomic_add(sums, i % 2, x);
            atomic_min(lows, i % 2, x);
            atomic_max(highs, i % 2, x);
        });
        for (const CLArray<float>& bins : {sums, lows, highs})
            CHECK_RESULT(bins, {not_a_number, not_a_number, -0.0f, infinity});
    }
}

TEST_CASE("sums of zeros have the sign that a plain loop gives", "[atomics][kernels]") {
    for (const Device& device : {profile_device(), device_posing_as_gpu()}) {
        const FreshContext context({}, device);
        CLArray<float> sums(3, -0.0F);
        CLArray<double> wide_sums(3, -0.0);
        const CLArray<float> terms{0.0F, -0.0F};
        parallel_for(affordable(300'001), [&](auto i) {
            atomic_add(sums, i % 2, terms[i % 2]);
            atomic_add(wide_sums, i % 2, terms[i % 2]);
        });
        const auto is_negative = [](auto x) { return static_cast<int>(std::signbit(x)); };
        CHECK_RESULT(mapped(sums.to_vector(), is_negative), {0, 1, 1});
        CHECK_RESULT(mapped(wide_sums.to_vector(), is_negative), {0, 1, 1});
    }
}

namespace {

/// What the two extremes make of a 5 and each of `values`.
template <class T, class V>
void check_clamping(const std::vector<V>& values, const std::vector<T>& least, const std::vector<T>& greatest) {
    const CLArray<V> given(values);
    CLArray<T> lows(given.size(), 5), highs(given.size(), 5);
    parallel_for(given.size(), [&](auto i) {
        atomic_min(lows, i, given[i]);
        atomic_max(highs, i, given[i]);
    });
    CHECK_RESULT(lows, least);
    CHECK_RESULT(highs, greatest);
}

} // namespace

TEST_CASE("an extreme is not won by a value that wraps round", "[atomics]") {
    constexpr int low = std::numeric_limits<int>::min(), high = std::numeric_limits<int>::max();
    constexpr Long longest = std::numeric_limits<Long>::max();
    check_clamping<int, Long>({Long{1} << 32, longest, -(Long{1} << 32) + 7, -3, 9}, {5, 5, low, -3, 5},
                              {high, high, 5, 5, 9});
    check_clamping<int, unsigned>({~0U, 3}, {5, 3}, {high, 5});
    check_clamping<unsigned, int>({-1, 9}, {0, 5}, {5, 9});
    check_clamping<Long, std::uint64_t>({~0ULL, 3}, {5, 3}, {longest, 5});
    check_clamping<int, float>({infinity, -infinity, not_a_number, 0x1p31F, 4.5F}, {5, low, 5, 5, 4},
                               {high, 5, 5, high, 5});
    check_clamping<int, half>({half(infinity), half(-2)}, {5, -2}, {high, 5});

    CLArray<int> least{5};
    parallel_for(1, [&](auto i) { atomic_min(least, i, longest); });
    CHECK_RESULT(least, {5});
}
