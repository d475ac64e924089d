// Making, assigning and reading arrays, and their value semantics.

#include "support/checks.hpp"
#include "support/structs.hpp"

#include <iterator>
#include <list>

using namespace clcoll;
using namespace test;

TEST_CASE("an array is made from a length, a value, a range or a collection", "[arrays]") {
    CHECK_RESULT(CLArray<int>(3), {0, 0, 0});
    CHECK_RESULT(CLArray<int>(2, 7), {7, 7});
    CHECK_RESULT(CLArray<int>{2, 7}, {2, 7});
    CHECK_RESULT(CLArray<int>(std::list<short>{4, 5}), {4, 5});
    CHECK_RESULT(CLArray<int>(iota(3)), {0, 1, 2});

    std::istringstream text("8 9");
    CHECK_RESULT(CLArray<int>(std::istream_iterator<int>(text), std::istream_iterator<int>()), {8, 9});

    CHECK_RESULT(CLArray<int>(), {});
    CHECK_RESULT(CLArray<int>(0), {});
    CHECK_RESULT(CLArray<int>(std::vector<int>()), {});
    CHECK_ERROR(UsageError, "-1", CLArray<int>(-1));
}

TEST_CASE("an array does not depend on the host memory it was made from", "[arrays]") {
    std::vector<int> source(1 << 20, 1);
    const CLArray<int> a(source);
    source.assign(source.size(), 2);
    CHECK_RESULT(a, std::vector<int>(1 << 20, 1));
}

TEST_CASE("size, shape and empty describe a collection", "[arrays]") {
    const CLArray<int> a{1, 2, 3};
    static_assert(std::same_as<decltype(a.size()), std::int64_t>);
    CHECK(a.size() == 3);
    CHECK(a.shape()[0] == 3);
    CHECK_FALSE(a.empty());
    CHECK(a.drop(3).empty());
    CHECK(a.filter([](auto x) { return x > 1; }).size() == 2);
}

TEST_CASE("assigning a collection takes its length and converts its elements", "[arrays]") {
    CLArray<int> a(5);
    a = CLArray<float>{1.9f, -1.9f};
    CHECK_RESULT(a, {1, -1});
    a = iota(4);
    CHECK_RESULT(a, {0, 1, 2, 3});
    a = a.filter([](auto x) { return x > 1; });
    CHECK_RESULT(a, {2, 3});
}

TEST_CASE("assigning a scalar fills", "[arrays]") {
    CLArray<int> a{1, 2, 3};
    a = a.max();
    CHECK_RESULT(a, {3, 3, 3});
    a = 42;
    CHECK_RESULT(a, {42, 42, 42});

    a = iota(5).filter([](auto x) { return x > 2; });
    a = 7;
    CHECK_RESULT(a, {7, 7});
}

TEST_CASE("assign overwrites a part", "[arrays]") {
    CLArray<int> a{0, 1, 2, 3, 4};
    a.assign(1, CLArray<int>{7, 8});
    CHECK_RESULT(a, {0, 7, 8, 3, 4});
    a.assign(5, CLArray<int>());
    a.assign(3, iota(5).filter([](auto x) { return x > 2; }) * 10);
    CHECK_RESULT(a, {0, 7, 8, 30, 40});

    CHECK_ERROR(UsageError, "5", a.assign(4, iota(2)));
    CHECK_ERROR(UsageError, "-1", a.assign(-1, iota(2)));
    CHECK_RESULT(a, {0, 7, 8, 30, 40});
}

TEST_CASE("assign reads an overlapping source as it was", "[arrays]") {
    const int n = 100'000;
    CLArray<int> a = iota(n);
    a.assign(1, a.take(n - 1));
    CHECK_RESULT(a, tabulate(n, [](std::int64_t i) { return i == 0 ? 0 : static_cast<int>(i - 1); }));
}

TEST_CASE("a plain index reads and writes one element", "[arrays]") {
    CLArray<int> a{1, 2, 3};
    CHECK_RESULT(a[1], 2);
    a[0] = 7;
    a[1] += 10;
    a[2] = a[0];
    CHECK_RESULT(a, {7, 12, 7});

    auto copy = a[0];
    copy = 0;
    CHECK_RESULT(copy, 0);
    CHECK_RESULT(a, {7, 12, 7});

    CLArray<Particle> particles(2);
    particles[1] = Particle{1, 2, 3};
    CHECK_RESULT(particles, {{0, 0, 0}, {1, 2, 3}});
}

