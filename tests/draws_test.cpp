// Random numbers.

#include "support/checks.hpp"

#include "ir/philox.hpp"

#include <algorithm>
#include <tuple>

using namespace clcoll;
using namespace test;

namespace {

using Bits = std::uint64_t;
using Words = std::array<std::uint32_t, 4>;
/// The seed, the position and the number of the draw.
using Draw = std::tuple<Bits, Bits, Bits>;

static_assert(detail::ir::philox<std::uint32_t>({0, 0, 0, 0}, {0, 0}) ==
              Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
static_assert(detail::ir::philox<std::uint32_t>({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
                                                {0xa4093822, 0x299f31d0}) ==
              Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});

template <class T>
double moment(const std::vector<T>& values, int power) {
    double total = 0;
    for (const T x : values) total += std::pow(x, power);
    return total / static_cast<double>(values.size());
}

} // namespace

TEST_CASE("draws are Philox's known answers, on the host and the device", "[draws][kernels]") {
    const auto draw = [](auto seed, auto i, auto number) {
        return std::tuple(uniform_at<float>(seed, i, number), uniform_at<double>(seed, i, number),
                          normal_at<float>(seed, i, number), normal_at<double>(seed, i, number));
    };
    std::vector<Draw> draws = tabulate(35, [](std::int64_t k) {
        return Draw{Bits{scrambled(k)} << k % 33, static_cast<Bits>(k - 9), Bits{scrambled(-k)} << k % 33};
    });
    draws[0] = {0, 0, 0};
    draws[1] = {0x299f31d0'a4093822, 0x85a308d3'243f6a88, 0x03707344'13198a2e};
    const auto on_host = mapped(draws, [&](const Draw& d) { return std::apply(draw, d); });
    CHECK(get<0>(on_host[0]) == 0x0.6627e8p0f);
    CHECK(get<1>(on_host[0]) == 0x0.6627e8d5e169c0p0);
    CHECK(get<0>(on_host[1]) == 0x0.d16cfep0f);
    CHECK(get<1>(on_host[1]) == 0x0.d16cfe0994fdc8p0);

    const auto on_device = CLArray<Draw>(draws).map(draw).to_vector();
    for (std::size_t k = 0; k < draws.size(); ++k) {
        CAPTURE(k);
        CHECK(get<0>(on_device[k]) == get<0>(on_host[k]));
        CHECK(get<1>(on_device[k]) == get<1>(on_host[k]));
        CHECK(std::fabs(get<2>(on_device[k]) - get<2>(on_host[k])) < 1e-5);
        CHECK(std::fabs(get<3>(on_device[k]) - get<3>(on_host[k])) < 1e-13);
    }
}

// Each tolerance is about five standard errors.
TEST_CASE("draws have the range and moments of their distribution", "[draws]") {
    constexpr std::int64_t n = 250'000;
    const std::vector<float> uniform = random_uniform<float>(n, 42).to_vector();
    CHECK(std::ranges::min(uniform) >= 0);
    CHECK(std::ranges::max(uniform) < 1);
    CHECK(std::fabs(moment(uniform, 1) - 1.0 / 2) < 0.003);
    CHECK(std::fabs(moment(uniform, 2) - 1.0 / 3) < 0.003);
    CHECK(uniform[777] == uniform_at<float>(42, 777));

    const std::vector<float> normal = random_normal<float>(n, 42).to_vector();
    CHECK(std::fabs(moment(normal, 1)) < 0.01);
    CHECK(std::fabs(moment(normal, 2) - 1) < 0.015);
    CHECK(std::fabs(moment(normal, 4) - 3) < 0.1);

    const Meter meter;
    CHECK_RESULT(random_uniform<float>(20, ~Bits{0}),
                 tabulate(20, [](std::int64_t i) { return uniform_at<float>(-1, i); }));
    CHECK(meter.new_kernels() == 0);
    CHECK_RESULT(random_uniform<float>(0, 1), {});
    CHECK_ERROR(UsageError, "random_normal -1", random_normal<float>(-1, 1));
}
