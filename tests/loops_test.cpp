// What loop and while_loop compute.

#include "support/checks.hpp"
#include "support/structs.hpp"

#include <complex>
#include <numeric>
#include <tuple>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;
using std::pair;
using std::tuple;

template <class T>
using Limits = std::numeric_limits<T>;

static_assert(std::same_as<decltype(loop(short{3})), CLLoop<short>>);
static_assert(std::same_as<decltype(loop(0, Long{3})), CLLoop<Long>>);
static_assert(std::same_as<decltype(loop(3).sum()), Expr<Long>>);
static_assert(std::same_as<decltype(loop(3U).product()), Expr<std::uint64_t>>);
static_assert(std::same_as<decltype(loop(short{3}).max()), Expr<short>>);

/// Checks `f` on the host, in a vector of lanes and in the scalar tail after it.
template <class T, class F, class R = detail::ResultOf<F, T>>
void check_everywhere(const F& f, const std::vector<T>& inputs, const std::type_identity_t<std::vector<R>>& expected) {
    const auto cycled = [](const auto& values) {
        return tabulate(31, [&](Long i) { return values[static_cast<std::size_t>(i) % values.size()]; });
    };
    CHECK_RESULT(CLArray<T>(cycled(inputs)).map(f), cycled(expected));
    CHECK_RESULT(mapped(inputs, [&](const T& x) { return detail::lower<R>(f(x)); }), expected);
}

} // namespace

