#include "support/checks.hpp"

#include "inspect/watching/recorder.hpp"

#include <algorithm>
#include <functional>
#include <utility>

using namespace clcoll;
using detail::inspect::Samples;
using detail::inspect::Watched;

namespace {

/// Each is an element, its steps, and the value.
using Records = std::vector<std::vector<double>>;

Watched watched(const std::string& name) {
    for (const Watched& one : detail::inspect::open_recorder()->watched()) {
        if (one.site.name == name) return one;
    }
    FAIL("nothing was recorded of " << name);
    return {};
}

Records records_of(const Samples& run) {
    Records records;
    for (std::size_t k = 0; k < run.values.size(); ++k) {
        const std::span place = std::span(run.places).subspan(k * run.width(), run.width());
        records.emplace_back(place.begin(), place.end()).push_back(run.values[k]);
    }
    std::ranges::stable_sort(records, {}, [](const std::vector<double>& record) { return record[0]; });
    return records;
}

Records latest(const std::string& name) { return records_of(watched(name).runs.at(watched(name).runs.size() - 1)); }

/// Watches the odd elements, of which the one at `pole` gives 0 / 0.
CLView<float> ratios(std::int64_t n, std::int64_t pole) {
    return iota(n).map([pole](auto i) -> Expr<float> {
        if ((i & 1) == 0) return 0;
        return watch("ratio", cast<float>(i) * cast<float>(i - pole) / cast<float>(i - pole));
    });
}

CLView<std::int64_t> sums_of_products(std::int64_t n, int side) {
    return iota(n).map([side](auto i) {
        const auto row = [&](auto y) {
            const auto product = [&](auto x) { return watch("product", i * y * x); };
            return loop(side).filter([](auto x) { return x != 1; }).map(product).sum();
        };
        const auto halve = [](auto v) { return watch("halved", v >> 1); };
        auto total = loop(-1, side - 1).map(row).sum() + while_loop(i, [](auto v) { return v > 0; }, halve);
        for (const int k : {7, 5}) total += watch("unrolled", i * k);
        return total;
    });
}

} // namespace

TEST_CASE("watch gives its value, and leaves the kernel as it was", "[watch]") {
    const CLArray<float> x{1, 2, 3};
    const auto with = [](auto v) {
        const auto term = [&](auto k) { return watch("term", v * k); };
        return watch("v", v) > 1 ? watch("sum", loop(4).map(term).sum()) : v;
    };
    const auto without = [](auto v) { return v > 1 ? loop(4).map([&](auto k) { return v * k; }).sum() : v; };
    const std::string plain = x.map(without).explain();
    CHECK(x.map(with).explain() == plain);
    CHECK(watch("plain", std::pair(2, 0.5f)) == std::pair(2, 0.5f));

    const Report report;
    CHECK(x.map(with).explain() == plain);
    CHECK(detail::inspect::open_recorder()->watched().empty());
}

TEST_CASE("a watch records where filters and branches reach it, used or not", "[watch][simulated]") {
    const test::OneDevice one_run_for_each_launch;
    const CLArray<int> x{5, -1, 8, 3, -6, 12};
    // Made before the report, and run while it is open.
    const CLView<int> view = x.filter([](auto v) { return watch("tested", v) > 0; }).map([](auto v) {
        watch("pair", std::pair(v + 1, cast<float>(v) / 2));
        if (v > 100) watch("never", v);
        return v > 6 ? watch("large", v * 10) : v;
    });
    const test::Meter meter;
    CHECK_RESULT(view.sum(), 208);
    CHECK(meter(&Stats::launches) == 1);

    const Report report;
    CHECK_RESULT(view.sum(), 208);
    CHECK(latest("tested") == Records{{0, 5}, {1, -1}, {2, 8}, {3, 3}, {4, -6}, {5, 12}});
    CHECK(latest("pair[0]") == Records{{0, 6}, {2, 9}, {3, 4}, {5, 13}});
    CHECK(latest("pair[1]") == Records{{0, 2.5}, {2, 4}, {3, 1.5}, {5, 6}});
    CHECK(latest("large") == Records{{2, 80}, {5, 120}});
    CHECK(watched("never").run_count == 1);
    CHECK(watched("never").total.reached == 0);
    CHECK(watched("large").site.file == __FILE__);
}

TEST_CASE("a watch in loops records each element at each step", "[watch][simulated]") {
    const test::OneDevice one_run_for_each_launch;
    const Report report;
    CHECK_RESULT(sums_of_products(3, 3), {0, 12, 24});
    Records products;
    for (const double i : {0, 1, 2}) {
        for (const double y : {-1, 0, 1}) {
            for (const double x : {0, 2}) products.push_back({i, y, x, i * y * x});
        }
    }
    CHECK(latest("product") == products);
    CHECK(latest("halved") == Records{{1, 0, 0}, {2, 0, 1}, {2, 1, 0}});
    CHECK(latest("unrolled") == Records{{0, 0}, {0, 0}, {1, 7}, {1, 5}, {2, 14}, {2, 10}});
}

