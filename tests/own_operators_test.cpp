// The operators and constructors that users give their structs and enums.

#include "support/checks.hpp"

using namespace clcoll;
using namespace test;

namespace {

/// Its operators ignore the label, and its sums wrap.
struct Angle {
    friend Angle operator+(Angle a, Angle b) { return {a.label, (a.degrees + b.degrees) % 360}; }
    friend Angle operator*(Angle a, int k) { return {a.label, a.degrees * k % 360}; }
    friend bool operator==(Angle a, Angle b) { return a.degrees == b.degrees; }
    friend bool operator<(Angle a, Angle b) { return a.degrees < b.degrees; }

    int label, degrees;
};
CLCOLL_STRUCT(Angle, label, degrees);

enum class Urgency : std::uint8_t { high, normal, low };
bool operator<(Urgency a, Urgency b) { return static_cast<int>(a) > static_cast<int>(b); }

/// Equal whatever the case, and without an order.
struct Letter {
    friend bool operator==(Letter a, Letter b) { return (a.code | 32) == (b.code | 32); }

    char code;
};
CLCOLL_STRUCT(Letter, code);

struct Cell {
    friend bool operator==(const Cell&, const Cell&) = default;

    int row;
    float depth;
};
CLCOLL_STRUCT(Cell, row, depth);

struct Interval {
    Interval() = default;
    Interval(int a, int b) : low(std::min(a, b)), high(std::max(a, b)) {}

    int low = 0, high = 0;
};
CLCOLL_STRUCT(Interval, low, high);

struct Ratio {
    friend Ratio operator+(Ratio a, Ratio b) { return {a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom}; }
    friend Ratio operator/(Ratio a, std::int64_t n) { return {a.top, a.bottom * n}; }

    std::int64_t top = 0, bottom = 1;
};
CLCOLL_STRUCT(Ratio, top, bottom);

struct Pixel {
    friend Pixel operator+(Pixel a, Pixel b) {
        return {static_cast<std::uint8_t>(a.shade + b.shade), a.depth + b.depth};
    }

    std::uint8_t shade;
    float depth;
};
CLCOLL_STRUCT(Pixel, shade, depth);

/// Its operators lack their `const`.
struct Peak {
    // NOLINTBEGIN(readability-make-member-function-const)
    Peak operator+(Peak other) { return {label, std::max(height, other.height)}; }
    bool operator<(const Peak& other) { return height < other.height; }
    bool operator==(const Peak& other) { return height == other.height; }
    Peak operator-() { return {label, -height}; }
    // NOLINTEND(readability-make-member-function-const)

    int label, height;
};
CLCOLL_STRUCT(Peak, label, height);

struct Rounded {
    friend Rounded operator/(Rounded a, int n) { return {(a.value + n / 2) / n}; }
    friend Rounded operator/(Rounded a, double x) { return {static_cast<int>(a.value / x)}; }
    friend Rounded operator*(Rounded a, Rounded b) { return {a.value * b.value}; }

    int value;
};
CLCOLL_STRUCT(Rounded, value);

struct Reading {
    Rounded level;
    std::uint8_t shade;
};
CLCOLL_STRUCT(Reading, level, shade);

struct Cents {
    friend double operator/(Cents a, long n) { return a.amount / 100.0 / static_cast<double>(n); }

    int amount;
};
CLCOLL_STRUCT(Cents, amount);

int additions = 0;

struct Audited {
    friend Audited operator+(Audited a, Audited b) { return {a.cents + b.cents + 0 * ++additions}; }

    int cents;
};
CLCOLL_STRUCT(Audited, cents);

CLView<int> labels(const CLView<Angle>& angles) { return angles.field(&Angle::label); }

} // namespace

TEST_CASE("arithmetic and comparisons use a struct's own operators", "[own_operators]") {
    const CLArray<Angle> a{{1, 350}, {2, 20}};
    CHECK_RESULT((a + a).field(&Angle::degrees), {340, 40});
    CHECK_RESULT((a * 2).field(&Angle::degrees), {340, 40});
    CHECK_RESULT(a.map([](auto x) { return (x + x).degrees; }), {340, 40});
    CHECK_RESULT(a == Angle{9, 20}, {false, true});
    CHECK_RESULT(a.sum().field(&Angle::degrees), 10);
    CHECK_RESULT(a.inclusive_scan().field(&Angle::degrees), {350, 10});
    CHECK_RESULT(a.reshape({2, 1}).sum_axis(0).field(&Angle::degrees), {10});
    CHECK_RESULT(zip(a, iota(2)).sum().get<0>().field(&Angle::degrees), 10);
    CHECK_RESULT(iota(1).map([&](auto /*i*/) { return loop(a).sum().degrees; }), {10});
}

TEST_CASE("a mean follows a type's own + and /", "[own_operators]") {
    const CLArray<Ratio> ratios{{1, 2}, {1, 3}};
    CHECK_RESULT(ratios.mean().field(&Ratio::top), 5);
    CHECK_RESULT(ratios.mean().field(&Ratio::bottom), 12);
    CHECK_ERROR(UsageError, "empty", ratios.filter([](auto r) { return r.top > 1; }).mean().get());

    const CLArray<Pixel> pixels{{200, 1}, {100, 2}};
    CHECK_RESULT(pixels.mean().field(&Pixel::shade), 150);
    CHECK_RESULT(pixels.mean().field(&Pixel::depth), 1.5F);
    CHECK_RESULT(CLArray<Audited>{{1}, {5}}.mean().field(&Audited::cents), 3);

    const CLArray<Angle> angles{{0, 350}, {0, 20}};
    CHECK_ERROR(UsageError, "own + does not add field by field", angles.mean().get());
    CHECK_ERROR(UsageError, "own + does not add field by field", zip(angles, iota(2)).mean().get());
}

