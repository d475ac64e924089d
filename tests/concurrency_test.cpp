// Queued work and host threads: order is kept, and nothing piles up.

#include "support/checks.hpp"
#include "support/threads.hpp"

using namespace clcoll;
using namespace test;

namespace {

constexpr int n = 1 << 20;

/// Long enough that the host runs ahead of it.
constexpr auto slow_hash = [](auto x) {
    for (int round = 0; round < 100; ++round) x = (x ^ x >> 7) * 2'654'435'761U + 1U;
    return x;
};

} // namespace

TEST_CASE("a buffer is not overwritten or reused while a kernel reads it", "[concurrency]") {
    const FreshContext context;
    const std::vector<unsigned> nines(n, 9);
    for (unsigned value = 0; value < 6; ++value) {
        CLArray<unsigned> a(n, value);
        const CLArray<unsigned> b = a.map(slow_hash);
        if (value % 3 != 0) a = 77U;
        a = CLArray<unsigned>();
        const CLArray<unsigned> c = value % 2 == 0 ? CLArray<unsigned>(n, 9U) : CLArray<unsigned>(nines);
        CHECK_RESULT(b.minmax(), {slow_hash(value), slow_hash(value)});
        CHECK_RESULT(c.minmax(), {9, 9});
    }
}

TEST_CASE("a writer waits for every reader, and a reader for the writer", "[concurrency]") {
    CLArray<unsigned> a(n, 0U);
    std::vector<CLArray<unsigned>> readers;
    unsigned value = 0;
    std::vector<unsigned> expected;
    for (int step = 0; step < 12; ++step) {
        readers.emplace_back(a.map(slow_hash));
        expected.push_back(slow_hash(value));
        if (step % 4 == 3) {
            a += 1U;
            ++value;
        }
    }
    for (std::size_t i = 0; i < readers.size(); ++i) CHECK_RESULT(readers[i].minmax(), {expected[i], expected[i]});
}

TEST_CASE("100,000 sums leave events and memory flat", "[concurrency]") {
    const FreshContext context;
    const CLArray<int> a{1, 2, 3};
    const auto run = [&a](int sums) {
        for (int batch = 0; batch < sums / 100; ++batch) {
            for (int i = 0; i < 99; ++i) a.sum().eval();
            REQUIRE(a.sum().get() == 6);
        }
    };
    run(5000);
    const Meter meter;
    const std::int64_t resident_before = resident_bytes();
    run(95'000);
    CHECK(meter(&Stats::live_events) < 256);
    CHECK(meter(&Stats::bytes_in_use) < mebibyte);
    CHECK(resident_bytes() - resident_before < 16 * mebibyte);
}

TEST_CASE("threads share one new kernel and keep their own captures", "[concurrency]") {
    const auto scaled_sum = [](int factor) {
        return iota(1000).map([factor](auto x) { return x * factor; }).sum().get();
    };
    const auto new_kernels_of = [](const auto& work) {
        const FreshContext context;
        const Meter meter;
        work();
        return meter.new_kernels();
    };
    const std::int64_t together = new_kernels_of([&] {
        CHECK_RESULT(on_eight_threads(scaled_sum), tabulate(8, [](std::int64_t factor) { return 499'500 * factor; }));
    });
    CHECK(together == new_kernels_of([&] { scaled_sum(1); }));
}

TEST_CASE("threads read one array, view and scalar while writing their own copies", "[concurrency]") {
    const CLArray<int> shared = iota(1000);
    const CLView<int> odd = shared.filter([](auto x) { return x % 2 == 1; });
    const CLScalar<int> largest = shared.max();
    const auto totals = on_eight_threads([&](int thread) {
        CLArray<int> own = shared;
        for (int step = 0; step < 50; ++step) own += thread;
        return own.sum().get() + odd.size() + odd.reverse()[0].get() + largest.get();
    });
    CHECK_RESULT(totals, tabulate(8, [](std::int64_t thread) { return 499'500 + 50'000 * thread + 500 + 999 + 999; }));
}

TEST_CASE("thousands of unread sums each keep their own value", "[concurrency]") {
    const CLArray<std::int64_t> a{1, 2, 3};
    const auto sums = tabulate(3000, [&](std::int64_t k) { return (a + (k << 33)).sum(); });
    CHECK_RESULT(mapped(sums, [](const auto& sum) { return sum.get(); }),
                 tabulate(3000, [](std::int64_t k) { return 6 + 3 * (k << 33); }));
}
