// Items of a parallel_for that update one element lose nothing.

#include "support/checks.hpp"
#include "support/structs.hpp"

#include <utility>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

constexpr int bins = 13;

std::vector<int> keys_of(Long n) {
    return tabulate(n, [](Long i) { return static_cast<int>(scrambled(i) % bins); });
}

/// Runs `body(target, key, i)` on the device and in a loop, and gives how often the host waited for the device's run.
template <class T, class Body>
Long check_update(std::vector<T> expected, const std::vector<int>& keys, const Body& body) {
    CLArray<T> target(expected);
    const CLArray<int> stored(keys);
    const Meter meter;
    parallel_for(stored.size(), [&](auto i) { body(target, stored[i], i); });
    const Long waits = meter(&Stats::host_waits);
    for (Long i = 0; i < std::ssize(keys); ++i) body(expected, keys[i], i);
    CHECK_RESULT(target, expected);
    return waits;
}

} // namespace

TEST_CASE("counting through an index from data, or a fixed one, loses nothing", "[shared_updates][kernels][parts]") {
    const std::vector<int> keys = keys_of(affordable(300'000));
    const std::vector<int> zeros(bins);
    const Long counting = check_update(zeros, keys, [](auto& h, auto key, auto) { ++h[key]; });
    const Long totalling = check_update(zeros, keys, [](auto& t, auto key, auto) {
        t[0] += 1;
        if (key > 5) t[1] -= key;
    });
    CHECK_ON_ONE_DEVICE(counting + totalling == 0);
}

TEST_CASE("extremes, bits, floats and fields are updated atomically too", "[shared_updates][kernels]") {
    const std::vector<int> keys = keys_of(affordable(100'000));
    Long waits = check_update(std::vector<Long>(bins), keys, [](auto& m, auto key, auto i) {
        if (i % 1000 > m[key]) m[key] = i % 1000;
    });
    waits += check_update(std::vector<unsigned>(bins), keys,
                          [](auto& bits, auto key, auto i) { bits[key] ^= cast<unsigned>(i) * 0x9e3779b9U; });
    waits += check_update(std::vector<float>(bins, 500), keys, [](auto& m, auto key, auto i) {
        m[key] = min(m[key], select(i % 7 == 0, not_a_number, cast<float>(i % 1000)));
    });
    waits += check_update(std::vector<Particle>(bins), keys, [](auto& sums, auto key, auto i) {
        auto& sum = sums[key];
        sum.x += 1;
        sum.v = sum.v + cast<float>(i % 4);
    });
    CHECK_ON_ONE_DEVICE(waits == 0);
}

TEST_CASE("the old and new values of a shared counter give each item a place of its own", "[shared_updates]") {
    const int n = 50'000;
    CLArray<int> next(2), before(n), after(n);
    const Meter meter;
    parallel_for(n, [&](auto i) {
        before[i] = next[i * 0]++;
        after[i] = ++next[i * 0 + 1];
    });
    CHECK_ON_ONE_DEVICE(meter(&Stats::host_waits) == 0);
    CHECK(equal(before.sort(), iota(n)).get());
    CHECK(equal(after.sort(), iota(n) + 1).get());
}

TEST_CASE("any other update gives what a loop does", "[shared_updates][kernels]") {
    const std::vector<int> keys = keys_of(affordable(30'000));
    check_update(std::vector<unsigned>(bins), keys,
                 [](auto& h, auto key, auto i) { h[key] = h[key] * 31U + cast<unsigned>(i); });
    check_update(std::vector<std::uint8_t>(bins), keys, [](auto& h, auto key, auto) { ++h[key]; });
    check_update(std::vector<int>(bins), keys, [](auto& h, auto key, auto) {
        if (h[key] < 50) h[key] += key;
    });
    check_update(tabulate(bins, [](Long k) { return k; }), keys,
                 [](auto& a, auto key, auto i) { std::swap(a[key], a[i % bins]); });
}

TEST_CASE("a record's fields all come from one item", "[shared_updates][parts]") {
    check_update(std::vector<Particle>(bins), keys_of(30'000),
                 [](auto& last, auto key, auto i) { last[key] = make<Particle>(i, -i, key); });
}

TEST_CASE("every target is put back before the items run again", "[shared_updates]") {
    const int n = 20'000;
    const CLArray<int> keys(keys_of(n));
    CLArray<int> seen(bins), distinct(1), visits(n);
    parallel_for({2, n / 2}, [&](auto row, auto column) {
        const auto i = row * (n / 2) + column;
        visits[i] += 1;
        if (seen[keys[i]] != 0) return;
        seen[keys[i]] = 1;
        distinct[0] += 1;
    });
    CHECK_RESULT(distinct, {bins});
    CHECK_RESULT(visits.minmax(), {1, 1});
}

TEST_CASE("items that never meet are not run again, and those that only mark are not watched", "[shared_updates]") {
    const int n = 10'007;
    const CLArray<int> order = iota(n) * 5 % n;
    CLArray<int> a = iota(n);
    a.wait();
    const auto square = [&](const CLArray<int>& places) {
        const Meter meter;
        parallel_for(n, [&](auto i) { a[places[i]] = a[places[i]] * a[places[i]] % 1000; });
        return meter(&Stats::launches);
    };
    const Long if_apart = square(order);
    CHECK_RESULT(a, tabulate(n, [](Long i) { return static_cast<int>(i * i % 1000); }));
    const Long if_together = square(order / 2);
    CHECK_ON_ONE_DEVICE(if_apart + 1 == if_together);

    const Long waits = check_update(std::vector<int>(bins, -1), keys_of(n), [](auto& level, auto key, auto) {
        if (level[key] < 0) level[key] = 4;
    });
    CHECK_ON_ONE_DEVICE(waits == 0);
}

TEST_CASE("rows and columns that each item has to itself need no protection", "[shared_updates]") {
    const int n = 50;
    CLArray<int> rows(std::int64_t{n} * n, 1);
    CLArray<int, 2> columns({n, n}, 1);
    const Meter meter;
    parallel_for(n, [&](auto i) {
        loop(i * n + 1, (i + 1) * n).for_each([&](auto k) { rows[k] += rows[k - 1]; });
        loop(1, n).for_each([&](auto k) { columns(k, i) += columns(k - 1, i); });
    });
    CHECK_ON_ONE_DEVICE(meter(&Stats::host_waits) == 0);
    CHECK(equal(rows, iota(n * n) % n + 1).get());
    CHECK(equal(columns.flatten(), iota(n * n) / n + 1).get());
}

TEST_CASE("an atomic addition keeps the smallest floats", "[shared_updates]") {
    const float tiny = std::numeric_limits<float>::denorm_min();
    for (const int length : {2, 20'000}) { // The longer array gets no copies.
        CLArray<float> sums(length, tiny);
        sums[0] = 0;
        parallel_for(100, [&](auto i) { atomic_add(sums, i % 2, select(i % 2 == 0, tiny, 0.0F)); });
        CHECK_RESULT(sums.take(2), {50 * tiny, tiny});
    }
}
