// The lazy operations.

#include "support/checks.hpp"

using namespace clcoll;
using namespace test;

namespace {

constexpr auto is_odd = [](auto x) { return x % 2 != 0; };

} // namespace

TEST_CASE("iota counts in the bounds' common type", "[views]") {
    static_assert(std::same_as<decltype(iota(3)), CLView<int>>);
    static_assert(std::same_as<decltype(iota(1, std::int64_t{3})), CLView<std::int64_t>>);
    static_assert(std::same_as<decltype(iota(0, 2.0f)), CLView<float>>);
    CHECK_RESULT(iota(3), {0, 1, 2});
    CHECK_RESULT(iota(-1, 2), {-1, 0, 1});
    CHECK_RESULT(iota(1, 8, 3), {1, 4, 7});
    CHECK_RESULT(iota(1, 7, 3), {1, 4});
    CHECK_RESULT(iota(5, 0, -2), {5, 3, 1});
    CHECK_RESULT(iota(0.0f, 1.0f, 0.25f), {0, 0.25f, 0.5f, 0.75f});
    CHECK_RESULT(iota(-2'000'000'000, 2'000'000'001, 2'000'000'000), {-2'000'000'000, 0, 2'000'000'000});
}

TEST_CASE("iota with no elements is empty", "[views]") {
    CHECK_RESULT(iota(0), {});
    CHECK_RESULT(iota(-3), {});
    CHECK_RESULT(iota(5, 2), {});
    CHECK_RESULT(iota(2, 5, -1), {});
    CHECK_ERROR(UsageError, "step", iota(0, 5, 0));
}

TEST_CASE("repeat takes a plain value or a device scalar", "[views]") {
    CHECK_RESULT(repeat(4, 2), {4, 4});
    CHECK_RESULT(repeat(4, 0), {});
    CHECK_RESULT(repeat(iota(4).sum(), 2), {6, 6});
    CHECK_ERROR(UsageError, "repeat -2", repeat(4, -2));
}

TEST_CASE("zip gives tuples, which a lambda takes whole or in parts", "[views]") {
    const CLArray<int> a{1, 2};
    const CLArray<float> b{0.5f, 1.5f};
    static_assert(std::same_as<decltype(zip(a, b)), CLView<std::tuple<int, float>>>);
    CHECK_RESULT(zip(a, b, a), {{1, 0.5f, 1}, {2, 1.5f, 2}});
    CHECK_RESULT(a.zip(b).map([](auto x, auto y) { return x + y; }), {1.5f, 3.5f});
    CHECK_RESULT(a.zip(b).map([](auto both) { return std::get<0>(both) + std::get<1>(both); }), {1.5f, 3.5f});
    CHECK_RESULT(b.zip_with_index(), {{0.5f, 0}, {1.5f, 1}});
}

TEST_CASE("concat joins in the common type", "[views]") {
    const CLArray<int> a{1, 2, 3};
    CHECK_RESULT(concat(a, CLArray<float>{0.5f}), {1, 2, 3, 0.5f});
    CHECK_RESULT(concat(a, CLArray<int>()), {1, 2, 3});
    CHECK_RESULT(concat(CLArray<int>(), a), {1, 2, 3});
    CHECK_RESULT(concat(a.filter(is_odd), a), {1, 3, 1, 2, 3});
    CHECK_RESULT(concat(a, a.filter(is_odd)).reverse(), {3, 1, 3, 2, 1});
}

TEST_CASE("slice follows NumPy", "[views]") {
    const CLArray<int> a{0, 1, 2, 3, 4, 5};
    CHECK_RESULT(a.slice(1, 4), {1, 2, 3});
    CHECK_RESULT(a.slice(1, 6, 2), {1, 3, 5});
    CHECK_RESULT(a.slice(-2, 99), {4, 5});
    CHECK_RESULT(a.slice(-99, -4), {0, 1});
    CHECK_RESULT(a.slice(4, 2), {});
    CHECK_RESULT(a.slice(4, 1, -1), {4, 3, 2});
    CHECK_RESULT(a.slice(99, -99, -2), {5, 3, 1});
    CHECK_RESULT(a.slice(1, 4, -1), {});
    CHECK_RESULT(a.slice(1, 6, 2).reverse().slice(1, 3), {3, 1});
    CHECK_ERROR(UsageError, "slice step", a.slice(0, 3, 0));

    constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
    CHECK_RESULT(a.slice(-most - 1, most, most), {0});
    CHECK_RESULT(a.slice(most, -most - 1, -most - 1), {5});
}

TEST_CASE("take and drop clamp their count", "[views]") {
    const CLArray<int> a{1, 2, 3};
    CHECK_RESULT(a.take(2), {1, 2});
    CHECK_RESULT(a.take(9), {1, 2, 3});
    CHECK_RESULT(a.take(0), {});
    CHECK_RESULT(a.drop(2), {3});
    CHECK_RESULT(a.drop(9), {});
    CHECK_ERROR(UsageError, "take -1", a.take(-1));
    CHECK_ERROR(UsageError, "drop -1", a.drop(-1));
}

TEST_CASE("gather reads arrays and views at any integer indices", "[views]") {
    const CLArray<int> table{10, 20, 30};
    CHECK_RESULT(table.gather(CLArray<std::uint8_t>{2, 0, 2, 1}), {30, 10, 30, 20});
    CHECK_RESULT((table + 1).reverse().gather(iota(2)), {31, 21});
    CHECK_RESULT(table.gather(CLArray<int>()), {});
}

TEST_CASE("positions after a filter count survivors", "[views]") {
    const CLView<int> odd = CLArray<int>{2, 1, 4, 3, 5, 6, 7}.filter(is_odd);
    CHECK_RESULT(odd.zip_with_index(), {{1, 0}, {3, 1}, {5, 2}, {7, 3}});
    CHECK_RESULT(odd.take(2), {1, 3});
    CHECK_RESULT(odd.take(6), {1, 3, 5, 7});
    CHECK_RESULT(odd.drop(3), {7});
    CHECK_RESULT(odd.drop(6), {});
    CHECK_RESULT(odd.slice(-3, -1), {3, 5});
    CHECK_RESULT(odd.slice(99, 0, -2), {7, 3});
    CHECK_RESULT(odd.reverse(), {7, 5, 3, 1});
    CHECK_RESULT(odd.gather(CLArray<int>{3, 0}), {7, 1});
    CHECK_RESULT(odd + iota(4), {1, 4, 7, 10});
    CHECK_RESULT(odd[2], 5);
    CHECK_RESULT(odd.argmax(), 3);
}

TEST_CASE("an index taken before a filter keeps the original position", "[views]") {
    const auto odd = CLArray<int>{2, 1, 4, 3}.zip_with_index().filter([](auto x, auto) { return is_odd(x); });
    CHECK_RESULT(odd, {{1, 1}, {3, 3}});
}

TEST_CASE("differently filtered views zip by their survivors", "[views]") {
    const CLArray<int> a{1, 2, 4, 3};
    CHECK_RESULT(a.filter(is_odd) * a.filter([](auto x) { return !is_odd(x); }), {2, 12});

    // One lambda and one input, so only the captured value tells these filters apart.
    const auto without = [&a](int unwanted) { return a.filter([unwanted](auto x) { return x != unwanted; }); };
    CHECK_RESULT(without(1) * without(3), {2, 8, 12});
}

TEST_CASE("a slice's offset reaches every operation", "[views]") {
    const CLView<int> tail = CLArray<int>{9, 9, 3, 1, 2}.slice(2, 5);
    CHECK_RESULT(tail.eval(), {3, 1, 2});
    CHECK_RESULT(tail.sum(), 6);
    CHECK_RESULT(tail.minmax(), {1, 3});
    CHECK_RESULT(tail.argmin(), 1);
    CHECK_RESULT(tail.filter(is_odd), {3, 1});
    CHECK_RESULT(tail.zip_with_index(), {{3, 0}, {1, 1}, {2, 2}});
    CHECK_RESULT(tail.reverse(), {2, 1, 3});
    CHECK_RESULT(tail.gather(CLArray<int>{2, 0}), {2, 3});
    CHECK_RESULT(concat(tail, tail), {3, 1, 2, 3, 1, 2});
    CHECK_RESULT(tail[0], 3);
}

TEST_CASE("every lazy operation takes empty input", "[views]") {
    CLView<int> none;
    SECTION("known on the host") { none = CLArray<int>(0); }
    SECTION("known only on the device") {
        none = CLArray<int>{1, 2}.filter([](auto x) { return x > 9; });
    }
    CHECK(none.empty());
    CHECK_RESULT(none.eval() + 1, {});
    CHECK_RESULT(none.filter(is_odd), {});
    CHECK_RESULT(none.zip_with_index(), {});
    CHECK_RESULT(none + CLArray<int>(), {});
    CHECK_RESULT(none.slice(-3, -1), {});
    CHECK_RESULT(none.take(2), {});
    CHECK_RESULT(none.drop(3), {});
    CHECK_RESULT(none.reverse(), {});
    CHECK_RESULT(CLArray<int>{5}.gather(none), {});
    CHECK_RESULT(concat(none, CLArray<int>{5}), {5});
    CHECK_RESULT(CLFilteredArray<int>(none).compact(), {});
}

TEST_CASE("a view can be built in a run-time loop", "[views]") {
    CLView<int> candidates = iota(2, 30);
    for (const int prime : {2, 3, 5}) {
        candidates = candidates.filter([prime](auto x) { return x == prime || x % prime != 0; });
    }
    CHECK_RESULT(candidates, {2, 3, 5, 7, 11, 13, 17, 19, 23, 29});
}
