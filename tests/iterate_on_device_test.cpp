// iterate_on_device gives what iterate gives, whether its steps run in one kernel, are replayed, or are called again.

#include "support/checks.hpp"
#include "support/subprocess.hpp"

#include <thread>
#include <tuple>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;
using Word = std::uint32_t;
using Words = CLArray<Word>;

Words noise(Long n) { return Words(tabulate(n, scrambled)); }

/// Within one group, across several, and too long for one kernel.
std::vector<Long> lengths() {
    return is_simulated() ? std::vector<Long>{5, 600, 3000} : std::vector<Long>{5, 600, 3000, 70'001, 600'001};
}

int calls = 0; // Not captured, since a step that changes a capture is not recorded.

/// Gives how often the body was called.
template <class Step, class... Cond>
int compare_with_iterate(const Words& first, Long steps, const Step& step, const Cond&... cond) {
    calls = 0;
    const auto counted = [&](const Words& x, const CLScalar<Long>& k) { return ++calls, step(x, k); };
    const Words last = iterate_on_device(first, steps, counted, cond...);
    const auto plain = [&](const Words& x, Long k) { return step(x, CLScalar<Long>(k)); };
    INFO(first.size() << " elements, " << steps << " steps");
    CHECK_RESULT(last, iterate(first, steps, plain, cond...).to_vector());
    return calls;
}

const auto mix_neighbours = [](const Words& x, const auto& /*step*/) {
    return x.stencil(1, Boundary::wrap, [](auto at) { return at(-1) * 3U + at(0) + (at(1) >> 1); });
};

int iterate_for_long() {
    const OneDevice own_queues;
    const Long n = has_real_gpu() ? 65'536 : 100;
    const Long steps = 300'001;
    const auto rotate = [](const Words& x, const auto& /*step*/) {
        return x.stencil(1, Boundary::wrap, [](auto at) { return at(1) + 1U; });
    };
    const auto expected = tabulate(n, [&](Long i) { return scrambled((i + steps) % n) + static_cast<Word>(steps); });
    return iterate_on_device(noise(n), steps, rotate).to_vector() == expected ? 0 : 1;
}

const ChildProgram long_iteration("long_iteration", iterate_for_long);

} // namespace

TEST_CASE("only two steps are called, and the host does not wait", "[iterate_on_device][kernels]") {
    for (const Long n : lengths()) {
        for (const Long steps : {1, 2, 7}) {
            const int called = compare_with_iterate(noise(n), steps, mix_neighbours);
            CHECK_ON_ONE_DEVICE(called == std::min<Long>(steps, 2));
        }
    }
    const Words first = noise(100);
    const Meter meter;
    const Words last = iterate_on_device(first, 200, mix_neighbours);
    CHECK_ON_ONE_DEVICE(meter(&Stats::host_waits) == 0);
    CHECK_ON_ONE_DEVICE(meter(&Stats::launches) < 5);
    CHECK_RESULT(last, iterate(first, 200, mix_neighbours).to_vector());
    CHECK_RESULT(first, tabulate(100, scrambled));
    CHECK_RESULT(iterate_on_device(first, 0, mix_neighbours), tabulate(100, scrambled));
    CHECK_ERROR(UsageError, "iterate_on_device negative -1", iterate_on_device(first, -1, mix_neighbours));
}