TEST_CASE("a mean uses a / of any overload, of any result, and of any part", "[own_operators]") {
    const CLArray<Rounded> levels{{1}, {2}};
    CHECK_RESULT(levels.mean().field(&Rounded::value), 2);
    CHECK_RESULT(CLArray<Cents>{{100}, {250}}.mean(), 1.75);
    const auto both = zip(levels, iota(2)).mean();
    CHECK_RESULT(both.get<0>().field(&Rounded::value), 2);
    CHECK_RESULT(both.get<1>(), 0.5);
    const Reading reading = CLArray<Reading>{{{1}, 200}, {{2}, 100}}.mean().get();
    CHECK(reading.level.value == 2);
    CHECK(reading.shade == 150);
    CHECK_ERROR(UsageError, "empty", levels.take(0).product().get());
    CHECK_ERROR(UsageError, "empty", levels.filter([](auto x) { return x.value > 5; }).product().get());
}

TEST_CASE("an own operator without const is used too", "[own_operators]") {
    const CLArray<Peak> peaks{{1, 9}, {2, 4}, {3, 4}};
    CHECK_RESULT(peaks.sum().field(&Peak::height), 9);
    CHECK_RESULT(peaks.map([](auto x) { return (x + x).height; }), {9, 4, 4});
    CHECK_RESULT((-peaks).field(&Peak::label), {1, 2, 3});
    CHECK_RESULT(peaks.sort().field(&Peak::label), {2, 3, 1});
    CHECK_RESULT(peaks.min().field(&Peak::label), 2);
    CHECK_RESULT(peaks.unique().field(&Peak::label), {1, 2});
}

TEST_CASE("orders use a type's own <, alone or in a pair", "[own_operators]") {
    const CLArray<Angle> a{{1, 30}, {2, 10}, {4, 30}, {3, 10}};
    CHECK_RESULT(labels(a.sort()), {2, 3, 1, 4});
    CHECK_RESULT(labels(a.top_k(2)), {1, 4});
    CHECK_RESULT(labels(iota(4).sort_by([&](auto i) { return a[i]; }).map([&](auto i) { return a[i]; })), {2, 3, 1, 4});
    CHECK_RESULT(labels(a.sort().unique()), {2, 1});
    CHECK_RESULT(a.min().field(&Angle::label), 2);
    CHECK_RESULT(a.argmax(), 0);
    CHECK_RESULT(a.minmax().get<1>().field(&Angle::label), 1);
    CHECK_RESULT(iota(1).map([&](auto /*i*/) { return loop(a).argmin(); }), {1});
    CHECK_RESULT(labels(zip(a, -labels(a)).sort().get<0>()), {3, 2, 4, 1});
    CHECK_ERROR(UsageError, "empty", a.take(0).min().get());

    const CLArray<Urgency> tasks{Urgency::normal, Urgency::high, Urgency::low};
    CHECK_RESULT(tasks.sort(), {Urgency::low, Urgency::normal, Urgency::high});
    CHECK_RESULT(tasks.max(), Urgency::high);
    CHECK_RESULT(tasks < Urgency::normal, {false, false, true});
    CHECK_RESULT(min(tasks, Urgency::normal), {Urgency::normal, Urgency::normal, Urgency::low});
}

TEST_CASE("keys are grouped by their own operators", "[own_operators]") {
    const CLArray<int> values{1, 10, 100, 1000};
    const auto by_angle = zip(CLArray<Angle>{{1, 30}, {2, 10}, {4, 30}, {3, 10}}, values).reduce_by_key();
    CHECK_RESULT(labels(by_angle.get<0>()), {2, 1});
    CHECK_RESULT(by_angle.get<1>(), {1010, 101});
    CHECK_RESULT(zip(CLArray<Letter>{{'b'}, {'A'}, {'B'}, {'a'}}, values).reduce_by_key().get<1>(), {1010, 101});

    // A defaulted == is seen to compare every field, so the host is not asked which keys are equal.
    const CLArray<Cell> cells{{1, 2}, {0, 5}, {1, 2}, {1, 3}};
    const Meter meter;
    const auto by_cell = zip(cells, values).reduce_by_key();
    CHECK_ON_ONE_DEVICE(meter(&Stats::host_waits) == 0);
    CHECK_RESULT(by_cell.get<1>(), {10, 101, 1000});
}

TEST_CASE("make uses a struct's constructor", "[own_operators]") {
    CHECK(make<Interval>(5, 1).low == 1);
    CHECK_RESULT(iota(0, 3).map([](auto i) { return make<Interval>(i, 1).low; }), {0, 1, 1});
}

TEST_CASE("an own operator that cannot be read runs on the host", "[own_operators]") {
    const CLArray<Audited> a{{1}, {2}, {3}};
    additions = 0;
    CHECK_RESULT((a + a).field(&Audited::cents), {2, 4, 6});
    CHECK_RESULT(a.sum().field(&Audited::cents), 6);
    CHECK_RESULT(a.inclusive_scan().field(&Audited::cents), {1, 3, 6});
    CHECK(additions == 3 + 3 + 2);
    CHECK_ERROR(TraceError, "own operator side effect", a.map([](auto x) { return x + x; }));
}
