// `half` and `bfloat16`.

#include "support/checks.hpp"

#include <algorithm>

using namespace clcoll;
using namespace test;

namespace {

using Bits = std::uint16_t;

struct Particle {
    float x;
    half mass;
};
CLCOLL_STRUCT(Particle, x, mass);

/// By the format's definition.
template <class T>
double value_of(Bits bits) {
    using Limits = std::numeric_limits<T>;
    const int fraction_bits = Limits::digits - 1;
    const int exponent = bits >> fraction_bits;
    const int significand = bits % (1 << fraction_bits) + (exponent > 0 ? 1 << fraction_bits : 0);
    return std::ldexp(significand, std::max(exponent, 1) + Limits::min_exponent - 2 - fraction_bits);
}

/// Every value, and what lies at and beside each midpoint.
template <class T, class Wide>
void check_rounding() {
    const Bits infinite = std::bit_cast<Bits>(std::numeric_limits<T>::infinity());
    std::vector<Wide> inputs{std::numeric_limits<Wide>::max(), std::numeric_limits<Wide>::infinity()};
    std::vector<Bits> expected{infinite, infinite};
    for (Bits bits = 0; bits < infinite; bits += is_simulated() ? 97 : 1) {
        const auto middle = static_cast<Wide>((value_of<T>(bits) + value_of<T>(bits + 1)) / 2);
        inputs.insert(inputs.end(), {static_cast<Wide>(-value_of<T>(bits)), std::nextafter(middle, Wide{0}), middle,
                                     std::nextafter(middle, Wide{infinity})});
        expected.insert(expected.end(), {Bits(bits | 0x8000), bits, Bits(bits + bits % 2), Bits(bits + 1)});
    }
    CHECK_RESULT(mapped(inputs, [](Wide x) { return std::bit_cast<Bits>(T(x)); }), expected);
    const CLArray<T> rounded = cast<T>(CLArray<Wide>(inputs));
    CHECK_RESULT(bit_cast<Bits>(rounded), expected);
    const std::vector<float> widened = mapped(expected, [&](Bits bits) {
        const float size = (bits & 0x7fff) == infinite ? infinity : static_cast<float>(value_of<T>(bits & 0x7fff));
        return bits >= 0x8000 ? -size : size;
    });
    CHECK_RESULT(cast<float>(rounded), widened);
    CHECK_RESULT(mapped(rounded.to_vector(), [](T x) { return float{x}; }), widened);
    CHECK_RESULT(isnan(cast<T>(CLArray<Wide>(40, not_a_number)).eval()).count([](auto is) { return is; }), 40);
}

template <class T>
void check_operations() {
    const std::int64_t n = affordable(9000);
    const std::vector<T> host =
        tabulate(n, [](std::int64_t i) { return T(static_cast<int>(scrambled(i) % 101) - 30); });
    const CLArray<T> a(host);
    const std::vector<float> wide = mapped(host, [](T x) { return float{x}; });
    const CLArray<float> twin(wide);
    CHECK_RESULT(a.sum(), twin.sum().get());
    CHECK_RESULT(a.inclusive_scan(), twin.inclusive_scan().to_vector());
    CHECK(is_close(a.variance().get(), twin.variance().get(), 1e-5));
    CHECK_RESULT(a.min(), T(-30));
    CHECK_RESULT(a.argmax(), twin.argmax().get());
    CHECK_RESULT(cast<float>(a.inclusive_scan([](auto x, auto y) { return max(x, y); })).sum(),
                 twin.inclusive_scan([](auto x, auto y) { return max(x, y); }).sum().get());
    CHECK_RESULT(cast<float>(a.sort()), twin.sort().to_vector());
    CHECK_RESULT(cast<float>(a.filter([](auto x) { return x < 0; }).top_k(3)), {-1, -1, -1});
    CHECK_RESULT(zip(a, a).reduce_by_key().template get<1>(),
                 zip(twin, twin).reduce_by_key().template get<1>().to_vector());
    CHECK_RESULT(a * a - select(a > 0, a, T(0)), mapped(wide, [](float x) { return x * x - std::max(x, 0.0F); }));
    const Meter meter;
    CHECK_RESULT(a.map([](T x) -> T { return x / 3; }), mapped(host, [](T x) { return T(x / 3); }));
    CHECK(meter(&Stats::host_functions) == (reads_code ? 0 : 1));
}

} // namespace