TEST_CASE("a loop reduces ranges of any length, and none", "[loops][kernels]") {
    const auto reductions = [](auto n) {
        const auto is_three = [](auto k) { return k == 3; };
        const auto digits = [](auto s, auto k, auto place) { return s * 100 + k * 10 + place; };
        const auto odd = loop(n).filter([](auto k) { return k % 2 == 1; });
        return tuple(
            loop(n).sum(), loop(1, n).product(), odd.count(), loop(n).any(is_three), loop(3, n).all(is_three),
            odd.zip_with_index().fold(Long{7}, [&](auto s, auto e) { return digits(s, get<0>(e), get<1>(e)); }));
    };
    check_everywhere<int>(reductions, {Limits<int>::min(), -1, 0, 1, 4, 6},
                          {{0, 1, 0, false, true, 7},
                           {0, 1, 0, false, true, 7},
                           {0, 1, 0, false, true, 7},
                           {0, 1, 0, false, true, 7},
                           {6, 6, 2, true, true, 7'10'31},
                           {15, 120, 3, true, false, 7'10'31'52}});
}

TEST_CASE("a loop's bounds may be the ends of their type", "[loops][kernels]") {
    const auto ends = [](auto n) {
        const auto last = [](auto /*state*/, auto k) { return k; };
        const auto top = Limits<Long>::max();
        const auto all_bytes = loop(std::int8_t{-128}, cast<std::int8_t>(127 - n));
        const auto all_ints = loop(Limits<int>::min(), Limits<int>::max() - n);
        return tuple(loop(Limits<int>::max() - n, Limits<int>::max()).sum(), loop(top - n, top).fold(0, last),
                     loop(~0ULL - n, ~0ULL).count(), loop(top, Limits<Long>::min() + n).count(), all_bytes.sum(),
                     loop(cast<std::uint8_t>(255 - n)).max(),
                     all_ints.any([](auto k) { return k == Limits<int>::min() + 2; }));
    };
    check_everywhere<int>(
        ends, {0, 2}, {{0, 0, 0, 0, -255, 254, true}, {4'294'967'291, Limits<Long>::max() - 1, 2, 0, -506, 252, true}});
}

TEST_CASE("a loop's extremes propagate NaN and take the first of a tie", "[loops][kernels]") {
    const float nan = not_a_number;
    const CLArray<float> rows{2,        1,        1,        2,        1,  9,  nan, nan, nan,      0,         5,   -5,
                              infinity, infinity, infinity, infinity, -3, -2, -2,  -3,  infinity, -infinity, nan, nan};
    const auto extremes = [&](auto row) {
        const auto values = loop(4).map([&](auto k) { return rows[row * 4 + k]; });
        const auto code = [](auto x) { return select(isnan(x), 777.0f, x); };
        return tuple(code(values.min()), code(values.max()), values.argmin(), values.argmax(),
                     values.filter([](auto x) { return x != 2; }).argmin(), code(values.sum()));
    };
    check_everywhere<Long>(extremes, {0, 1, 2, 3, 4, 5},
                           {{1, 2, 1, 0, 0, 6},
                            {777, 777, 2, 2, 2, 777},
                            {777, 777, 0, 0, 0, 777},
                            {infinity, infinity, 0, 0, 0, infinity},
                            {-3, -2, 0, 1, 0, -10},
                            {777, 777, 2, 2, 2, 777}});
}

TEST_CASE("an extreme of an empty loop is an error, unless it is guarded", "[loops]") {
    const auto smallest = [](auto n) { return loop(n).filter([](auto k) { return k > 1; }).min(); };
    CHECK_RESULT(CLArray<int>{3, 4}.map(smallest), {2, 2});
    CHECK_ERROR(UsageError, "", CLArray<int>{3, 2}.map(smallest).to_vector());
    CHECK_ERROR(UsageError, "", smallest(2));
    CHECK_RESULT(iota(-2, 20).map([](auto n) { return n > 0 ? loop(n).argmax() : -1; }).sum(), 171 - 3);
}

TEST_CASE("a loop carries tuples, structs and complex numbers", "[loops][kernels]") {
    using Complex = std::complex<float>;
    const CLArray<Particle> particles{{1, 2, 3}, {4, 5, 6}, {-1, 0, 1}};
    const auto compound = [&](auto n) {
        const auto roots = loop(n).map([](auto k) { return make<Complex>(k, 1); });
        const auto pairs = loop(n + 1).map([](auto k) { return pair(k % 2, -k); });
        const auto heavy = loop(particles).filter([&](auto p) { return p.mass > n; });
        const auto fibonacci = [](auto s, auto /*k*/) { return pair(s.second, s.first + s.second); };
        return tuple(heavy.sum(), roots.product(), pairs.max(), loop(n).fold(pair(0, 1), fibonacci),
                     loop(n).fold(0, [](auto s, auto /*k*/) { return s + 0.5f; }));
    };
    check_everywhere<int>(compound, {0, 3},
                          {{{4, 7, 10}, {1, 0}, {0, 0}, {0, 1}, 0}, {{4, 5, 6}, {-3, 1}, {1, -1}, {2, 3}, 1.5f}});
}

TEST_CASE("a float sum in a loop stays accurate", "[loops]") {
    const auto tenths = [](auto n) { return loop(n).map([](auto /*k*/) { return 0.1f; }).sum(); };
    const auto counts = tabulate(17, [](Long i) { return i % 16 == 0 ? (1 << 22) + 5 : 25 + static_cast<int>(i); });
    const std::vector<float> sums = CLArray<int>(counts).map(tenths).to_vector();
    for (std::size_t i = 0; i < sums.size(); ++i) CHECK(is_close(sums[i], counts[i] * double{0.1f}, 1e-6));
    CHECK(is_close(tenths(50'000).get(), 50'000 * double{0.1f}, 1e-6));
}

TEST_CASE("while_loop runs each element for its own number of steps", "[loops][kernels]") {
    const auto collatz = [](auto n) {
        const auto step = [](auto x, auto steps) { return pair(x % 2 == 0 ? x / 2 : 3 * x + 1, steps + 1); };
        const auto is_small = [](auto x) { return loop(x).sum() < 10; };
        return pair(while_loop(
                        pair(n, 0), [](auto x, auto /*steps*/) { return x != 1; }, step)
                        .second,
                    while_loop(n, is_small, [](auto x) { return x + 1; }));
    };
    check_everywhere<int>(collatz, {1, 2, 3, 27, 6}, {{0, 5}, {1, 5}, {7, 5}, {111, 27}, {8, 6}});
}

TEST_CASE("loops work in filters and in a reduction's operator", "[loops][kernels]") {
    const auto is_prime = [](auto n) { return n > 1 && loop(2, n).all([&](auto k) { return n % k != 0; }); };
    CHECK_RESULT(iota(40).filter(is_prime), {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37});

    const auto divisor = [](auto a, auto b) {
        const auto step = [](auto x, auto y) { return pair(y, x % y); };
        return while_loop(pair(a, b), [](auto /*x*/, auto y) { return y != 0; }, step).first;
    };
    const auto multiples =
        tabulate(affordable(70'001), [](Long i) { return static_cast<int>(scrambled(i) % 99) * 42; });
    CHECK_RESULT(CLArray<int>(multiples).reduce(630, divisor), 42);
}

TEST_CASE("a loop over a length that is on the device does not wait", "[loops]") {
    const CLArray<int> values{5, 2, 7, 4, 9};
    const CLView<int> odd = values.filter([](auto x) { return x % 2 == 1; });
    const CLArray<int> stored = odd;
    const CLScalar<Long> count = odd.count();
    const Meter meter;
    const CLArray<Long> results = iota(3).map([&](auto i) {
        const auto digits = [](auto s, auto x) { return s * 10 + x; };
        return loop(odd).fold(i, digits) * Long{1000} + loop(stored).sum() * 10 + loop(i, count).sum();
    });
    CHECK_ON_ONE_DEVICE(meter(&Stats::host_waits) == 0);
    CHECK_RESULT(results, {579'213, 1'579'213, 2'579'212});
}

TEST_CASE("new bounds and captures build nothing", "[loops]") {
    const auto run = [](int from, int to) {
        const CLArray<int> table(tabulate(to, [](Long k) { return static_cast<int>(k); }));
        return iota(20)
            .map([&](auto i) { return loop(from, to).map([&](auto k) { return table[k] + i; }).sum(); })
            .eval();
    };
    run(1, 3).wait();
    const Meter meter;
    for (const auto& [from, to] : {pair(0, 1), pair(2, 2), pair(5, 3), pair(3, 40), pair(0, 1000)}) {
        const Long steps = std::max(to - from, 0);
        CHECK_RESULT(run(from, to),
                     tabulate(20, [&, sum = (from + to - 1) * steps / 2](Long i) { return sum + steps * i; }));
    }
    CHECK(meter.new_kernels() == 0);
}
