// A reference to an element stands for it, and a copy does not. What cannot stand for it is refused.

#include "support/checks.hpp"
#include "support/structs.hpp"

#include <numeric>
#include <tuple>
#include <utility>

using namespace clcoll;
using namespace test;

TEST_CASE("a reference to an element stores, and a copy does not", "[references][kernels]") {
    CLArray<int> a(3), b(3), c(3);
    const auto set = [](auto&& place, auto value) { place = value; };
    parallel_for(3, [&](auto i) {
        auto&& v = a[i];
        v = 1;
        set(b[i], i + 5);
        auto copy = c[i];
        copy = 9;
        ++copy;
    });
    CHECK_RESULT(a, {1, 1, 1});
    CHECK_RESULT(b, {5, 6, 7});
    CHECK_RESULT(c, {0, 0, 0});
}

TEST_CASE("references to elements and their parts act as in plain C++", "[references]") {
    using Pair = std::pair<int, float>;
    const auto body = [](auto i, auto& particles, auto& pairs, auto& numbers) {
        auto& p = particles[i];
        p.x += p.v;
        auto& [key, value] = pairs[i];
        key *= 2;
        value = p.x;
        const auto& seen = numbers[2 * i];
        const auto before = seen;
        numbers[2 * i] += 10;
        numbers[2 * i + 1] = seen * 100 + before;
        if (key > 2) std::swap(numbers[2 * i], numbers[2 * i + 1]);
        std::tie(p.v, p.mass) = std::tuple(p.mass, p.v);
    };
    std::vector<Particle> particles{{1, 2, 3}, {4, 5, 6}};
    std::vector<Pair> pairs{{1, 0}, {2, 0}};
    std::vector<int> numbers{1, 2, 3, 4};
    CLArray<Particle> a(particles);
    CLArray<Pair> b(pairs);
    CLArray<int> c(numbers);
    parallel_for(2, [&](auto i) { body(i, a, b, c); });
    for (int i = 0; i < 2; ++i) body(i, particles, pairs, numbers);
    CHECK_RESULT(a, particles);
    CHECK_RESULT(b, pairs);
    CHECK_RESULT(c, numbers);
}

TEST_CASE("a reference reaches into loops, and into arrays with several axes", "[references]") {
    CLArray<int, 2> m({2, 2});
    parallel_for({2, 2}, [&](auto i, auto j) {
        auto& total = m(i, j);
        loop(i + 2 * j + 1).for_each([&](auto k) { total += k + 1; });
    });
    CHECK_RESULT(m, {1, 6, 3, 10});
}

TEST_CASE("outside a parallel_for, a reference can be read but refuses a store", "[references]") {
    CLArray<int> a{1, 2, 3};
    const auto clear = [&](auto i) {
        auto&& v = a[i];
        v = 0;
        return i;
    };
    CHECK_ERROR(TraceError, "parallel_for", iota(3).map(clear));
    CHECK_ERROR(TraceError, "parallel_for", loop(3).map(clear).sum());
    CHECK(loop(3).map([&](auto k) { return a[k] * a[k] + a[2 - k]; }).sum().get() == 20);
    CHECK_RESULT(a, {1, 2, 3});
}

TEST_CASE("on the host, a copy of an element is a value of its own", "[references]") {
    CLArray<int> a{1, 2};
    auto v = a[0];
    v = 7;
    v += a[1];
    CHECK(v.get() == 9);
    CHECK_RESULT(a, {1, 2});
}

TEST_CASE("parts that are bound by reference refuse every change, and copies take it", "[references]") {
    CLArray<std::pair<int, int>> pairs{{1, 2}, {3, 4}};
    auto& [keys, values] = pairs;
    CHECK_RESULT(keys + values, {3, 7});
    CHECK(values[1].get() == 4);
    CHECK_ERROR(UsageError, "auto& copy", values = 1);
    CHECK_ERROR(UsageError, "copy", values = keys);
    CHECK_ERROR(UsageError, "copy", values += 1);
    CHECK_ERROR(UsageError, "copy", values[0] = 1);
    CHECK_ERROR(UsageError, "copy", values.assign(0, keys));
    CHECK_ERROR(TraceError, "stored", parallel_for(2, [&part = values](auto i) { part[i] = 0; }));

    auto matrix = pairs.reshape({1, 2});
    auto& [left, right] = matrix;
    CHECK_ERROR(UsageError, "copy", right = left);
    CLScalar<std::pair<int, int>> ends = keys.minmax();
    auto& [low, high] = ends;
    CHECK_ERROR(UsageError, "copy", low = high);

    auto [own_keys, own_values] = pairs;
    own_values = 1;
    auto second = pairs.get<1>();
    second += own_values;
    parallel_for(2, [&part = own_keys](auto i) { atomic_add(part, i, 0); });
    CLArray<int> copy = values;
    copy[0] = 0;
    CHECK_RESULT(second + copy + own_keys, {4, 12});
    CHECK_RESULT(pairs, {{1, 2}, {3, 4}});
}

