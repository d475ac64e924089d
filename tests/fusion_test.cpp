// What stats() must show: launches, temporaries, waits, transfers and builds.

#include "support/checks.hpp"
#include "support/structs.hpp"

using namespace clcoll;
using namespace test;

namespace {

constexpr int n = 1 << 22;
constexpr std::int64_t fiber_bytes = std::int64_t{4} * n;
/// Room for partial results, and less than even a bit mask of the input.
constexpr std::int64_t scratch_bytes = n / 16;

constexpr auto is_even = [](auto x) { return x % 2 == 0; };

} // namespace

TEST_CASE("making a view does no work", "[fusion]") {
    const FreshContext context;
    const CLView<int> view = concat(iota(n) * 2, iota(n)).reverse().drop(3).filter(is_even);
    CHECK(context.stats().launches == 0);
    CHECK(context.stats().peak_bytes == 0);
    CHECK(contains(view.explain(), "kernel"));
    CHECK(context.stats().launches == 0);
}

TEST_CASE("maps, zips and filters ending in sum take two launches and no temporary", "[fusion]") {
    const FreshContext context;
    const CLArray<int> a = iota(n);
    const CLArray<int> ones(n, 1);
    const Meter meter;
    const auto total = (a + 1)
                           .zip(ones)
                           .map([](auto x, auto y) { return x - y; })
                           .filter(is_even)
                           .map([](auto x) { return x / 2; })
                           .filter([](auto x) { return x < 1000; })
                           .sum();
    CHECK_RESULT(total, 499'500);
    CHECK_ON_ONE_DEVICE(meter(&Stats::launches) <= 2);
    CHECK(meter(&Stats::peak_bytes) < scratch_bytes);
    CHECK_ON_ONE_DEVICE(meter(&Stats::host_waits) == 1);
}

TEST_CASE("a pipeline from iota holds no array", "[fusion]") {
    const FreshContext context;
    CHECK_RESULT((iota(n) % 4).filter(is_even).sum(), n / 2);
    CHECK_ON_ONE_DEVICE(context.stats().launches <= 2);
    CHECK(context.stats().peak_bytes < scratch_bytes);
}

TEST_CASE("index transforms fuse into one launch", "[fusion]") {
    const FreshContext context;
    const CLArray<int> a = iota(n);
    const Meter meter;
    const CLArray<int> result = (a + 1).reverse().slice(1, 7, 2) + a.gather(iota(3) * 2);
    CHECK_ON_ONE_DEVICE(meter(&Stats::launches) == 1);
    CHECK_ON_ONE_DEVICE(meter(&Stats::peak_bytes) < scratch_bytes);
    CHECK_RESULT(result, {n - 1, n - 1, n - 1});
}

TEST_CASE("views of one filter zip without compaction", "[fusion]") {
    const FreshContext context;
    const CLView<int> even = iota(n).filter(is_even);
    CHECK_RESULT(((even + 3) - even).sum(), std::int64_t{3} * n / 2);
    CHECK_ON_ONE_DEVICE(context.stats().launches <= 2);
    CHECK(context.stats().peak_bytes < scratch_bytes);
}

TEST_CASE("a stored filter, mapped and summed, waits only at get", "[fusion]") {
    const FreshContext context;
    const CLArray<int> a = tabulate(1000, [](std::int64_t i) { return static_cast<int>(i); });
    const CLView<int> pipeline = a.map([](auto x) { return x + 1; }).map([](auto x) { return x * 3; }).filter(is_even);
    CLView<int> stored;
    SECTION("compacted") { stored = CLArray<int>(pipeline); }
    SECTION("masked") { stored = CLFilteredArray<int>(pipeline); }

    const CLScalar<std::int64_t> total = stored.map([](auto x) { return x / 6; }).sum();
    CHECK(context.stats().launches > 0);
    CHECK_ON_ONE_DEVICE(context.stats().host_waits == 0);
    CHECK_ON_ONE_DEVICE(context.stats().bytes_downloaded == 0);
    CHECK(total.get() == 125'250);
    CHECK_ON_ONE_DEVICE(context.stats().host_waits == 1);
}

TEST_CASE("a compacted length stays on the device until asked for", "[fusion]") {
    const CLArray<int> even = iota(1000).filter(is_even);
    const Meter meter;
    const CLArray<int> tail = even.reverse().take(3);
    const CLScalar<std::int64_t> count = even.count();
    CHECK_ON_ONE_DEVICE(meter(&Stats::host_waits) == 0);
    CHECK(even.size() == 500);
    CHECK_ON_ONE_DEVICE(meter(&Stats::host_waits) == 1);
    CHECK_RESULT(count, 500);
    CHECK_RESULT(tail, {998, 996, 994});
}

TEST_CASE("eval stores a view once, and a copy costs nothing", "[fusion]") {
    const Meter meter;
    const CLArray<int> stored = iota(3).eval();
    CHECK_ON_ONE_DEVICE(meter(&Stats::launches) == 1);
    const Meter after_storing;
    const std::vector<CLArray<int>> copies(100, stored.eval());
    CHECK_RESULT(copies.back(), {0, 1, 2});
    CHECK(after_storing(&Stats::launches) == 0);
    CHECK(after_storing(&Stats::bytes_in_use) == 0);
}

TEST_CASE("an update at the same index runs in place", "[fusion]") {
    const FreshContext context;
    CLArray<float> u(n, 1);
    const CLArray<float> p(n, 2);
    const Meter meter;
    u += 0.5f * p;
    u = u.map([](auto x) { return x * 2; }).map([](auto x) { return x + 1; });
    CHECK_ON_ONE_DEVICE(meter(&Stats::launches) == 2);
    u[0] = 0;
    u.assign(1, p.take(1));
    CHECK_ON_ONE_DEVICE(meter(&Stats::peak_bytes) < scratch_bytes);
    CHECK_ON_ONE_DEVICE(meter(&Stats::host_waits) == 0);
    CHECK_RESULT(u.take(3), {0, 2, 5});
}

TEST_CASE("a queued reader does not keep an array from being overwritten in place", "[fusion]") {
    const FreshContext context;
    CLArray<float> u(n, 1);
    const CLArray<float> reader = u + 1;
    const Meter meter;
    u += 5;
    CHECK_ON_ONE_DEVICE(meter(&Stats::peak_bytes) < scratch_bytes);
    CHECK_RESULT(reader.minmax(), {2, 2});
    CHECK_RESULT(u.minmax(), {6, 6});
}

TEST_CASE("unchanged fibers are never copied", "[fusion]") {
    const FreshContext context;
    const CLArray<Particle> particles(n, Particle{1, 2, 3});
    const Meter meter;
    const CLArray<Particle> moved = particles.map([](auto p) { return make<Particle>(p.x + p.v, p.v, p.mass); });
    CHECK(meter(&Stats::bytes_in_use) >= fiber_bytes);
    CHECK(meter(&Stats::bytes_in_use) <= fiber_bytes + fiber_bytes / 8);
    const auto zipped = zip(particles, moved).eval();
    CHECK_ON_ONE_DEVICE(meter(&Stats::launches) == 1);
    CHECK_RESULT(zipped[n - 1], {{1, 2, 3}, {3, 2, 3}});
}

TEST_CASE("unused fibers are never read", "[fusion]") {
    // On this device a kernel that touched the double would not build.
    const FreshContext context({}, device_without_fp64());
    const CLArray<Padded> padded{{'a', 0.5, true, {1, 2, 3}}, {'b', 1.5, false, {4, 5, 6}}};
    CHECK_RESULT(padded.filter([](auto p) { return p.flag; }).map([](auto p) { return p.levels[2]; }).sum(), 3);
}

TEST_CASE("transfers move only the bytes asked for", "[fusion]") {
    const Meter meter;
    const CLArray<Particle> particles(std::vector<Particle>(1000, {1, 2, 3}));
    CHECK(meter(&Stats::bytes_uploaded) == 12'000);
    CHECK_RESULT(particles.field(&Particle::v), std::vector<float>(1000, 2));
    CHECK(meter(&Stats::bytes_downloaded) == 4000);
}

TEST_CASE("a new captured value or length builds nothing", "[fusion]") {
    const CLArray<int> a{1, 2, 3};
    const auto total = [](const CLArray<int>& values, int k) {
        return values.map([k](auto x) { return x + k; }).sum();
    };
    CHECK_RESULT(total(a, 0), 6);
    const Meter meter;
    for (int k = 0; k < 1000; ++k) CHECK_RESULT(total(a, k), 6 + 3 * k);
    CHECK_RESULT(total({1, 2, 3, 4, 5}, 1), 20);
    CHECK(meter.new_kernels() == 0);
}

TEST_CASE("captured values that happen to be equal build nothing", "[fusion]") {
    const auto affine = [](int a, int b) { return iota(2).map([a, b](auto x) { return x * a + b; }); };
    CHECK_RESULT(affine(3, 3), {3, 6});
    const Meter meter;
    CHECK_RESULT(affine(3, 4), {4, 7});
    CHECK_RESULT(affine(1, 0), {0, 1});
    CHECK(meter.new_kernels() == 0);
}

TEST_CASE("a divisor or shift count that varies costs one more build", "[fusion]") {
    const CLArray<int> a{1000};
    const auto reduced = [&a](int k) { return a.map([k](auto x) { return x / k + (x >> k); }); };
    CHECK_RESULT(reduced(1), {1500});
    const Meter meter;
    for (int k = 2; k < 20; ++k) CHECK_RESULT(reduced(k), {1000 / k + (1000 >> k)});
    CHECK(meter.new_kernels() <= 1);
}

TEST_CASE("the kernel cache tells shared operands from distinct ones", "[fusion]") {
    const FreshContext context;
    const CLArray<int> a{2};
    const CLArray<int> b{7};
    const auto minus = [](auto x, auto y) { return x - y; };
    CHECK_RESULT(zip(a, a).map(minus), {0});
    CHECK_RESULT(zip(a, b).map(minus), {-5});
    CHECK_RESULT(zip(b, a).map(minus), {5});
}