TEST_CASE("a later write changes no copy, view or result made earlier", "[arrays]") {
    CLArray<int> a{1, 2};
    const CLArray<int> copy = a;
    const CLView<int> view = a.map([](auto x) { return x * 10; });
    const CLView<int> lookups = iota(2).map([&a](auto i) { return a[i]; });
    const CLScalar<std::int64_t> total = a.sum();
    const CLScalar<int> first = a[0];

    SECTION("one element") { a[0] = 7; }
    SECTION("a part") { a.assign(0, CLArray<int>{7}); }
    SECTION("a fill") { a = 7; }
    SECTION("an update") { a += 6; }

    CHECK_RESULT(a[0], 7);
    CHECK_RESULT(copy, {1, 2});
    CHECK_RESULT(view, {10, 20});
    CHECK_RESULT(lookups, {1, 2});
    CHECK_RESULT(total, 3);
    CHECK_RESULT(first, 1);
}

TEST_CASE("a named view is an owner, even of the array it is assigned to", "[arrays]") {
    CLArray<int> a{1, 2};
    const CLView<int> next = a + 1;
    a = next;
    a = next;
    CHECK_RESULT(a, {2, 3});
    CHECK_RESULT(next, {2, 3});
}

TEST_CASE("fibers shared between arrays or fields are written separately", "[arrays]") {
    CLArray<Particle> particles{{1, 2, 3}};
    CLArray<float> x = particles.field(&Particle::x);
    x[0] = 9;
    CHECK_RESULT(particles, {{1, 2, 3}});

    particles = particles.map([](auto p) { return make<Particle>(p.x, p.x, p.x); });
    particles = particles.map([](auto p) { return make<Particle>(p.x + 1, p.v, p.mass + 2); });
    CHECK_RESULT(particles, {{2, 1, 3}});
}

TEST_CASE("an array may be assigned a view that reads it elsewhere", "[arrays][kernels]") {
    const auto n = static_cast<int>(affordable(100'000));
    CLArray<int> x = iota(n);
    x = x.reverse() + 1;
    CHECK_RESULT(x, tabulate(n, [n](std::int64_t i) { return n - static_cast<int>(i); }));

    x = x.map([&x](auto value) { return x[value - 1]; });
    CHECK_RESULT(x, tabulate(n, [](std::int64_t i) { return static_cast<int>(i) + 1; }));

    x = x - x[0];
    CHECK_RESULT(x, tabulate(n, [](std::int64_t i) { return static_cast<int>(i); }));
}

TEST_CASE("two fields of a struct can be swapped", "[arrays]") {
    CLArray<Particle> particles{{1, 2, 3}, {4, 5, 6}};
    particles = particles.map([](auto p) { return make<Particle>(p.v, p.x, p.mass); });
    CHECK_RESULT(particles, {{2, 1, 3}, {5, 4, 6}});
    particles = particles.map([](auto p) { return make<Particle>(p.v * 10, p.x * 10, p.mass); });
    CHECK_RESULT(particles, {{10, 20, 3}, {40, 50, 6}});
}

TEST_CASE("copy_to writes all of the elements or none", "[arrays]") {
    const CLArray<int> a{1, 2, 3};
    std::vector<int> roomy(4, -1);
    a.copy_to(roomy);
    CHECK_RESULT(roomy, {1, 2, 3, -1});

    std::vector<int> cramped(2, -1);
    CHECK_ERROR(UsageError, "2 3", a.copy_to(cramped));
    CHECK_RESULT(cramped, {-1, -1});

    a.filter([](auto x) { return x > 2; }).copy_to(cramped);
    CHECK_RESULT(cramped, {3, -1});
}

TEST_CASE("for_each visits the elements in order, whole or in parts", "[arrays]") {
    const CLArray<int> a{5, 6};
    std::vector<std::int64_t> seen;
    a.for_each([&](int x) { seen.push_back(x); });
    a.zip_with_index().for_each([&](int x, std::int64_t i) { seen.push_back(i * 100 + x); });
    CHECK_RESULT(seen, {5, 6, 5, 106});
}

TEST_CASE("a result is ready once it has been waited for", "[arrays]") {
    const CLArray<int> a = iota(1000);
    a.wait();
    CHECK(a.ready());

    const CLScalar<std::int64_t> total = a.sum().eval();
    Context::current().finish();
    const Meter meter;
    CHECK(total.ready());
    CHECK(meter(&Stats::host_waits) == 0);
}

TEST_CASE("a filtered array keeps its positions and a mask", "[arrays][kernels]") {
    const CLFilteredArray<int> large = CLArray<int>{5, 1, 7, 2, 9}.filter([](auto x) { return x > 4; });
    CHECK_RESULT(large.presence(), {true, false, true, false, true});
    CHECK(large.values().size() == 5);
    CHECK_RESULT(large.values()[2], 7);
    CHECK(large.size() == 3);
    CHECK_RESULT(large.compact(), {5, 7, 9});

    const CLFilteredArray<int> larger = (large * 2).filter([](auto x) { return x > 10; });
    CHECK_RESULT(larger.presence(), {false, false, true, false, true});
    CHECK_RESULT(larger.sum(), 32);

    CHECK_RESULT(CLFilteredArray<int>(CLArray<int>{1, 2}).presence(), {true, true});
}