TEST_CASE("short floats round to nearest even, on the host and the device", "[short_floats][kernels]") {
    check_rounding<half, float>();
    check_rounding<half, double>();
    check_rounding<bfloat16, float>();
    check_rounding<bfloat16, double>();
}

TEST_CASE("short floats compute and sum in float", "[short_floats]") {
    check_operations<half>();
    check_operations<bfloat16>();
}

TEST_CASE("short floats are fields, and are updated step by step", "[short_floats]") {
    const CLArray<Particle> particles{{1, 2}, {3, 0.5}};
    CHECK_RESULT((particles * 2).field(&Particle::mass), {half(4), half(1)});
    CHECK_RESULT(CLArray<half>(1).scatter(repeat(0, 3000), repeat(half(1), 3000), std::plus<>{}), {half(2048)});
    const CLArray<bfloat16> rectified = CLArray<half>{-1, 257}.map([](auto x) { return x > 0 ? x : 0; });
    CHECK_RESULT(cast<float>(rectified), {0, 256});
    const CLArray<half, 2> m({2, 2}, {1, -0.0, not_a_number, -2});
    CHECK_RESULT(cast<float>(m.sort_axis(1)), {-0.0F, 1, -2, not_a_number});
    CHECK_RESULT(matmul(m.slice_axis(0, 0, 1), m.slice_axis(1, 1, 2)), {0});
    CHECK_RESULT(iota(1).map([&](auto) { return loop(m.flatten().take(2)).sum(); }), {1});
    CHECK_RESULT(iota(half(1), half(2), half(0.5)).map(CLFunction<half(half)>::from_source("return prm1 / 2;")),
                 {half(0.5), half(0.75)});
    CHECK_RESULT(cast<float>(iota(bfloat16(3)) + iota(half(1), half(4))), {1, 3, 5});
}

TEMPLATE_TEST_CASE("an integer is rounded once on its way to bfloat16", "[short_floats][kernels]", std::int32_t,
                   std::uint32_t, std::int64_t, std::uint64_t) {
    using T = TestType;
    std::vector<T> inputs;
    std::vector<float> expected;
    for (int shift = 1; shift + 8 < std::numeric_limits<T>::digits; ++shift) {
        for (const int sign : {1, std::is_signed_v<T> ? -1 : 1}) {
            // Just above a midpoint whose tie goes down, on it, and just below one whose tie goes up.
            for (const auto [middle, offset, result] : {std::array{257, 1, 258}, {257, 0, 256}, {259, -1, 258}}) {
                inputs.push_back(static_cast<T>(sign) * ((static_cast<T>(middle) << shift) + static_cast<T>(offset)));
                expected.push_back(std::ldexp(static_cast<float>(sign * result), shift));
            }
        }
    }
    CHECK_RESULT(cast<float>(cast<bfloat16>(CLArray<T>(inputs))), expected);
    CHECK_RESULT(mapped(inputs, [](T x) { return float{bfloat16(x)}; }), expected);
}

TEMPLATE_TEST_CASE("short floats are drawn and updated atomically", "[short_floats][kernels]", half, bfloat16) {
    using T = TestType;
    const float steps = std::ldexp(1.0F, std::numeric_limits<T>::digits);
    CHECK_RESULT(cast<float>(random_uniform<T>(900, 5)),
                 (floor(random_uniform<float>(900, 5) * steps) / steps).to_vector());
    CHECK_RESULT(random_normal<T>(900, 5), cast<T>(random_normal<float>(900, 5)).to_vector());
    CHECK_RESULT(random_uniform<T>(9, 5)[8], uniform_at<T>(5, 8));
    CLArray<T> sums(3);
    CLArray<T> least(3);
    parallel_for(600, [&](auto i) {
        atomic_add(sums, i % 3, T(1));
        atomic_min(least, i % 3, cast<T>(-(i % 100)));
    });
    CHECK_RESULT(cast<float>(sums), {200, 200, 200});
    CHECK_RESULT(cast<float>(least), {-99, -99, -99});
}