TEST_CASE("watching a parallel_for sees its stores, and repeats none", "[watch][simulated]") {
    CLArray<int, 2> cells({2, 3}, 10);
    CLArray<int> visits(1);
    const CLArray<int> table{7};
    const Report report;
    parallel_for({2, 3}, [&](auto row, auto column) {
        cells(row, column) += cast<int>(row * column);
        watch("stored", cells(row, column));
        atomic_add(visits, 0, 1);
        // Its bad indices must not spoil the results.
        watch("looked up", table[column]);
    });
    CHECK_RESULT(cells, {10, 10, 10, 10, 11, 12});
    CHECK_RESULT(visits, {6});
    CHECK(latest("stored") == Records{{0, 10}, {1, 10}, {2, 10}, {3, 10}, {4, 11}, {5, 12}});
    CHECK(watched("stored").runs[0].columns == 3);
    CHECK(watched("looked up").runs.at(0).has_failed);
}

TEST_CASE("too many values are sampled, and a lone NaN is still counted", "[watch]") {
    const test::OneDevice one_run_for_each_launch;
    const Report report("", {.max_samples = 1000});
    // Every second element would be the natural sample of 4000, and holds no odd one.
    for (const std::int64_t n : {4000, 1'000'000}) {
        ratios(n, 3331).wait();
        const Samples run = watched("ratio").runs.back();
        CHECK(run.tally.reached == n / 2);
        CHECK(run.tally.nans == 1);
        CHECK(run.tally.first_not_finite == 3331);
        std::vector<std::int64_t> expected;
        for (std::int64_t i = run.sampling.stride; i < n; i += 2 * run.sampling.stride) expected.push_back(i);
        std::vector<std::int64_t> elements = run.places;
        std::ranges::sort(elements);
        CHECK(elements == expected);
        CHECK((run.size() > 500 && run.size() <= 1000));
    }

    sums_of_products(3, 200).wait();
    const Samples run = watched("product").runs.at(0);
    const auto step = static_cast<double>(run.sampling.step_stride);
    CHECK(run.tally.reached == 119'400);
    CHECK(run.sampling.stride == 1);
    CHECK((run.size() > 500 && run.size() <= 1000));
    CHECK(std::ranges::all_of(records_of(run), [&](const std::vector<double>& r) {
        return std::fmod(r[1], step) == 0 && std::fmod(r[2], step) == 0 && r[3] == r[0] * r[1] * r[2];
    }));
}

TEST_CASE("of many runs an even spread is kept, and the first with a NaN", "[watch]") {
    const test::OneDevice one_run_for_each_launch;
    const Report report;
    for (int run = 0; run < 50; ++run) ratios(8, run < 37 ? -1 : 5).wait();
    const Watched ratio = watched("ratio");
    CHECK(ratio.run_count == 50);
    CHECK(ratio.total.nans == 13);
    CHECK(ratio.first_bad_run == 37);
    CHECK(ratio.total.first_not_finite == 5);
    CHECK(test::mapped(ratio.runs, std::mem_fn(&Samples::run)) ==
          std::vector<std::int64_t>{0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 37, 40, 44, 48});
}

TEST_CASE("a slice records its own elements, and a reversed view is shown whole", "[watch]") {
    const test::OneDevice one_run_for_each_launch;
    const Report report;
    ratios(8, -1).slice(2, 6).wait();
    CHECK(latest("ratio") == Records{{3, 3}, {5, 5}});
    CHECK_FALSE(watched("ratio").runs.back().is_table);
    ratios(4, -1).reverse().wait();
    CHECK(latest("ratio") == Records{{1, 1}, {3, 3}});
    CHECK(watched("ratio").runs.back().is_table);
}

TEST_CASE("the parts on several devices keep the element numbers of the whole", "[watch]") {
    const ScopedContext use(Context(std::vector{test::profile_device(), test::profile_device()}));
    const Report report;
    constexpr std::int64_t side = 1024;
    const CLArray<std::int64_t> numbers = iota(side * side).map([](auto i) { return watch("map", i); });
    const CLArray<std::int64_t, 2> same =
        numbers.reshape({side, side}).stencil(1, Boundary::clamp, [](auto at) { return watch("stencil", at(0, 0)); });
    for (const char* name : {"map", "stencil"}) {
        const std::vector<Samples> runs = watched(name).runs;
        REQUIRE(runs.size() == 2);
        CHECK(runs[0].first + runs[1].first == side * side / 2);
        for (const Samples& run : runs) {
            CHECK(run.whole == side * side);
            CHECK(std::ranges::equal(run.places, run.values));
        }
    }
}

TEST_CASE("an operator is recorded as a serial loop would call it", "[watch]") {
    const test::OneDevice one_run_for_each_launch;
    const Report report;
    const auto join = [](auto a, auto b) { return watch("partial", a + b); };
    const CLArray<int> x{1, 2, 4, 8, 16, 32};
    const auto doubled = x.map([](auto v) { return watch("doubled", 2 * v); });

    CHECK_RESULT(doubled.filter([](auto v) { return v != 8; }).reduce(100, join), 218);
    CHECK(latest("partial") == Records{{0, 102}, {1, 106}, {3, 122}, {4, 154}, {5, 218}});
    CHECK(watched("doubled").run_count == 1);

    CHECK_RESULT(x.inclusive_scan(join), {1, 3, 7, 15, 31, 63});
    CHECK(latest("partial") == Records{{1, 3}, {2, 7}, {3, 15}, {4, 31}, {5, 63}});

    CHECK_RESULT(x.reduce_segments(CLArray{1, 3, 3, 5}, 100, join), {106, 100, 124});
    CHECK(latest("partial") == Records{{1, 102}, {2, 106}, {3, 108}, {4, 124}});

    CHECK_RESULT(x.reshape({2, 3}).reduce_axis(0, 100, join), {109, 118, 136});
    CHECK(latest("partial") == Records{{0, 101}, {1, 109}, {2, 102}, {3, 118}, {4, 104}, {5, 136}});

    // Long enough for a CPU's tables, whose own calls come in another order.
    const auto ones = iota(5000).map([](auto i) { return make<std::pair<int, int>>(i & 1, 1); });
    CHECK_RESULT(ones.reduce_by_key(join).get<1>(), {2500, 2500});
    const Records by_key = latest("partial");
    REQUIRE(by_key.size() == 4998);
    CHECK(Records{by_key[2498], by_key[2499]} == Records{{2499, 2500}, {2501, 2}});
    CHECK(watched("partial").run_count == 5);
}

TEST_CASE("an operator is recorded on each part", "[watch]") {
    const Report report;
    CHECK_RESULT(iota(1000).reduce(0, [](auto a, auto b) { return a + watch("joined", b); }), 499'500);
    CHECK(watched("joined").total.reached == 1001 - test::device_count());
}

TEST_CASE("a comparator is recorded on neighbours in sorted order", "[watch]") {
    const test::OneDevice one_run_for_each_launch;
    const Report report;
    const auto less = [](auto a, auto b) { return watch("gap", b - a) > 0; };
    CHECK_RESULT(CLArray{7, 1, 15, 3}.sort(less), {1, 3, 7, 15});
    CHECK(latest("gap") == Records{{1, 2}, {2, 4}, {3, 8}});
    CHECK_RESULT(CLArray{7, 1, 4}.argsort(less), {1, 2, 0});
    CHECK(latest("gap") == Records{{1, 3}, {2, 3}});
}

TEST_CASE("what cannot be recorded is told, and still computed", "[watch]") {
    const Report report;
    const test::FreshContext small({.memory_limit = test::mebibyte});
    CHECK(ratios(1'000'000, -1).filter([](auto x) { return x > 0; }).count().get() == 500'000);
    const Watched ratio = watched("ratio");
    REQUIRE_FALSE(ratio.remarks.empty());
    for (const std::string& remark : ratio.remarks) CHECK(test::contains(remark, "memory_limit"));
}

TEST_CASE("plain values are recorded in the order of their calls", "[watch]") {
    const Report report("", {.max_samples = 100});
    std::vector<int> few{3, 1, 2};
    clcoll::transform(few, few.begin(), [](auto x) { return watch("doubled", 2 * x); });
    CHECK(records_of(watched("doubled").plain.value()) == Records{{0, 6}, {1, 2}, {2, 4}});

    for (int k = 0; k < 10'000; ++k) watch("inverse", 1.0 / (k - 7777));
    const Samples calls = watched("inverse").plain.value();
    CHECK(calls.tally.reached == 10'000);
    CHECK(calls.tally.infinities == 1);
    CHECK(calls.tally.first_not_finite == 7777);
    CHECK(calls.size() == (9999 / calls.sampling.stride + 1));
    CHECK((calls.size() > 25 && calls.size() <= 100));
}

TEST_CASE("a report refuses bad options, a second report and a bad path", "[watch]") {
    CHECK_ERROR(UsageError, "max_samples 0", Report("", {.max_samples = 0}));
    CHECK_ERROR(UsageError, "max_samples 16777217", Report("", {.max_samples = (1 << 24) + 1}));
    CHECK_ERROR(UsageError, "max_events 20001", Report("", {.max_events = 20'001}));
    Report report;
    CHECK_ERROR(UsageError, "another close()", Report());
    CHECK(detail::inspect::is_open());
    CHECK_ERROR(UsageError, "/dev/null/out.html directory", report.save("/dev/null/out.html"));
    CHECK_ERROR(UsageError, "/dev/full space", report.save("/dev/full"));
    CHECK_ERROR(TraceError, "watch", iota(3).map([&](auto i) { return report.plot(iota(3)), i; }));
    report.close();
    CHECK_FALSE(detail::timeline::is_on());
    CHECK_NOTHROW(Report());
}
