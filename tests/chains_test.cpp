// Long chains of integer operations, which are cut so that a compiler's analysis of loops stays quick.

#include "support/checks.hpp"

using namespace clcoll;
using namespace test;

TEST_CASE("long chains of integer operations keep their values", "[chains]") {
    CLView<int> added = iota(10);
    for (int k = 0; k < 90; ++k) added = added + 1;
    CHECK_RESULT(added.sum(), 945);
    CHECK(contains(added.explain(), " ^ "));

    CLFunction<int(int)> f = [](auto x) { return x; };
    for (int k = 0; k < 100; ++k) f = f.and_then([](auto x) { return x + 1; });
    CHECK_RESULT(iota(3).map(f), {100, 101, 102});

    CLView<int> kept = iota(300);
    for (int k = 0; k < 298; ++k) kept = kept.filter([k](auto x) { return x != k; });
    CHECK_RESULT(kept, {298, 299});

    CLView<int> joined = iota(0);
    for (int k = 0; k < 1000; ++k) joined = concat(joined, iota(k, k + 1));
    CHECK_RESULT(joined.sum(), 499'500);
}

TEST_CASE("a long chain still proves its index valid", "[chains]") {
    const CLArray<int> table = iota(50);
    const CLView<int> read = iota(10).map([&](auto i) {
        auto at = i;
        for (int k = 0; k < 40; ++k) at += 1;
        return table[at];
    });
    CHECK_RESULT(read.sum(), 445);
    CHECK_FALSE(contains(read.explain(), "fail(env"));
}
