// Lambdas with native control flow, captures, block and CLFunction.

#include "support/checks.hpp"
#include "support/structs.hpp"

using namespace clcoll;
using namespace test;

namespace {

/// The same lambda must give the same values traced and plain.
template <class F>
void check_against_host(const F& f) {
    const std::vector<int> inputs = tabulate(301, [](std::int64_t i) { return static_cast<int>(i) - 50; });
    const auto traced = CLArray<int>(inputs).map(f);
    using Result = typename decltype(traced)::value_type;
    CHECK_RESULT(traced, mapped(inputs, [&f](int x) -> Result { return f(x); }));
}

template <class T>
T collatz_step(T x) {
    if (x % 2 == 0) return x / 2;
    return 3 * x + 1;
}

template <class T>
T count_bits_with_ifs(T x, int first_bit, int bits) {
    T count = 0;
    for (int bit = first_bit; bit < first_bit + bits; ++bit) {
        if ((x >> bit) & 1) ++count;
    }
    return count;
}

} // namespace

TEST_CASE("if, early return and the conditional operator", "[functions]") {
    check_against_host([](auto x) -> decltype(x) {
        if (x < -10) return 0;
        if (x > 100) {
            if (x % 3 == 0) return x / 3;
            x -= 100;
        } else if (x > 50) {
            x *= 2;
        }
        return x % 2 == 0 ? x : -x;
    });
}

TEST_CASE("&& and || short-circuit", "[functions]") {
    check_against_host([](auto x) {
        auto y = x;
        if (x > 0 && ++y > 3) y *= 2;
        if (x == 0 || 100 / x > 4) y += 1000;
        return y;
    });
}

TEST_CASE("helper templates and counted loops are inlined", "[functions]") {
    check_against_host([](auto x) {
        decltype(x) total = 0;
        for (int step = 0; step < 3; ++step) total += x = collatz_step(x);
        return total;
    });
}

TEST_CASE("a branch may change some fields of a struct", "[functions]") {
    const auto bounce = [dt = 0.5f](auto p) {
        if (p.x < 0 && p.v < 0) p.v = -p.v;
        p.x += p.v * dt;
        return p;
    };
    CHECK_RESULT(CLArray<Particle>{{-1, -4, 1}, {-1, 4, 2}, {1, -4, 3}}.map(bounce),
                 {{1, 4, 1}, {1, 4, 2}, {-1, -4, 3}});
}

TEST_CASE("select has the common type of its arms", "[functions]") {
    check_against_host([](auto x) { return select(x > 0, x, 0.5f); });
}

TEST_CASE("a scope holds 1,024 paths and no more", "[functions]") {
    check_against_host([](auto x) { return count_bits_with_ifs(x, 0, 10); });
    CHECK_ERROR(TraceError, "block", iota(4).map([](auto x) { return count_bits_with_ifs(x, 0, 11); }));
}

TEST_CASE("a path holds 256 decisions and no more", "[functions]") {
    const auto search_among = [](int count) {
        return iota(300).map([count](auto x) -> decltype(x) {
            for (int k = 0; k < count; ++k) {
                if (x == k) return 1;
            }
            return 0;
        });
    };
    CHECK_NOTHROW(search_among(256));
    CHECK_ERROR(TraceError, "256 decisions", search_among(257));
}

TEST_CASE("block opens a new scope", "[functions]") {
    check_against_host([](auto x) {
        decltype(x) total = 0;
        for (int bit = 0; bit < 24; bit += 4) total += block([&] { return count_bits_with_ifs(x, bit, 4); });
        return total;
    });
}

TEST_CASE("blocks nest, return tuples and stay under the branch around them", "[functions]") {
    check_against_host([](auto x) -> decltype(x) {
        if (x == 0) return -1;
        const auto parts = block([&] { return std::pair{block([&] { return collatz_step(x); }), 1000 / x}; });
        return parts.first + parts.second;
    });
}

TEST_CASE("captures are read when the lambda is passed", "[functions]") {
    int offset = 1;
    const auto add_offset = [&offset](auto x) { return x + offset; };
    const CLView<int> first = iota(2).map(add_offset);
    offset = 10;
    const CLView<int> second = iota(2).map(add_offset);
    offset = 100;
    CHECK_RESULT(first, {1, 2});
    CHECK_RESULT(second, {10, 11});
}

TEST_CASE("a captured flag may change a lambda's shape", "[functions]") {
    for (const bool negate : {false, true, false}) {
        const int expected = negate ? -3 : 3;
        CHECK_RESULT(CLArray<int>{3}.map([negate](auto x) { return negate ? -x : x; }), {expected});
    }
}

TEST_CASE("captured arrays and views are read by index", "[functions]") {
    const CLArray<int> table{10, 20, 30};
    const CLView<int> doubled = table * 2;
    const CLArray<Particle> particles{{1, 2, 3}, {4, 5, 6}};
    const auto lookups = iota(2).map([&](auto i) {
        return std::tuple{table[table.size() - 1 - i], doubled[i] + table[0], particles[i].mass, table.shape()[0]};
    });
    CHECK_RESULT(lookups, {{30, 30, 3, 3}, {20, 50, 6, 3}});
}

TEST_CASE("a view keeps the arrays that its lambda captured", "[functions]") {
    const CLView<int> view = iota(2).map([table = CLArray<int>{10, 20}](auto i) { return table[i]; });
    const CLArray<int> reusing_the_pool{-1, -1};
    CHECK_RESULT(view, {10, 20});
    CHECK_RESULT(reusing_the_pool, {-1, -1});
}