TEST_CASE("several devices and ranks replay halos, sums, scans and conditions", "[iterate_on_device][parts]") {
    const Words weights = noise(700) % 5U;
    const auto centre = [&](const Words& x, const auto& k) {
        return x.reverse() * weights + x.sum() % 9U + cast<Word>(k);
    };
    const auto scan = [](const Words& x, const auto&) { return x.inclusive_scan() >> 1; };
    CHECK(compare_with_iterate(noise(700), 12, mix_neighbours) <= 3);
    CHECK(compare_with_iterate(noise(2), 12, mix_neighbours) <= 3);
    CHECK(compare_with_iterate(noise(700), 12, centre) <= 3);
    CHECK(compare_with_iterate(noise(700), 12, scan) <= 3);
    CHECK(compare_with_iterate(noise(700), 900, centre, [](const Words& x) { return x.sum() % 32U != 0U; }) <= 3);

    // Only the last part fails, at the tenth step.
    const CLArray<Long> first = cast<Long>(select(iota(700) == 699, 9, 1000));
    const auto count_down = [](const auto& x, const auto& total, const auto&) {
        return std::pair(x - 1, total + (1000 / x).min());
    };
    CHECK_RESULT(iterate_on_device(std::pair(first, Long{0}), 9, count_down).second, 9);
    const auto [x, total] = iterate_on_device(std::pair(first, Long{0}), 50, count_down);
    CHECK_ERROR(EvaluationError, "division by zero", total.get());
}

TEST_CASE("the parts of a state may be swapped, repeated or left alone", "[iterate_on_device][kernels][parts]") {
    const CLArray<Long> zeros{0, 0}, ones{1, 2};
    const auto step = [](const auto& a, const auto& b, const auto& total, const auto& k) {
        return std::tuple(b, a + b, total + k);
    };
    const auto [a, b, total] = iterate_on_device(std::tuple(zeros, ones, Long{100}), 10, step);
    CHECK_RESULT(a, {55, 110});
    CHECK_RESULT(b, {89, 178});
    CHECK_RESULT(total, 145);

    const auto swap = [](auto& x, auto& y, const auto&) { return std::tie(y, x); };
    for (const Long steps : {3, 4}) {
        const auto [left, right] = iterate_on_device(std::tuple(zeros, ones), steps, swap);
        CHECK_RESULT(steps == 3 ? left : right, {1, 2});
        CHECK_RESULT(steps == 3 ? right : left, {0, 0});
    }

    const auto repeat = [](const auto& x, const auto& y, const auto& z, const auto&) {
        const CLArray<Long> sum = x + y + z;
        return std::tuple(sum, sum, z);
    };
    auto [x, y, z] = iterate_on_device(std::tuple(ones, ones, ones), 4, repeat);
    x += 1;
    CHECK_RESULT(x, {32, 63});
    CHECK_RESULT(y, {31, 62});
    CHECK_RESULT(z, {1, 2});
    CHECK_RESULT(ones, {1, 2});

    // Parts that become a constant, a captured array, and the number of the step.
    const auto replace = [&](const auto& s, const auto& c, const auto& v, const auto& last, const auto& k) {
        return std::tuple(s * 10 + c + v.sum() + last, Long{2}, ones, k);
    };
    const auto state = iterate_on_device(std::tuple(Long{0}, Long{1}, zeros, Long{0}), 4, replace);
    CHECK_RESULT(std::get<0>(state), 1567);
    CHECK_RESULT(std::get<3>(state), 3);
}

TEST_CASE("reductions, grids and the step's number reach the next stage", "[iterate_on_device][kernels]") {
    const auto centre = [](const Words& x, const auto& k) {
        const Words y = x.reverse() * 5U + cast<Word>(k);
        return y - y.sum() + x.max() + cast<Word>(x.count([](auto v) { return v % 3U == 0U; }));
    };
    for (const Long n : lengths()) {
        const int called = compare_with_iterate(noise(n), 5, centre);
        CHECK_ON_ONE_DEVICE(called == 2);
    }

    // NVIDIA's compiler has crashed on a waiting loop after such branches.
    compare_with_iterate(noise(3000), 3, [](const Words& x, const auto&) {
        const CLArray<Long> wide = cast<Long>(x % 4U);
        const auto differs = [&](auto i) -> Expr<bool> {
            if (i == 0) return false;
            return !(wide[i] == wide[i - 1] * 10 + 1);
        };
        return x + cast<Word>(iota(x.size()).count(differs));
    });

    const CLArray<Word, 2> grid = noise(Long{37} * 41).reshape({37, 41});
    const auto spread = [](const auto& g, const auto&) {
        return g.stencil(1, Boundary::clamp, [](auto at) { return at(-1, 0) + 3U * at(0, 1) + (at(1, -1) >> 2); });
    };
    CHECK(equal(iterate_on_device(grid, 6, spread), iterate(grid, 6, spread)).get());
}

