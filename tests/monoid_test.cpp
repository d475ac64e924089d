// What is known of an operator from its graph and from samples. No device is needed.

#include "support/checks.hpp"

#include "ops/folds/folding.hpp"

#include <complex>

using namespace clcoll;

namespace {

using detail::Op;

template <class R, class T = R, class F, class Question>
auto ask(const F& f, const Question& question) {
    const detail::ElementOperator<F, R, T, detail::Start::init> function(f);
    const detail::Operator op = function.op();
    return question(detail::ops::Folding(op, detail::fiber_types<T>));
}

template <class R, class T = R, class F>
std::vector<Op> joins_of(const F& f) {
    return ask<R, T>(f, [](const auto& folding) {
        return std::vector(folding.combiner().joins.begin(), folding.combiner().joins.end());
    });
}

template <class R, class T = R, class F>
std::string method_of(const F& f) {
    return ask<R, T>(f, [](const auto& folding) {
        return !folding.needs_order() ? "parallel" : folding.may_guess() ? "checked" : "serial";
    });
}

} // namespace

TEST_CASE("sums, products, extremes and bit operators are recognised in any spelling", "[monoid]") {
    using Ops = std::vector<Op>;
    CHECK(joins_of<int>([](auto s, auto x) { return x * x + s + 1; }) == Ops{Op::add});
    CHECK(joins_of<float>([](auto s, auto x) { return x > 0 ? s - x : s; }) == Ops{Op::add});
    CHECK(joins_of<double, int>([](auto s, auto x) { return fma(x, x, s); }) == Ops{Op::add});
    CHECK(joins_of<std::uint8_t>(std::plus<>{}) == Ops{Op::add});
    CHECK(joins_of<int>([](auto s, auto x) { return (x + 1) * s; }) == Ops{Op::multiply});
    CHECK(joins_of<float>([](auto s, auto x) { return max(s, abs(x)); }) == Ops{Op::max});
    CHECK(joins_of<float>([](auto s, auto x) { return x * 2 < s ? x * 2 : s; }) == Ops{Op::min});
    CHECK(joins_of<short>([](auto s, auto x) { return s > x ? s : x; }) == Ops{Op::max});
    CHECK(joins_of<float>([](auto s, auto x) { return fmin(x, s); }) == Ops{Op::fmin});
    CHECK(joins_of<unsigned>([](auto s, auto x) { return s ^ x >> 3U; }) == Ops{Op::bit_xor});
    CHECK(joins_of<bool, int>([](auto s, auto x) { return s && x > 0; }) == Ops{Op::bit_and});
    CHECK(joins_of<bool, int>([](auto s, auto x) { return x > 0 || s; }) == Ops{Op::bit_or});
    const auto both = [](auto s, auto x) { return std::pair(s.first + x, min(s.second, x)); };
    CHECK(joins_of<std::pair<int, int>, int>(both) == Ops{Op::add, Op::min});
}

TEST_CASE("what only looks like a monoid is not taken for one", "[monoid]") {
    CHECK(joins_of<int>([](auto s, auto x) { return x - s; }).empty());
    CHECK(joins_of<int>([](auto s, auto x) { return s + s + x; }).empty());
    CHECK(joins_of<int>([](auto s, auto x) { return (s + x) * 2; }).empty());
    CHECK(joins_of<int>([](auto s, auto x) { return x > 0 ? s + x : s * x; }).empty());
    CHECK(joins_of<int>([](auto s, auto x) { return s < x ? x + 1 : s; }).empty());
    CHECK(joins_of<int>([](auto s, auto x) { return cast<short>(s) + x; }).empty());
    CHECK(joins_of<int, float>([](auto s, auto x) { return cast<int>(s + x); }).empty());
    CHECK(joins_of<std::pair<int, int>>(test::compose).empty());
}

TEST_CASE("samples tell associative operators from the others", "[monoid]") {
    CHECK(method_of<std::pair<unsigned, unsigned>>(test::compose) == "parallel");
    CHECK(method_of<std::pair<float, float>>(test::compose) == "parallel");
    CHECK(method_of<std::complex<float>>(std::multiplies<>{}) == "parallel");
    CHECK(method_of<int>([](auto s, auto x) { return x != 0 ? x : s; }) == "parallel");
    CHECK(method_of<std::pair<int, int>>([](auto a, auto b) { return a.first < b.first ? b : a; }) == "parallel");

    CHECK(method_of<int>([](auto s, auto x) { return s * 31 + x; }) == "checked");
    CHECK(method_of<int>([](auto s, auto x) { return min(s + x, 1'000'000); }) == "checked");
    CHECK(method_of<int>([](auto s, auto x) { return s % 7919 == 4000 ? x : s + x; }) == "checked");
    CHECK(method_of<float>([](auto s, auto x) { return s * 0.9999999F + x; }) == "checked");
    CHECK(method_of<std::pair<float, int>>([](auto a, auto b) { return a.first < b.first ? b : a; }) == "checked");
    CHECK(method_of<int>([](auto s, auto x) { return loop(x).fold(s, [](auto t, auto k) { return t * 3 + k; }); }) ==
          "serial");
}