TEST_CASE("a CLFunction applies to every kind of operand", "[functions]") {
    const CLFunction<int(int)> f = [](auto x) { return x % 3; };
    const CLArray<int> a{4, 5, 6};
    const Meter meter;
    CHECK(f(7) == 1);
    CHECK(meter(&Stats::launches) == 0);
    CHECK_RESULT(a.map(f), {1, 2, 0});
    CHECK_RESULT(f(a), {1, 2, 0});
    CHECK_RESULT(f(a.min()), 1);
    CHECK_RESULT(a.map([&f](auto x) { return f(x) * 10 + f(x + 1); }), {12, 20, 1});
    CHECK(contains(f.source(), "%"));

    const CLFunction<float(int)> halved = f.and_then([](auto x) { return x * 0.5f; });
    CHECK(halved(5) == 1.0f);
    CHECK_RESULT(halved(a), {0.5f, 1, 0});
}

TEST_CASE("a CLFunction converts to its signature", "[functions]") {
    const CLFunction<int(float, float)> ratio = [](auto a, auto b) { return a / b * 10; };
    CHECK(ratio(1, 4) == 2);
    CHECK_RESULT(zip(CLArray<int>{1, 3}, CLArray<int>{4, 4}).map(ratio), {2, 7});
}

TEST_CASE("a CLFunction reads its captures at each use", "[functions]") {
    int factor = 2;
    const CLFunction<int(int)> scale = [&factor](auto x) { return x * factor; };
    const CLView<int> before = iota(3).map(scale);
    factor = 5;
    CHECK(scale(1) == 5);
    CHECK_RESULT(before, {0, 2, 4});
    CHECK_RESULT(iota(3).map(scale), {0, 5, 10});
}

TEST_CASE("a CLFunction is a scope of its own", "[functions]") {
    const CLFunction<int(int)> low_bits = [](auto x) { return count_bits_with_ifs(x, 0, 6); };
    check_against_host([&low_bits](auto x) { return low_bits(x) + low_bits(x >> 6) + low_bits(x >> 12); });
}

TEST_CASE("an empty CLFunction cannot be called", "[functions]") {
    const CLFunction<int(int)> empty;
    CHECK_FALSE(static_cast<bool>(empty));
    CHECK_ERROR(UsageError, "empty", empty(1));
    CHECK_ERROR(UsageError, "empty", iota(3).map(empty));
}

TEST_CASE("a data-dependent while says what to write instead", "[functions]") {
    const auto halve_until_small = [](auto x) {
        while (x > 1) x /= 2;
        return x;
    };
    CHECK_ERROR(TraceError, "while", iota(4).map(halve_until_small));
    CHECK_RESULT(iota(2) + 1, {1, 2});
}

TEST_CASE("waiting during a trace is an error", "[functions]") {
    const CLArray<int> a{1, 2};
    const CLView<int> large = a.filter([](auto x) { return x > 1; });
    CHECK_ERROR(TraceError, "wait", a.map([&](auto x) { return x + a.sum().get(); }));
    CHECK_ERROR(TraceError, "wait", a.map([&](auto x) { return x + a.to_vector().front(); }));
    CHECK_ERROR(TraceError, "wait", a.map([&](auto x) { return x + large.size(); }));
    CHECK_ERROR(TraceError, "wait", a.map([&](auto x) { return a.wait(), x; }));
    CHECK_ERROR(TraceError, "", a.map([](auto x) { return x.get(); }));
}

TEST_CASE("a lambda that traces differently each time is an error", "[functions]") {
    int calls = 0;
    CHECK_ERROR(TraceError, "", iota(4).map([&calls](auto x) { return x + ++calls; }).to_vector());
}

TEST_CASE("a traced value cannot outlive its trace", "[functions]") {
    Expr<int> leaked;
    CHECK_ERROR(TraceError, "outer variable", iota(2).map([&leaked](auto x) { return leaked = x + 1; }));
    CHECK_ERROR(TraceError, "", leaked * 2);
    CHECK_ERROR(TraceError, "", iota(2).map([&leaked](auto x) { return x + leaked; }));
}

TEST_CASE("an exception from a lambda ends its trace", "[functions]") {
    const auto throws_on_one_path = [](auto x) {
        if (x > 1) throw std::domain_error("mine");
        return x;
    };
    CHECK_ERROR(std::domain_error, "mine", iota(4).map(throws_on_one_path));
    CHECK_RESULT(iota(4).sum(), 6);
}

TEST_CASE("numeric_limits of a traced type are those of the plain one", "[functions]") {
    const auto nearest = [](auto x) {
        auto best = std::numeric_limits<decltype(x)>::max();
        best = min(best, abs(x - 10.0f));
        return best < std::numeric_limits<decltype(x)>::epsilon() ? -x : best;
    };
    CHECK_RESULT(CLArray<float>{7, 10}.map(nearest), {3, -10});
}

TEST_CASE("a traced value cannot leave a block through an outer variable", "[functions]") {
    const auto leaks = [](auto x) {
        decltype(x) outer = 0;
        block([&] {
            if (x > 0) outer = x + 1;
            return 0;
        });
        return outer;
    };
    CHECK_ERROR(TraceError, "block", CLArray<int>{-7}.map(leaks));
}

TEST_CASE("hundreds of math calls in one function", "[functions]") {
    const auto settle = [](auto x) {
        for (int k = 0; k < 100; ++k) x = atan2(cos(x), 1.0f);
        return x;
    };
    for (const float x : CLArray<float>(40, 3.0f).map(settle).to_vector()) CHECK(is_close(x, settle(3.0f), 1e-5));
}

TEST_CASE("a CLFunction's parameters may be const references", "[functions]") {
    const CLFunction<int(const std::pair<int, int>&)> product = [](const auto& p) { return p.first * p.second; };
    CHECK(product(std::pair{3, 4}) == 12);
    CHECK_RESULT(CLArray<std::pair<int, int>>{{2, 5}}.map(product), {10});
}