TEST_CASE("a body that returns nothing changes the state in place on the device", "[iterate_on_device][kernels]") {
    const CLArray<Long> first{1, 2};
    const auto step = [](CLArray<Long>& x, const auto& k) { parallel_for(2, [&](auto i) { x[i] = x[i] * 10 + k; }); };
    CHECK_RESULT(iterate_on_device(first, 4, step), {10123, 20123});
    CHECK_RESULT(iterate_on_device(first, 4, [](auto& x, const auto& k) { x += k; }), {7, 8});
    calls = 0;
    CHECK_RESULT(iterate_on_device(first, 4, [&first](auto& x, const auto&) { ++calls, x += first; }), {5, 10});
    CHECK(calls <= 3);
    CHECK_RESULT(first, {1, 2});
}

TEST_CASE("scans, sorts, filters and histograms are replayed", "[iterate_on_device]") {
    const auto scan = [](const Words& x, const auto&) { return x.inclusive_scan() >> 1; };
    const auto sort = [](const Words& x, const auto&) { return Words(x * 2654435761U).sort() + x; };
    const auto compact = [](const Words& x, const auto&) {
        const Words odd = x.filter([](auto v) { return v % 2U == 1U; });
        return (x >> 1) + odd.inclusive_scan().sum();
    };
    const auto count = [](const Words& x, const auto&) {
        return x * 3U + cast<Word>((x % 16U).histogram(16).gather(x % 16U));
    };
    const auto goes_on = [](const Words& x) { return x.sum() % 5U != 0U; };
    for (const Long n : {300, 70'001}) {
        const int called = compare_with_iterate(noise(n), 6, scan) + compare_with_iterate(noise(n), 6, compact);
        CHECK_ON_ONE_DEVICE(called == 4);
        compare_with_iterate(noise(n), 6, sort);
        compare_with_iterate(noise(n), 6, count);
        compare_with_iterate(noise(n), 40, scan, goes_on);
        compare_with_iterate(noise(n), 40, sort, goes_on);
    }
}

TEST_CASE("the device tests the condition before each step", "[iterate_on_device][kernels][parts]") {
    const auto twice = [](const auto& x, const auto&) { return x + x; };
    const auto is_small = [](const auto& x) { return x < 100; };
    CHECK_RESULT(iterate_on_device(Long{3}, 1000, twice, is_small), 192);
    CHECK_RESULT(iterate_on_device(Long{3}, 2, twice, is_small), 12);
    CHECK_RESULT(iterate_on_device(Long{50}, 1000, twice, is_small), 100);
    CHECK_RESULT(iterate_on_device(Long{100}, 1000, twice, is_small), 100);

    const auto step = [](const Words& x, const auto&) { return x.reverse() + 1U; };
    for (const Long n : lengths()) {
        for (const Word end : {3U, 4U, 5U, is_simulated() ? 9U : 90U}) {
            const Words first = cast<Word>(iota(n));
            const Meter meter;
            const Words last = iterate_on_device(first, 1000, step, [end](const Words& x) { return x.min() < end; });
            CHECK_ON_ONE_DEVICE(meter(&Stats::host_waits) < 10);
            CHECK_RESULT(last, tabulate(n, [&](Long i) { return static_cast<Word>(end % 2 ? n - 1 - i : i) + end; }));
        }
    }
}

TEST_CASE("a failure at any step fails the result, and no input", "[iterate_on_device][kernels]") {
    for (const Long n : {Long{3}, lengths().back()}) {
        const CLArray<Long> next = iota(n) + 1;
        const CLArray<Long> first(n, n - 3);
        const auto step = [&](const auto& x, const auto&) { return next.gather(x); };
        CHECK_RESULT(iterate_on_device(first, 3, step).min(), n);
        CHECK_ERROR(EvaluationError, std::to_string(n), iterate_on_device(first, 6, step).to_vector());
        const auto always = [](const auto& x) { return x.min() > -1; };
        const Long endless = is_simulated() ? 20 : Long{1} << 40;
        CHECK_ERROR(EvaluationError, std::to_string(n), iterate_on_device(first, endless, step, always).wait());
        // No step runs beyond the last, where it would fail.
        CHECK_RESULT(iterate_on_device(first, 100, step, [n](const auto& x) { return x.max() < n; }).min(), n);
        CHECK_RESULT(first.max(), n - 3);
        CHECK_RESULT(next.max(), n);
    }
    const auto count_down = [](const auto& x, const auto&) { return x - 1; };
    const auto divides = [](const auto& x) { return 100 / x > 0; };
    CHECK_ERROR(EvaluationError, "division by zero", iterate_on_device(Long{5}, 100, count_down, divides).get());
}

TEST_CASE("a step that reads on the host, or changes the shape, is refused", "[iterate_on_device][parts]") {
    const Words first{1, 2, 3};
    const auto keep = [](const Words& x, const auto&) { return x + 1U; };
    CHECK_ERROR(TraceError, "iterate_on_device cannot wait",
                iterate_on_device(first, 3, [](const Words& x, const auto&) { return x + x.sum().get(); }));
    CHECK_ERROR(TraceError, "iterate_on_device cannot wait",
                iterate_on_device(first, 3, [](const Words& x, const auto& k) { return x + Word(k.get()); }));
    CHECK_ERROR(TraceError, "iterate_on_device cannot wait",
                iterate_on_device(first, 3, keep, [](const Words& x) { return x.to_vector()[0] < 9; }));
    CHECK_ERROR(UsageError, "shape (3) (2)",
                iterate_on_device(first, 3, [](const Words& x, const auto&) { return x.drop(1); }));
    CHECK_RESULT(iterate_on_device(first, 3, keep), {4, 5, 6});
}

TEST_CASE("a step that cannot stand for the others is called each time", "[iterate_on_device]") {
    const Words first{1, 2, 3};
    Words outside{0, 0, 0};
    const auto adds_outside = [&](const Words& x, const auto&) { return outside += x, x * 2U; };
    CHECK_RESULT(iterate_on_device(first, 4, adds_outside), {16, 32, 48});
    CHECK_RESULT(outside, {15, 30, 45});

    static std::vector<CLScalar<Word>> history;
    const auto keeps_sums = [](const Words& x, const auto&) { return history.push_back(x.sum()), x * 2U; };
    CHECK_RESULT(iterate_on_device(first, 4, keeps_sums), {16, 32, 48});
    CHECK(mapped(history, [](const CLScalar<Word>& sum) { return sum.get(); }) == std::vector<Word>{6, 12, 24, 48});
    history.clear();

    compare_with_iterate(first, 4, [](const Words& x, const auto&) {
        return x.map([](Word v) { return static_cast<Word>(std::stoul(std::to_string(v) + "1")); });
    });
    compare_with_iterate(first, 4, [](const Words& x, const auto&) {
        return iterate_on_device(x, 3, [](const Words& y, const auto& k) { return y * 3U + cast<Word>(k); });
    });
}

TEST_CASE("so is a step that changes what it captures", "[iterate_on_device]") {
    const CLArray<float> zero(1);
    CLScalar<float> dt = CLArray<float>{1}.max();
    CHECK_RESULT(iterate_on_device(zero, 4, [&](auto x, auto) { return dt = dt / 2, x + dt; }), {0.9375F});
    float time = 0;
    CHECK_RESULT(iterate_on_device(zero, 4, [&](auto x, auto) { return x + ++time; }), {10});
    CHECK(time == 4);
    CHECK_RESULT(iterate_on_device(zero, 4, [k = 0.0F](auto x, auto) mutable { return x + ++k; }), {10});
    std::vector<float> rates{1};
    CHECK_RESULT(iterate_on_device(zero, 4, [&](auto x, auto) { return x + (rates[0] *= 2); }), {30});
    CLArray<float> p{1}, q{10};
    CHECK_RESULT(iterate_on_device(zero, 4, [&](auto x, auto) { return std::swap(p, q), x + p; }), {22});
    int tests = 0;
    CHECK_RESULT(
        iterate_on_device(zero, 9, [](auto x, auto) { return x + 1; }, [&](auto) { return ++tests < 4; }), {3});
}

TEST_CASE("and one whose work depends on a global that it changes", "[iterate_on_device]") {
    static int time = 0;
    static std::vector<CLArray<int>> sides;
    const CLArray<int> zero(1);
    const auto from_start = [&](const auto& step, const auto&... cond) {
        time = 0;
        return iterate_on_device(zero, 6, step, cond...);
    };
    CHECK_RESULT(from_start([](auto x, auto) { return x + ++time; }), {21});
    CHECK(time == 6);
    CHECK_RESULT(from_start([](auto x, auto) { return x + CLArray<int>(1, ++time); }), {21});
    CHECK_RESULT(from_start([](auto x, auto) { return x + CLArray<int>(std::vector{++time}); }), {21});
    CHECK_RESULT(from_start([](auto x, auto) -> CLArray<int> { return ++time % 2 == 1 ? x + 1 : x * 3; }), {39});
    CHECK_RESULT(from_start([](auto x, auto) { return x + 1; }, [](auto) { return ++time < 5; }), {4});
    sides = {CLArray<int>{1}, CLArray<int>{10}};
    CHECK_RESULT(from_start([](auto x, auto) { return x + sides[++time % 2]; }), {33});
    sides.clear();
}

TEST_CASE("what a step uploads or captures serves every step", "[iterate_on_device]") {
    const std::vector<Word> table{7, 8, 9};
    const Words first{1, 2, 3};
    compare_with_iterate(first, 5, [&](const Words& x, const auto&) { return x * 2U + Words(table); });
    compare_with_iterate(first, 5, [&](const Words& x, const auto&) { return x * 2U + borrow(table); });
    compare_with_iterate(first, 5, [&](const Words& x, const auto&) {
        Words changed(table);
        changed += x * 2U;
        return changed;
    });
    compare_with_iterate(first, 5, [&](const Words& x, const auto&) {
        Words counts(3, 1U);
        parallel_for(3, [&](auto i) { atomic_add(counts, x[i] % 3U, x[i]); });
        return counts;
    });
    compare_with_iterate(
        first, 5, [&](const Words& x, const auto&) { return x.map([&](Word v) { return v * 2 + table[v % 3]; }); });
}

TEST_CASE("a step fits wherever it does under iterate", "[iterate_on_device]") {
    const FreshContext context({.memory_limit = 8 * mebibyte * local_device_count()});
    const auto many_temporaries = [](Words x, const auto&) {
        for (int k = 0; k < 12; ++k) x = x.reverse().inclusive_scan();
        return x;
    };
    compare_with_iterate(noise(250'000), 3, many_temporaries);
}

TEST_CASE("a long loop inside a step does not change its result", "[iterate_on_device][kernels]") {
    const auto churn = [](const Words& x, const auto&) {
        return x.map(
            [](auto v) { return loop(v % 7U).fold(v, [](auto s, auto k) { return s * 5U + cast<Word>(k); }); });
    };
    compare_with_iterate(noise(3), 30, churn);
    compare_with_iterate(noise(600), 30, churn);
}

TEST_CASE("threads and processes that iterate on one device all finish", "[iterate_on_device]") {
    ChildProcess one(long_iteration);
    ChildProcess other(long_iteration);
    std::array<int, 3> statuses{1, 1, 1};
    {
        std::vector<std::jthread> threads;
        threads.reserve(statuses.size());
        for (int& status : statuses) threads.emplace_back([&status] { status = iterate_for_long(); });
    }
    CHECK(statuses == std::array{0, 0, 0});
    CHECK(one.finish().status == 0);
    CHECK(other.finish().status == 0);
}
