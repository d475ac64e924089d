// Kernels that are built together while the host goes on.

#include "faulty_driver.hpp"
#include "support/checks.hpp"

#include <thread>

using namespace clcoll;
using faulty_driver::Fault;
using test::FreshContext;

TEST_CASE("kernels of every kind share their programs", "[injection]") {
    SKIP_UNLESS(faulty_driver::is_loaded(), faulty_driver::why_not_loaded);
    for (const Device& device : {test::profile_device(), test::device_posing_as_gpu()}) {
        const FreshContext context({}, device);
        const faulty_driver::Builds before = faulty_driver::builds();
        constexpr int n = 72 * 72;
        const CLArray<int> a = iota(n).map([](auto i) { return i * 7 % (72 * 72); });
        const CLArray<int> sorted = a.sort();
        const CLArray<int> falling = a.sort([](auto x, auto y) { return x > y; });
        const CLArray<int> odd = sorted.filter([](auto x) { return x % 2 == 1; });
        const CLArray<int> totals = (a * 0 + 1).inclusive_scan();
        const CLArray<std::int64_t> counts = (a % 2).histogram(2);
        const CLArray<float, 2> ones = cast<float>(cos(cast<float>(a) * 0.0F)).reshape({72, 72});
        const CLArray<float> rows = matmul(ones, ones).sum_axis(1);
        const CLArray<float> columns =
            ones.stencil(1, Boundary::wrap, [](auto at) { return at(0, 1) + at(1, 0); }).sum_axis(0);
        CLArray<int> seen(n, 0);
        parallel_for(n, [&](auto i) { atomic_add(seen, a[i], falling[i] * 0 + 1); });

        CHECK_RESULT(seen.sum() + odd.count() + totals.max() + counts.min(), 3L * n);
        CHECK_RESULT(rows.min() + columns.max(), n + 144);
        CHECK_RESULT(falling.take(2), {n - 1, n - 2});
        const faulty_driver::Builds after = faulty_driver::builds();
        CHECK(after.refused == before.refused);
        CHECK(after.all - before.all < context.stats().builds);
    }
}

TEST_CASE("work whose kernel is not built yet finishes without a wait", "[injection]") {
    const FreshContext context;
    const CLArray<int> a{1, 2, 3};
    const CLArray<int> doubled = a * 2;
    const CLScalar<int> top = doubled.max();
    while (!top.ready()) std::this_thread::yield();
    CHECK(doubled.ready());
    CHECK_RESULT(top, 6);
}

TEST_CASE("a write waits for readers whose kernels are not built yet", "[injection]") {
    const FreshContext context;
    CLArray<int> a{1, 2, 3};
    a += 1; // From here on, this kernel is built.
    const CLArray<int> before = a.reverse();
    a += 1;
    const CLScalar<int> top = a.max();
    a[2] = 0;
    CHECK_RESULT(before, {4, 3, 2});
    CHECK_RESULT(top, 5);
    CHECK_RESULT(a, {3, 4, 0});
}

TEST_CASE("a build that fails reaches only the results that need it, and is tried again", "[injection]") {
    SKIP_UNLESS(faulty_driver::is_loaded(), faulty_driver::why_not_loaded);
    const FreshContext context;
    CLArray<int> a{1, 2, 3};
    a += 1;
    faulty_driver::arm(Fault::build, 0);
    const CLArray<int> reversed = a.reverse();
    CHECK_ERROR(BuildError, "build", reversed.to_vector());
    CHECK_RESULT(a, {2, 3, 4});
    CHECK_ERROR(BuildError, "build", context.finish());
    CHECK(faulty_driver::disarm());
    CHECK_RESULT(reversed, {4, 3, 2});

    faulty_driver::arm(Fault::build, 0);
    CHECK_ERROR(BuildError, "build", a *= 2);
    CHECK_ERROR(BuildError, "build", (a - 1).to_vector());
    // That result is gone, so nothing holds up its input.
    a += 1;
    context.finish();
    CHECK(faulty_driver::disarm());
    CHECK_RESULT(a, {3, 4, 5});
}