TEST_CASE("a body of iterate that would change only a copy is refused", "[references]") {
    CHECK_ERROR(UsageError, "by value auto&", iterate(CLArray<int>(2), 3, [](auto s, auto) { s += 1; }));
    const std::pair both(CLArray<int>(2), 0);
    CHECK_ERROR(UsageError, "by value", iterate(both, 3, [](auto& a, auto n, auto) { a += 1, n += 1; }));
    CHECK_ERROR(UsageError, "by value", iterate(CLArray<int>(2), 3, [](CLArray<int> s, int) { s += 1; }));
    CHECK_RESULT(iterate(CLArray<int>(2), 3, [](auto&& s, auto) { s += 1; }), {3, 3});
    CHECK_RESULT(iterate(both, 3, [](auto& a, const auto& n, auto) { a += n + 1; }).first, {3, 3});
}

TEST_CASE("a scalar made of borrowed memory is a value, and a view of it is not", "[references][parts]") {
    std::vector<int> v{1, 2, 3};
    const CLView<int> odd = borrow(v).filter([](auto x) { return x % 2 == 1; }).take(5);
    const CLScalar<int> first = borrow(v)[0];
    const CLScalar<int> chosen = borrow(v)[CLScalar<int>(1)];
    const CLScalar<std::int64_t> count = odd.count();
    CHECK_RESULT(odd, {1, 3});
    v = {9, 7, 5};
    CHECK_RESULT(first, 1);
    CHECK_RESULT(chosen, 2);
    CHECK_RESULT(count, 2);
    CHECK_RESULT(odd, {9, 7, 5});
}

TEST_CASE("an element has no address, and a copy of it has", "[references]") {
    CLArray<int> a(4);
    CLArray<std::pair<int, int>> pairs(2);
    CHECK_ERROR(TraceError, "no address", parallel_for(2, [&](auto i) { (&a[2 * i])[1] = 7; }));
    CHECK_ERROR(TraceError, "no address", parallel_for(2, [&](auto i) { a[i] = &pairs[i] == &pairs[1 - i]; }));
    CHECK_ERROR(TraceError, "no address", iota(2).map([&](auto i) { return (&std::as_const(a)[i])[1]; }));
    parallel_for(4, [&](auto i) {
        auto copy = a[i];
        ++*&copy;
        a[i] = copy;
    });
    CHECK_RESULT(a, {1, 1, 1, 1});
}

TEST_CASE("an element that is named twice is one range", "[references]") {
    using Row = std::array<int, 3>;
    CLArray<Row> rows{{1, 2, 3}, {4, 5, 6}};
    parallel_for(2, [&](auto i) { std::reverse(rows[i].begin(), rows[i].end()); });
    CHECK_RESULT(rows, {{3, 2, 1}, {6, 5, 4}});
    const CLArray<Row> fixed = rows;
    const auto total = [&](auto i) { return std::accumulate(fixed[i].begin(), fixed[i].end(), Expr<int>(0)); };
    CHECK_RESULT(iota(2).map(total), {6, 15});
}

TEST_CASE("a reference into a const array sees a store through another name", "[references]") {
    CLArray<int> a(2), seen(2);
    CLArray<int, 2> grid({1, 2});
    parallel_for(2, [&](auto i) {
        const auto& element = std::as_const(a)[i];
        const auto& cell = std::as_const(grid)(0, i);
        a[i] = 5;
        grid(0, i) = 10;
        seen[i] = element + cell;
    });
    CHECK_RESULT(seen, {15, 15});
}
