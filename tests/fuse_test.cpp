// `fuse`: the same values and failures as without it, in fewer passes.

#include "support/checks.hpp"

#include <future>
#include <numeric>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;
using Word = std::uint32_t;

/// Whole numbers from -50 to 50, so that sums are exact in any order.
std::vector<float> samples(Long n) {
    return tabulate(n, [](Long i) { return static_cast<float>(scrambled(i) % 101) - 50; });
}

float total_of(const std::vector<float>& values) { return std::accumulate(values.begin(), values.end(), 0.0F); }

std::vector<Long> lengths() {
    return is_simulated() ? std::vector<Long>{1, 67, 4500} : std::vector<Long>{1, 2, 67, 4096, 4097, 70'001};
}

/// The passes that `f` takes under `fuse`, by `explain` of the result that it gives.
template <class F>
int passes_of(const F& f) {
    const std::string text = fuse([&] { return f().explain(); });
    int passes = 0;
    while (contains(text, "held stage " + std::to_string(passes + 1) + ":")) ++passes;
    return passes;
}

constexpr auto larger = [](auto a, auto b) { return max(a, b); };
constexpr auto is_positive = [](auto x) { return x > 0; };

} // namespace

TEST_CASE("reductions of every kind share one pass", "[fuse][kernels][parts]") {
    for (const Long n : lengths()) {
        CAPTURE(n);
        const std::vector<float> host = samples(n);
        const CLArray<float> x(host);
        const auto as_map = [](auto v) { return std::pair(cast<Word>(v + 50) * 2U + 1U, 7U); };
        const Meter meter;
        const auto [total, least, at, positives, composed] = fuse([&] {
            return std::tuple(x.sum(), x.min(), x.argmax(), x.count(is_positive),
                              x.map(as_map).reduce(std::pair(1U, 0U), compose));
        });
        CHECK_ON_ONE_DEVICE(meter(&Stats::launches) <= 2);
        CHECK_RESULT(total, total_of(host));
        CHECK_RESULT(least, std::ranges::min(host));
        CHECK_RESULT(at, std::ranges::max_element(host) - host.begin());
        CHECK_RESULT(positives, std::ranges::count_if(host, is_positive));
        const auto maps = mapped(host, as_map);
        CHECK_RESULT(composed, std::accumulate(maps.begin(), maps.end(), std::pair(1U, 0U), compose));
    }
}

