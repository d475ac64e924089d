// Operations on a context with several devices or ranks, beside plain loops. Every rank runs all of it.

#include "support/checks.hpp"
#include "support/ranks.hpp"

#include "../examples/grids/conjugate_gradients.hpp"

#include <algorithm>
#include <map>
#include <numeric>

using namespace clcoll;
using namespace test;

namespace {

using Word = std::uint32_t;
using Pair = std::pair<Word, Word>;

/// The first leave parts empty.
const std::vector<std::int64_t> lengths{0, 1, 2, 5, 40'003};

std::vector<Word> words(std::int64_t n) { return tabulate(n, scrambled); }

constexpr auto is_kept = [](auto x) { return x % 3U == 0U; };

std::int64_t within(std::int64_t i, std::int64_t n, Boundary boundary) {
    while (i < 0 || i >= n) {
        if (boundary == Boundary::zero) return -1;
        if (boundary == Boundary::clamp || n == 1) return std::clamp<std::int64_t>(i, 0, n - 1);
        if (boundary == Boundary::wrap) i += i < 0 ? n : -n;
        if (boundary == Boundary::mirror) i = i < 0 ? -i : 2 * (n - 1) - i;
    }
    return i;
}

/// 4 on the diagonal, and -1 beside it.
SparseMatrix<double> tridiagonal(int n) {
    std::vector<int> offsets{0};
    std::vector<int> columns;
    std::vector<double> values;
    for (int row = 0; row < n; ++row) {
        for (int column = std::max(row - 1, 0); column < std::min(row + 2, n); ++column) {
            columns.push_back(column);
            values.push_back(column == row ? 4 : -1);
        }
        offsets.push_back(static_cast<int>(columns.size()));
    }
    return {n, n, offsets, columns, values};
}

} // namespace

TEST_CASE("a stream and a compaction run on all parts", "[parts]") {
    for (const std::int64_t n : lengths) {
        const std::vector<Word> host = words(n);
        const std::vector<Word> kept = filtered(host, is_kept);
        const CLArray<Word> a(host);
        CHECK_RESULT(a.filter(is_kept).sum(), std::accumulate(kept.begin(), kept.end(), std::uint64_t{0}));
        CHECK_RESULT(a.filter(is_kept), kept);
        CHECK_RESULT(iota(n).filter([](auto i) { return i % 2 == 1; }).sum(), (n / 2) * (n / 2));
    }
}

TEST_CASE("reductions and scans keep their order across parts", "[parts]") {
    for (const std::int64_t n : lengths) {
        std::vector<Pair> maps = tabulate(n, [](std::int64_t i) { return Pair{scrambled(i) | 1U, scrambled(~i)}; });
        const CLArray<Pair> a(maps);
        const Pair start{3, 5};
        CHECK_RESULT(a.reduce(start, compose), std::accumulate(maps.begin(), maps.end(), start, compose));
        std::vector<Pair> scanned(maps.size());
        std::exclusive_scan(maps.begin(), maps.end(), scanned.begin(), start, compose);
        CHECK_RESULT(a.exclusive_scan(start, compose), scanned);

        std::vector<Word> sums = words(n);
        const CLArray<Word> numbers(sums);
        std::partial_sum(sums.begin(), sums.end(), sums.begin());
        CHECK_RESULT(numbers.inclusive_scan(), sums);
    }
}

TEST_CASE("sorts are stable across parts, also when all keys tie", "[parts]") {
    for (const std::int64_t n : lengths) {
        for (const Word keys : {1U, 7U, 1U << 31}) {
            std::vector<Pair> host = tabulate(n, [&](std::int64_t i) { return Pair{scrambled(i) % keys, i}; });
            const CLArray<Pair> a(host);
            std::ranges::stable_sort(host, {}, &Pair::first);
            CHECK_RESULT(a.sort_by([](auto key, auto /*value*/) { return key; }), host);

            std::map<Word, Word> totals;
            for (const auto& [key, value] : host) totals[key] += value;
            CHECK_RESULT(a.reduce_by_key(), std::vector<Pair>(totals.begin(), totals.end()));
        }
    }
}

TEST_CASE("a histogram adds up the counts of all parts", "[parts]") {
    for (const Word bins : {1U, 2U, 100U}) {
        const std::vector<Word> host = tabulate(1000, [&](std::int64_t i) { return scrambled(i) % bins; });
        CHECK_RESULT(CLArray<Word>(host).histogram(bins),
                     tabulate(bins, [&](std::int64_t bin) -> std::int64_t { return std::ranges::count(host, bin); }));
    }
}

TEST_CASE("a halo may be wider than a part, or than the array", "[parts]") {
    static constexpr int radius = 6;
    const auto ends = [](auto at) { return at(-radius) * 3U + at(1) * 5U + at(radius) + cast<Word>(at.index()); };
    for (const Boundary boundary : {Boundary::clamp, Boundary::wrap, Boundary::mirror, Boundary::zero}) {
        for (const std::int64_t n : {1, 2, 9, 1000}) {
            const std::vector<Word> host = words(n);
            const auto at = [&](std::int64_t i) {
                return within(i, n, boundary) < 0 ? 0 : host[within(i, n, boundary)];
            };
            CHECK_RESULT(CLArray<Word>(host).stencil(radius, boundary, ends), tabulate(n, [&](std::int64_t i) {
                             return at(i - radius) * 3 + at(i + 1) * 5 + at(i + radius) + static_cast<Word>(i);
                         }));
        }
    }
    const auto far = [](auto at) { return at(-4) + 10 * at(4); };
    CHECK_RESULT(CLArray{1, 2, 3}.stencil(4, Boundary::wrap, far), {23, 31, 12});
    CHECK_RESULT(CLArray{1, 2, 3}.stencil(4, Boundary::clamp, far), {31, 31, 31});
}

TEST_CASE("a huge radius takes no more transfers than a whole copy", "[parts]") {
    static constexpr int radius = 1'000'000;
    const CLArray<int> a{1, 2, 3, 4, 5};
    const Meter meter;
    CHECK_RESULT(a.stencil(radius, Boundary::clamp, [](auto at) { return at(-radius) + at(0) * 10 + at(radius); }),
                 {16, 26, 36, 46, 56});
    CHECK(meter(&Stats::bytes_uploaded) < 1000);
}

TEST_CASE("printing moves only what is shown", "[parts]") {
    const CLArray<int, 2> grid = iota(0, 90'000).reshape({300, 300});
    const Meter meter;
    std::ostringstream out;
    out << grid;
    CHECK(contains(out.str(), "[89700, 89701, 89702, ..., 89997, 89998, 89999]]"));
    CHECK(meter(&Stats::bytes_uploaded) < 1000);
}

TEST_CASE("conjugate gradients converge as on one device", "[parts]") {
    const auto solve = [] {
        constexpr int n = 3001;
        const CLArray<double> f(tabulate(n, [](std::int64_t i) { return scrambled(i) % 100 / 8.0; }));
        CLArray<double> u(n);
        const std::int64_t steps = conjugate_gradients::solve(tridiagonal(n), f, u, {1e-10, 100, 5});
        return std::pair{steps, u.to_vector()};
    };
    const auto [steps, u] = solve();
    const ScopedContext use(Context::best());
    const auto [steps_alone, u_alone] = solve();
    CHECK(steps == steps_alone);
    CHECK(std::ranges::equal(u, u_alone, [](double a, double b) { return std::abs(a - b) < 1e-12; }));
}

TEST_CASE("arrays that are cut differently are brought into line", "[parts]") {
    constexpr std::int64_t n = 999;
    const FreshContext context({.weights = std::vector<double>(device_count(), 1)});
    const CLArray<std::int64_t> last_third = iota(3 * n).filter([](auto i) { return i >= 2 * n; });
    const CLArray<std::int64_t> even = iota(n);
    CHECK(contains(last_third.explain(), "parts of 0, "));
    CHECK_RESULT(last_third - even, std::vector<std::int64_t>(n, 2 * n));
    CHECK_RESULT(even - last_third, std::vector<std::int64_t>(n, -2 * n));
}

TEST_CASE("launch_per_part gives each part its size and offset", "[parts]") {
    const Kernel number(R"(
        kernel void number(global long* out, global const long* in, long n, long offset) {
            const long i = get_global_id(0);
            if (i < n) out[i] = in[i] * 1000 + offset + i;
        })",
                        "number");
    for (const std::int64_t n : {1, 100}) {
        const FreshContext context;
        CLArray<std::int64_t> out(n);
        number.launch_per_part(out, 8, writes(out), reads(iota(n)), part_size(out), part_offset(out));
        CHECK_RESULT(out, tabulate(n, [](std::int64_t i) { return i * 1001; }));
    }
}

TEST_CASE("explain names the parts, and what collected an array", "[parts]") {
    std::vector<double> weights(device_count(), 1);
    weights[0] = 8;
    const FreshContext context({.weights = weights});
    const CLArray<int> a(7 + device_count());
    CHECK(is_close(context.shares()[0], 8.0 / (7 + device_count()), 1e-12));
    CHECK(contains((a + 1).explain(), "parts of 8, 1"));
    CHECK(contains((a + 1).explain(), "runs on all parts"));
    CHECK(contains(a.unique().explain(), "one device, where unique collected it"));
}

TEST_CASE("a failure on the last part is thrown wherever the result is read", "[parts]") {
    std::vector<int> host(1000, 1);
    host.back() = 0;
    const CLArray<int> divisors(host);
    const CLArray<int> failed = 7 / divisors;
    CHECK_ERROR(EvaluationError, "zero", failed.to_vector());
    CHECK_ERROR(EvaluationError, "zero", failed.sum().get());
    CHECK_ERROR(EvaluationError, "zero", failed.inclusive_scan().to_vector());
    CHECK_ERROR(EvaluationError, "zero", failed.sort().take(1).to_vector());
    CHECK_RESULT(divisors.sum(), 999);
}

TEST_CASE("a part that does not fit throws everywhere, and the context goes on", "[parts]") {
    std::vector<double> weights(device_count(), 1);
    weights.back() = 100;
    const FreshContext context({.memory_limit = mebibyte, .weights = weights});
    const CLArray<int> small{1, 2, 3};
    CHECK_ERROR(OutOfMemory, "", CLArray<int>(iota(0, 1 << 20)).wait());
    CHECK_RESULT(small.sum(), 6);
}

TEST_CASE("no device holds a whole array", "[parts]") {
    constexpr std::int64_t n = 3 << 17;
    const std::int64_t whole = n * 4;
    const FreshContext context({.weights = std::vector<double>(device_count(), 1)});
    const auto hashed = iota(0U, Word{n}).map([](auto i) { return i * 0x9e3779b9U; });
    // Each device then holds a share of `arrays` arrays, and scratch of less than one share more.
    const auto holds_shares_of = [&](std::int64_t arrays) {
        return context.stats().peak_bytes / local_device_count() < (arrays + 1) * whole / device_count();
    };
    hashed.filter(is_kept).sum().get();
    CHECK(holds_shares_of(0));
    hashed.filter(is_kept).eval().wait();
    CHECK(holds_shares_of(1));
}

// With a few equal ranks, an input and a result together are as large as the whole. A light rank tells them apart.
TEST_CASE("a rank with a small share never holds as much as one whole array", "[ranks]") {
    constexpr int n = 1 << 19;
    for (int light = 0; light < device_count(); ++light) {
        std::vector<double> weights(device_count(), 60);
        weights[light] = 1;
        const FreshContext context({.weights = weights});
        const CLArray<Word> a(words(n));
        a.filter(is_kept).sum().get();
        a.filter(is_kept).eval().wait();
        a.inclusive_scan().wait();
        a.sort().wait();
        a.map([](auto x) { return std::pair{x, x}; }).reduce_by_key().wait();
        (a * Stencil<Word>({1, 2, 1}, 1)).eval().wait();
        CLArray<double> u(n);
        conjugate_gradients::solve(tridiagonal(n), CLArray<double>(n, 1.0), u, {1e-2, 100, 5});
        if (own_rank() == light) CHECK(context.stats().peak_bytes < std::int64_t{n} * 4);
    }
}

TEST_CASE("only what an operation needs passes between devices", "[parts]") {
    constexpr int n = 60'000;
    const std::int64_t others = device_count() - 1;
    const CLArray<Word> a(words(n));
    const CLArray<double> x(n, 1.0);
    const SparseMatrix<double> matrix = tridiagonal(n);
    const auto received = [](const auto& work) {
        const Meter meter;
        work().wait();
        return meter(&Stats::bytes_uploaded) / local_device_count();
    };
    CHECK(received([&] { return (a * 3U + a).eval(); }) == 0);
    CHECK(received([&] { return a.filter(is_kept).eval(); }) == 0);
    CHECK(received([&] { return a.sum(); }) <= 16 * others);
    CHECK(received([&] { return a.inclusive_scan(); }) <= 4 * others);
    CHECK(received([&] { return (a * Stencil<Word>({1, 2, 1}, 1)).eval(); }) <= 8);
    CHECK(received([&] { return (matrix * x).eval(); }) <= 16);

    CHECK(received([&] { return a.reverse().eval(); }) <= 4 * n * std::ranges::max(Context::current().shares()) + 4);

    const auto look_up = [&] { return a.map([&](auto v) { return a[v % Word{n}]; }).eval(); };
    CHECK(received(look_up) >= n);
    CHECK(received(look_up) == 0);
}
