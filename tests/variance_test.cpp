// The variance of values far from zero.

#include "support/checks.hpp"

#include <numeric>

using namespace clcoll;
using namespace test;

using Long = std::int64_t;

TEST_CASE("the variance of wide integers keeps the digits that a double cannot hold", "[variance][parts]") {
    const Long far = 1'700'000'000'000'000'000;
    const CLArray<Long> times{far + 100, far, -far};
    CHECK_RESULT(times.take(2).eval().variance(), 2500);
    CHECK_RESULT(times.filter([](auto v) { return v > 0; }).variance(), 2500);
    CHECK_RESULT((CLArray<std::uint64_t>{~0UL, ~0UL - 2}.variance()), 1);
    CHECK_RESULT((CLArray<Long>{INT64_MAX, INT64_MIN}.variance()), 0x1p126);
}

TEST_CASE("variance is accurate whether or not its first guess is near the mean", "[variance][parts]") {
    const Long n = 80'000;
    for (const float outlier : {1000.0F, 1e6F, 3e20F}) {
        // The guess is taken from these very places.
        const auto host = tabulate(n, [&](Long i) {
            return i % (n / 4) == n / 8 ? outlier : 1000 + static_cast<float>(scrambled(i) % 64) / 64;
        });
        const double mean = std::accumulate(host.begin(), host.end(), 0.0) / n;
        const double squares = std::accumulate(host.begin(), host.end(), 0.0,
                                               [&](double s, float x) { return s + (x - mean) * (x - mean); });
        const CLArray<float> x(host);
        CHECK(is_close(x.variance().get(), squares / n, 1e-6));
        CHECK(
            is_close(fuse([&] { return x.filter([](auto v) { return v > 0; }).variance(); }).get(), squares / n, 1e-6));
    }
}