TEST_CASE("updates and their reductions are one pass, in place", "[fuse][kernels][parts]") {
    for (const Long n : lengths()) {
        CAPTURE(n);
        const FreshContext context;
        const std::vector<float> host = samples(n);
        const CLArray<float> p(host);
        CLArray<float> u(host);
        CLArray<float> r(host);
        CLScalar<float> total;
        CLScalar<Long> at;
        const Meter meter;
        fuse([&] {
            u += 2 * p;
            r -= u;
            total = r.sum();
            at = r.argmin();
        });
        CHECK_ON_ONE_DEVICE(meter(&Stats::launches) == 2);
        CHECK_ON_ONE_DEVICE((n < 70'000 || meter(&Stats::peak_bytes) < n));
        CHECK_RESULT(u, mapped(host, [](float x) { return x + 2 * x; }));
        CHECK_RESULT(r, mapped(host, [](float x) { return x - 3 * x; }));
        CHECK_RESULT(total, -2 * total_of(host));
        CHECK_RESULT(at, std::ranges::max_element(host) - host.begin());
    }
}

TEST_CASE("a scan takes the maps after it, and their reductions", "[fuse][kernels][parts]") {
    for (const Long n : lengths()) {
        CAPTURE(n);
        const std::vector<float> host = samples(n);
        const CLArray<float> x(host);
        std::vector<float> peaks(host.size());
        std::vector<float> sums(host.size());
        std::inclusive_scan(host.begin(), host.end(), peaks.begin(), [](float a, float b) { return std::max(a, b); });
        std::inclusive_scan(host.begin(), host.end(), sums.begin());
        const auto drawdown = [&] { return (x.inclusive_scan(larger) - x).max(); };
        CHECK_ON_ONE_DEVICE(passes_of(drawdown) == 1);
        CHECK_RESULT(fuse(drawdown), std::ranges::max(tabulate(n, [&](Long i) { return peaks[i] - host[i]; })));
        CLArray<float> above;
        const CLScalar<Long> ones = fuse([&] {
            above = x.inclusive_scan() + 1;
            return above.count(is_positive);
        });
        CHECK_RESULT(above, mapped(sums, [](float sum) { return sum + 1; }));
        CHECK_RESULT(ones, std::ranges::count_if(sums, [](float sum) { return sum >= 0; }));
    }
}

TEST_CASE("work whose length is on the device is fused too", "[fuse][kernels]") {
    const std::vector<float> host = samples(affordable(300'000));
    const CLArray<float> few = CLArray<float>(host).filter([](auto x) { return x == 50; });
    const auto n = static_cast<float>(std::ranges::count(host, 50));
    const auto last_sum = [&] { return (few.inclusive_scan() + few).max(); };
    CHECK_ON_ONE_DEVICE(passes_of(last_sum) == 1);
    CHECK_RESULT(fuse(last_sum), 50 * (n + 1));
    const auto [halves, total] = fuse([&] {
        const CLArray<float> stored = few / 2;
        return std::pair(stored, stored.sum());
    });
    CHECK(static_cast<float>(halves.size()) == n);
    CHECK_RESULT(total, 25 * n);
}

TEST_CASE("a stencil and a sparse product take the dot product after them", "[fuse][kernels]") {
    const Long rows = is_simulated() ? 13 : 301;
    const Long columns = is_simulated() ? 40 : 524;
    const std::vector<float> host = mapped(samples(rows * columns), [](float x) { return std::fmod(x, 3.0F); });
    const CLArray<float, 2> p = CLArray<float>(host).reshape({rows, columns});
    CLArray<float, 2> q;
    const auto with_stencil = [&] {
        q = p.stencil(1, Boundary::zero, [](auto at) { return at(0, 1) + at(-1, 0); });
        return (p * q).sum();
    };
    const auto expected = tabulate(rows * columns, [&](Long i) {
        return ((i + 1) % columns != 0 ? host[i + 1] : 0) + (i >= columns ? host[i - columns] : 0);
    });
    CHECK_ON_ONE_DEVICE(passes_of(with_stencil) == 1);
    CHECK_RESULT(fuse(with_stencil), std::inner_product(host.begin(), host.end(), expected.begin(), 0.0F));
    CHECK_RESULT(q.flatten(), expected);

    const SparseMatrix<float> a(3, 3, std::vector{0, 2, 3, 4}, std::vector{0, 2, 1, 0},
                                std::vector{1.F, 2.F, 3.F, 4.F});
    const CLArray<float> x{1, 2, 3};
    CLArray<float> product;
    const auto with_matrix = [&] {
        product = a * x;
        return dot(x, product);
    };
    CHECK_ON_ONE_DEVICE(passes_of(with_matrix) == 1);
    CHECK_RESULT(fuse(with_matrix), 31);
    CHECK_RESULT(product, {7, 6, 4});
}

TEST_CASE("a fused sum carries its rounding errors, and repeats bit for bit", "[fuse]") {
    const CLArray<float> x(1 << 24, 0.05F);
    CLArray<float> y;
    const auto run = [&] {
        return fuse([&] {
                   y = x + x;
                   return y.sum();
               })
            .get();
    };
    const float total = run();
    CHECK(is_close(total, 0.1F * double{1 << 24}, 3e-7));
    CHECK(run() == total);
}

TEST_CASE("a temporary takes no memory", "[fuse]") {
    const FreshContext context;
    const CLScalar<Long> total = fuse([] {
        const CLArray<Long> squares = iota(Long{1'000'000}) * iota(Long{1'000'000});
        const CLArray<Long> shifted = squares - squares.max();
        return shifted.sum();
    });
    CHECK_RESULT(total, 333'332'833'333'500'000 - 999'998'000'001'000'000);
    CHECK_ON_ONE_DEVICE(context.stats().peak_bytes < mebibyte);
}

TEST_CASE("a failure reaches only the results that depend on it", "[fuse][parts]") {
    const CLArray<int> x{1, 2, 3};
    const CLArray<int> spoilt = x.gather(CLArray<int>{0, 7, 1});
    CLArray<int> sound;
    CLArray<int> unsound;
    const auto [of_none, of_some, of_sound, of_spoilt, of_quotients, of_guarded] = fuse([&] {
        sound = x + 1;
        unsound = spoilt + 1;
        const CLArray<int> quotients = 6 / (x - 2);
        return std::tuple(x.filter([](auto v) { return v > 3; }).min(), x.filter(is_positive).max(), sound.sum(),
                          (unsound + sound).sum(), quotients.take(1).sum(),
                          (x - 2).filter([](auto v) { return v != 0; }).map([](auto v) { return 6 / v; }).max());
    });
    CHECK_ERROR(UsageError, "empty", of_none.get());
    CHECK_RESULT(of_some, 3);
    CHECK_RESULT(sound, {2, 3, 4});
    CHECK_RESULT(of_sound, 9);
    CHECK_ERROR(EvaluationError, "index 7", unsound.to_vector());
    CHECK_ERROR(EvaluationError, "index 7", of_spoilt.get());
    CHECK_ERROR(EvaluationError, "zero", of_quotients.get());
    CHECK_RESULT(of_guarded, 6);
}

TEST_CASE("work is enqueued when the outermost scope returns or throws, or at a read", "[fuse]") {
    const CLArray<int> x{1, 2, 3};
    CLArray<int> y;
    const auto launches_inside = [&](const auto& then) {
        const Meter meter;
        return fuse([&] {
            fuse([&] { y = x + 1; });
            then();
            return meter(&Stats::launches);
        });
    };
    CHECK_ON_ONE_DEVICE(launches_inside([] {}) == 0);
    CHECK_ON_ONE_DEVICE(launches_inside([&] { x.to_vector(); }) == 1);
    CHECK_ON_ONE_DEVICE(launches_inside([&] { static_cast<void>(x.ready()); }) == 1);
    CHECK_ON_ONE_DEVICE(launches_inside([&] { x.wait(); }) == 1);
    CHECK_ON_ONE_DEVICE(launches_inside([] { Context::current().finish(); }) == 1);
    const Meter meter;
    CHECK_ERROR(std::domain_error, "mine", fuse([&] {
                    y = x + 2;
                    throw std::domain_error("mine");
                }));
    CHECK_ON_ONE_DEVICE(meter(&Stats::launches) == 1);
    CHECK_RESULT(y, {3, 4, 5});
    CHECK(&fuse([&]() -> CLArray<int>& { return y; }) == &y);
}

TEST_CASE("each statement sees what the earlier ones left, and the host's memory as it was", "[fuse][parts]") {
    std::vector host{1, 2, 3};
    CLArray<int> a(host);
    const auto [before, copy, of_host, sorted] = fuse([&] {
        const CLScalar<Long> total = a.sum();
        a += 1;
        const CLArray<int> kept = a;
        a[0] = 9;
        parallel_for(2, [&](auto i) { a[i + 1] *= 2; });
        const CLArray<int> doubled = borrow(host) * 2;
        host[0] = 100;
        a += a.reverse() + kept;
        return std::tuple(total, kept, doubled, a.sort());
    });
    CHECK_RESULT(before, 6);
    CHECK_RESULT(copy, {2, 3, 4});
    CHECK_RESULT(of_host, {2, 4, 6});
    CHECK_RESULT(sorted, {15, 19, 21});
}

TEST_CASE("another thread may use a result that is still held", "[fuse]") {
    const CLArray<int> x{1, 2, 3};
    fuse([&] {
        const CLArray<int> y = x * 2;
        const auto in_own_scope = [&] { return fuse([&] { return (y + x).sum(); }).get(); };
        auto first = std::async(std::launch::async, in_own_scope);
        auto second = std::async(std::launch::async, in_own_scope);
        const CLScalar<int> top = y.max();
        CHECK(first.get() + second.get() == 36);
        CHECK_RESULT(top, 6);
    });
}

TEST_CASE("memory stays bounded in a scope of 100,000 statements", "[fuse]") {
    const FreshContext context;
    const Long statements = device_count() == 1 ? 100'000 : 1000;
    CLArray<Word> a(1000, 1U);
    fuse([&] {
        for (Long k = 0; k < statements; ++k) a += 2U;
    });
    CHECK_RESULT(a.min(), static_cast<Word>(2 * statements + 1));
    CHECK(context.stats().peak_bytes < 40'000);
    CHECK_ON_ONE_DEVICE(context.stats().launches < statements / 10);
}

TEST_CASE("held work does not keep more memory than the same code without fuse can spare", "[fuse]") {
    const FreshContext context({.memory_limit = 16 * mebibyte});
    const std::vector<int> ones(mebibyte / 4, 1);
    const CLScalar<Long> total = fuse([&] {
        CLScalar<Long> sum(0);
        for (int k = 0; k < 40; ++k) sum = sum + CLArray<int>(ones).sum();
        return sum;
    });
    CHECK_RESULT(total, 10 * mebibyte);
    CLArray<int> a{1, 2};
    CHECK_ERROR(OutOfMemory, "", fuse([&] { a = iota(int{8 * mebibyte}); }));
    CHECK_RESULT(a, {1, 2});
}

TEST_CASE("work that is held gives up its inputs to a thread that needs the memory", "[fuse]") {
    const FreshContext context({.memory_limit = mebibyte});
    const auto sum_of = [&](int value) {
        const ScopedContext use(context);
        return CLArray<int>(std::vector(200'000, value)).sum();
    };
    fuse([&] {
        const CLScalar<Long> held = sum_of(1);
        CHECK(std::async(std::launch::async, [&] { return sum_of(2).get(); }).get() == 400'000);
        CHECK_RESULT(held, 200'000);
    });
}

TEST_CASE("a reduction joins a scan that is asked for after it", "[fuse]") {
    const CLArray<int> x{1, 2, 3};
    CLArray<int> sums;
    const auto both = [&] {
        CLScalar<int> top = x.max();
        sums = x.inclusive_scan();
        return top;
    };
    CHECK_ON_ONE_DEVICE(passes_of(both) == 1);
    CHECK_RESULT(fuse(both), 3);
    CHECK_RESULT(sums, {1, 3, 6});
}

TEST_CASE("the parts of an iterated state are stored in one pass", "[fuse]") {
    const Meter meter;
    const auto [a, b] = iterate(std::pair(CLArray<int>{0, 1}, CLArray<int>{1, 1}), 10,
                                [](const auto& x, const auto& y, auto) { return std::pair(x + y, x - y); });
    CHECK_ON_ONE_DEVICE(meter(&Stats::launches) == 10);
    CHECK_RESULT(a, {0, 32});
    CHECK_RESULT(b, {32, 32});
}
