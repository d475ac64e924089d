// What parallel_for stores, and what it leaves alone.

#include "support/checks.hpp"
#include "support/structs.hpp"

#include <complex>
#include <tuple>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

std::vector<int> counting(Long n, int first = 0, int step = 1) {
    return tabulate(n, [=](Long i) { return first + step * static_cast<int>(i); });
}

void add_to_each(CLArray<int>& a, int amount) {
    parallel_for(a.size(), [&](auto i) { a[i] += amount; });
}

} // namespace

TEST_CASE("parallel_for visits each position once", "[parallel_for][kernels]") {
    for (const Long n : edge_sizes()) {
        CLArray<int> a(counting(n));
        add_to_each(a, 5);
        CHECK_RESULT(a, counting(n, 5));
    }
    using Extents = std::array<Long, 3>;
    const Long many = affordable(40'001) / 4;
    for (const Extents& extents :
         {Extents{1, 1, 1}, {2, 3, 19}, {3, 0, 2}, {2, many, 1}, {many, 1, 2}, {1, 2, many}, {5, 7, 16}}) {
        const Long planes = extents[0], rows = extents[1], columns = extents[2];
        CAPTURE(planes, rows, columns);
        const Long n = planes * rows * columns;
        CLArray<Long> codes(std::vector<Long>(static_cast<std::size_t>(n), 0));
        parallel_for({planes, rows, columns},
                     [&](auto p, auto r, auto c) { codes[(p * rows + r) * columns + c] += (p << 32) + (r << 16) + c; });
        parallel_for({planes * rows, columns},
                     [&](auto r, auto c) { codes[r * columns + c] += (r + 2 * c + 1) << 44; });
        CHECK_RESULT(codes, tabulate(n, [&](Long i) {
                         const Long row = i / columns, column = i % columns;
                         return (row / rows << 32) + (row % rows << 16) + column + ((row + 2 * column + 1) << 44);
                     }));
    }
}

TEST_CASE("every kind of element and field can be stored", "[parallel_for][kernels]") {
    using Complex = std::complex<float>;
    using Pair = std::pair<std::uint8_t, Long>;
    using Triple = std::array<int, 3>;
    constexpr std::size_t n = 19;
    std::vector<Padded> padded(n, {'a', 0.5, false, {1, 2, 3}});
    std::vector<Particle> particles(n, {1, 2, 3});
    std::vector<Pair> pairs(n, {200, 7});
    std::vector<Triple> triples(n, {4, 5, 6});
    std::vector<Complex> numbers(n, {1, 2});
    CLArray<Padded> a(padded);
    CLArray<Particle> b(particles);
    CLArray<Pair> c(pairs);
    CLArray<Triple> d(triples);
    CLArray<Complex> e(numbers);
    const auto update = [](auto i, auto& a, auto& b, auto& c, auto& d, auto& e, const auto& particle) {
        const auto back = Long{n} - 1 - i;
        a[back].tag += i;
        a[i].weight *= i;
        a[i].flag = i % 3 == 0;
        get<2>(a[i].levels) = -i;
        if (i % 2 == 0) {
            b[i] = particle;
            c[i] = std::pair(i, -i);
        } else {
            b[i].v = b[i].mass--;
            c[i].first += 100;
        }
        ++d[back][1];
        d[back][2] = d[back][1] + i;
        e[i] *= e[i];
        [[maybe_unused]] auto copy = b[i];
        copy.x = 99;
        auto other = d[back];
        other[0] = 99;
        [[maybe_unused]] auto number = a[i].weight;
        number = 0;
    };
    parallel_for(n, [&](auto i) { update(i, a, b, c, d, e, make<Particle>(i, 0, 1)); });
    for (Long i = 0; i < Long{n}; ++i)
        update(i, padded, particles, pairs, triples, numbers, Particle{static_cast<float>(i), 0, 1});
    CHECK_RESULT(a, padded);
    CHECK_RESULT(b, particles);
    CHECK_RESULT(c, pairs);
    CHECK_RESULT(d, triples);
    CHECK_RESULT(e, numbers);
}

TEST_CASE("an item sees its own stores, in order", "[parallel_for][kernels]") {
    constexpr int rows = 19, width = 6;
    auto values = tabulate(Long{rows} * width, [](Long i) { return static_cast<int>(scrambled(i) % 50); });
    CLArray<int> a(values);
    parallel_for(rows, [&](auto row) {
        const auto first = row * width;
        loop(first + 1, first + width).for_each([&](auto k) {
            const auto is_out_of_order = [&](auto j) { return j > first && a[j - 1] > a[j]; };
            while_loop(k, is_out_of_order, [&](auto j) {
                const auto held = a[j];
                a[j] = a[j - 1];
                a[j - 1] = held;
                return j - 1;
            });
        });
    });
    for (auto row = values.begin(); row != values.end(); row += width) std::sort(row, row + width);
    CHECK_RESULT(a, values);
}

TEST_CASE("plain indices and loop(a) see the item's own stores", "[parallel_for]") {
    CLArray<int> a{1, 2, 0, 0};
    parallel_for(1, [&](auto) {
        a[0] = a[0] + a[1];
        a[1] += a[0];
        a[2] = a[1];
        a[3] = loop(a).sum();
    });
    CHECK_RESULT(a, {3, 5, 5, 13});
}

TEST_CASE("copies and views made earlier keep the old contents", "[parallel_for][kernels]") {
    const Long n = affordable(10'001);
    CLArray<int> a(counting(n));
    const CLArray<int> copy = a;
    const CLView<int> reversed = a.reverse();
    parallel_for(n, [&](auto i) {
        a[i] = -1;
        a[i] += reversed[i] + copy[i] * 2 + a.max();
    });
    CHECK_RESULT(a, counting(n, 2 * static_cast<int>(n) - 3));
    CHECK_RESULT(copy, counting(n));
}

TEST_CASE("two handles of one array, or two fields of one buffer, part when stored into", "[parallel_for]") {
    CLArray<int> a{1, 2};
    CLArray<int> b = a;
    CLArray<std::tuple<int, int>> both = zip(a, a);
    parallel_for(2, [&](auto i) {
        a[i] = b[i] * 10;
        b[i] += 1;
        get<0>(both[i]) = a[i] + b[i];
    });
    CHECK_RESULT(a, {10, 20});
    CHECK_RESULT(b, {2, 3});
    CHECK_RESULT(both, {{12, 1}, {23, 2}});
}

TEST_CASE("an unshared array is stored into in place, with no wait", "[parallel_for]") {
    CLArray<int> a(counting(100'000));
    add_to_each(a, 1);
    a.wait();
    const CLArray<int> before = a;
    add_to_each(a, 1);
    const Meter meter;
    for (int amount = 0; amount < 20; ++amount) add_to_each(a, amount);
    CHECK(meter(&Stats::launches) == 20);
    CHECK(meter(&Stats::host_waits) == 0);
    CHECK(meter(&Stats::bytes_in_use) < 100'000);
    CHECK(meter.new_kernels() == 0);
    CHECK_RESULT(a, counting(100'000, 192));
    CHECK_RESULT(before, counting(100'000, 1));
}

TEST_CASE("a store out of range writes nothing and fails every target", "[parallel_for][kernels]") {
    const auto scatter = [](int bad, std::size_t position) {
        std::vector<int> places = counting(19);
        places[position] = bad;
        const CLArray<int> indices(places);
        CLArray<int> before(counting(19)), target(counting(19)), other(counting(19)), after(counting(19));
        parallel_for(19, [&](auto i) {
            target[indices[i]] = -1;
            atomic_add(other, indices[i], 1);
        });
        CHECK_ERROR(EvaluationError, "19 " + std::to_string(bad), target.to_vector());
        CHECK_ERROR(EvaluationError, "19", other.to_vector());
        CHECK_RESULT(before, counting(19));
        CHECK_RESULT(after, counting(19));
        CHECK_RESULT(indices, places);
        add_to_each(target, 1);
        CHECK_ERROR(EvaluationError, "19", target.to_vector());
        target = before;
        CHECK_RESULT(target, counting(19));
    };
    for (const int bad : {-1, 19, 64, 2'000'000'000}) {
        scatter(bad, 2);
        scatter(bad, 18);
    }
}

TEST_CASE("stores that could not take effect are refused", "[parallel_for]") {
    CLArray<int> a{1, 2};
    const CLArray<int> constant{1, 2};
    CLView<int> view = a + 1;
    CHECK_ERROR(TraceError, "parallel_for", iota(2).map([&](auto i) { return a[i] = 1; }));
    CHECK_ERROR(TraceError, "parallel_for", iota(2).map([&](auto i) { return a[0] = i, i; }));
    CHECK_ERROR(TraceError, "parallel_for", iota(2).map([&](auto i) { return atomic_add(a, i, 1); }));
    CHECK_ERROR(TraceError, "parallel_for", atomic_add(a, 0, 1));
    CHECK_ERROR(TraceError, "reference", parallel_for(2, [&](auto i) { constant[i] = 0; }));
    CHECK_ERROR(TraceError, "reference", parallel_for(2, [=](auto i) { a[i] = 0; }));
    CHECK_ERROR(TraceError, "CLArray", parallel_for(2, [&](auto i) { view[i] = 0; }));
    CHECK_ERROR(TraceError, "CLArray", parallel_for(2, [&](auto i) { a[i] + 1 = 0; }));
    CHECK_ERROR(TraceError, "itself", parallel_for(2, [&](auto i) {
                    CLArray<int> local = constant;
                    local[i] = 0;
                }));
    CHECK_ERROR(TraceError, "view", parallel_for(2, [&](auto i) { a[i] = a.reverse()[i]; }));
    CHECK_ERROR(TraceError, "for_each", parallel_for(2, [&](auto) { add_to_each(a, 1); }));

    CHECK_ERROR(UsageError, "negative -1", parallel_for(-1, [&](auto i) { a[i] = 0; }));
    CHECK_ERROR(UsageError, "negative -3", parallel_for({0, -3}, [&](auto i, auto) { a[i] = 0; }));
    CHECK_ERROR(UsageError, "extents", parallel_for({1LL << 32, 1LL << 32}, [&](auto i, auto) { a[i] = 0; }));
    CLArray<int> foreign = constant.to(new_context());
    CHECK_ERROR(UsageError, "context", parallel_for(2, [&](auto i) { a[i] = foreign[i]; }));
    CHECK_ERROR(UsageError, "context", parallel_for(2, [&](auto i) { a[i] = foreign[i] = 0; }));
    CHECK_RESULT(a, {1, 2});
    CHECK_RESULT(constant, {1, 2});
    CHECK_RESULT(foreign, {1, 2});
}

TEST_CASE("stores work with no checks, and into more arrays than a kernel has arguments", "[parallel_for]") {
    const FreshContext context({.checks = false}, device_with_argument_bytes(1024));
    const CLArray<int> order{1, 0};
    auto arrays = tabulate(130, [](Long k) { return CLArray<int>{static_cast<int>(k), 0}; });
    parallel_for(1, [&](auto i) {
        for (CLArray<int>& array : arrays) array[order[i]] = array[i] * 2;
        atomic_add(arrays.back(), i, 1000);
    });
    for (int k = 0; k < 130; ++k) CHECK_RESULT(arrays[static_cast<std::size_t>(k)], {k == 129 ? 1129 : k, 2 * k});
}

TEST_CASE("elements can be swapped, and stored from braces", "[parallel_for]") {
    CLArray<int> a{1, 2, 3, 4};
    CLArray<std::pair<int, int>> pairs(2);
    parallel_for(2, [&](auto i) {
        swap(a[i], a[3 - i]);
        pairs[i] = {a[i], a[3 - i]};
    });
    CHECK_RESULT(a, {4, 3, 2, 1});
    CHECK_RESULT(pairs, {{4, 1}, {3, 2}});
    CHECK_ERROR(TraceError, "whole array", parallel_for(2, [&](auto) { a += 1; }));
    CHECK_RESULT(a, {4, 3, 2, 1});
}
