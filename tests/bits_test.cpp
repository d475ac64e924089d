// The functions of <bit>, `ipow`, `polar`, and compound values times a number.

#include "support/checks.hpp"

using namespace clcoll;
using namespace test;

TEST_CASE("a number scales each field", "[bits]") {
    using Triple = std::array<float, 3>;
    const CLArray<Triple> a{Triple{1, 2, 3}};
    CHECK_RESULT(2 * a + a / 2.0, {Triple{2.5, 5, 7.5}});
    CHECK_RESULT(a.map([](auto v) { return v * v[1]; }), {Triple{2, 4, 6}});
}

TEMPLATE_TEST_CASE("the bit functions are those of std", "[bits]", std::uint8_t, std::uint32_t, std::uint64_t) {
    using T = TestType;
    const std::vector<T> host = tabulate(
        70, [](std::int64_t i) { return static_cast<T>(i < 64 ? std::uint64_t{scrambled(i) % 8} << i : 64 - i); });
    const auto all = [](auto x) {
        return std::tuple(popcount(x), countl_zero(x), countr_zero(x), rotl(x, 3), rotr(x, popcount(x) - 2));
    };
    CHECK_RESULT(CLArray<T>(host).map(all), mapped(host, all));
}

TEST_CASE("ipow is exact", "[bits]") {
    CHECK_RESULT(ipow(CLArray<std::int64_t>{3, -2, 0}, 39), {4052555153018976267, -549755813888, 0});
    CHECK_RESULT(ipow(CLArray<int>{2, -1, -1, 2, 0}, CLArray<int>{10, -3, -64, -64, 0}), {1024, -1, 1, 0, 1});
    CHECK_RESULT(ipow(CLArray<float>{2, -0.5}, -3), {0.125, -8});
    CHECK_RESULT(ipow(CLArray<double>{2, -2, 1e300, 0}, CLArray<int>{-1030, -1073, -4, -2}),
                 {0x1p-1030, -0x1p-1073, 0, infinity});
    CHECK_RESULT(ipow(CLArray<double>{2}, -1030), {0x1p-1030});
    CHECK(ipow(2.0F, -130) == 0x1p-130F);
    CHECK_ERROR(EvaluationError, "zero", ipow(CLArray<int>{0}, -1).to_vector());
    static_assert(ipow(-3, 3) == -27 && ipow(2, -64) == 0 && ipow(2.0, -2) == 0.25);
    CHECK_RESULT(abs(polar(CLArray<float>{2}, CLArray<float>{0})), {2});
}
