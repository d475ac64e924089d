// Index checks in loops, failures that end them, and bodies that cannot be traced.

#include "support/checks.hpp"

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

template <class F>
bool is_checked(Long n, const F& f) {
    const std::string source = iota(n).map(f).explain();
    return contains(source, "fail(env") || contains(source, "fail_lanes(running");
}

} // namespace

TEST_CASE("an index check is left out exactly where ranges prove it", "[loop_faults]") {
    const CLArray<int> table(std::vector<int>(12, 1));
    const auto rows = [&](int from, int to) {
        return
            [&table, from, to](auto i) { return loop(from, to).map([&](auto k) { return table[i * 4 + k]; }).sum(); };
    };
    CHECK_FALSE(is_checked(3, rows(0, 4)));
    CHECK(is_checked(4, rows(0, 4)));
    CHECK(is_checked(3, rows(0, 5)));
    CHECK(is_checked(3, rows(-1, 4)));

    const auto at_best = [&](int n) {
        return [&table, n](auto i) { return table[loop(n).map([&](auto k) { return k ^ i; }).argmin()]; };
    };
    CHECK_FALSE(is_checked(9, at_best(12)));
    CHECK(is_checked(9, at_best(13)));

    CHECK_FALSE(is_checked(99, [&](auto i) { return loop(table).sum() + table[i % 12] + table[min(i, 11)]; }));
    CHECK(is_checked(99, [&](auto i) { return table[(i - 1) % 12]; }));
    CHECK(is_checked(9, [&](auto i) { return table[table[i]]; }));
    CHECK(is_checked(9, [&](auto i) { return table[loop(i).fold(0, [](auto s, auto) { return s + 2; })]; }));

    // The kernel that had no check must not be used again for bounds that need one.
    CHECK_RESULT(iota(Long{3}).map(rows(0, 4)), {4, 4, 4});
    CHECK_ERROR(EvaluationError, "12", iota(Long{3}).map(rows(0, 5)).to_vector());
    CHECK_ERROR(EvaluationError, "12", iota(Long{4}).map(rows(0, 4)).to_vector());
}

TEST_CASE("a proof for one use of a view does not cover another", "[loop_faults]") {
    const CLArray<int> table{10, 20, 30};
    const CLView<int> entries = iota(4).map([&](auto i) { return table[i]; });
    CHECK(is_checked(2, [&](auto i) { return entries[i] + entries[i + 2]; }));
    const CLArray<int> kept = table.filter([](auto x) { return x > 10; });
    CHECK_ERROR(EvaluationError, "2",
                iota(1).map([&](auto) { return loop(3).map([&](auto k) { return kept[k]; }).sum(); }).to_vector());
}

TEST_CASE("a lane that has left a loop reads nothing more", "[loop_faults][kernels]") {
    const CLArray<int> table{3, 1, 4, 1, 5};
    const auto walk = [&](auto from) {
        const auto found = loop(from, 1000).any([&](auto k) { return table[k] == 5; });
        return found + while_loop(
                           from, [&](auto k) { return table[k] != 5; },
                           [&](auto k) { return k + (5 - table[k]) / (5 - table[k]); });
    };
    std::vector<int> starts = tabulate(35, [](Long i) { return static_cast<int>(i % 5); });
    CHECK_RESULT(CLArray<int>(starts).map(walk), std::vector<int>(35, 5));
    // Past the end, only the failure can end the search.
    for (const std::size_t bad : {3U, 34U}) {
        std::vector<int> with_bad = starts;
        with_bad[bad] = 7;
        CHECK_ERROR(EvaluationError, "5", CLArray<int>(with_bad).map(walk).to_vector());
    }
    CHECK_ERROR(EvaluationError, "7 5", walk(Expr<int>(7)));
}

TEST_CASE("a loop with no steps evaluates nothing, even what no step would change", "[loop_faults]") {
    const CLArray<int> table{1, 2, 3};
    const auto guarded = [&](auto i) {
        return loop(3 - i).map([&](auto) { return table[i] + 6 / (3 - i); }).sum() +
               loop(-i).map([&](auto) { return table[99]; }).sum();
    };
    CHECK_RESULT(iota(35).map(guarded), tabulate(35, [](Long i) { return i < 3 ? (3 - i) * (i + 1) + 6 : 0; }));
}

TEST_CASE("an input that has failed ends a while_loop", "[loop_faults]") {
    const CLArray<int> ones(std::vector<int>(19, 1));
    const CLArray<int> failed = ones.gather(iota(19) + 100);
    const auto doublings = [](auto x) {
        return while_loop(x, [](auto y) { return y != 64; }, [](auto y) { return y * 2; });
    };
    CHECK_ERROR(EvaluationError, "19", failed.map(doublings).to_vector());
    CHECK_ERROR(EvaluationError, "19", ones.gather(iota(19) + 100).map(doublings).sum().get());
    CLArray<int> out(19);
    parallel_for(19, [&](auto i) { out[i] = doublings(failed[i]); });
    CHECK_ERROR(EvaluationError, "19", out.to_vector());

    const auto step = [&](auto a, auto b) { return doublings(max(a, b)); };
    CHECK_ERROR(EvaluationError, "19", failed.reduce(0, step).get());
}

TEST_CASE("a loop body cannot change an outer variable", "[loop_faults]") {
    const auto refuses = [](const auto& f) { CHECK_ERROR(TraceError, "fold", iota(4).map(f)); };
    refuses([](auto x) {
        loop(4).for_each([&](auto k) { x += k; });
        return x;
    });
    refuses([](auto x) {
        Expr<int> known = 0;
        loop(x).for_each([&](auto) { known += 1; });
        return x + known;
    });
    refuses([](auto x) {
        Expr<int> known = 0;
        loop(x).for_each([&](auto) { known = 1; });
        return known;
    });
    refuses([](auto x) {
        int plain = 0;
        return loop(x).map([&](auto k) { return k + ++plain; }).sum();
    });
    refuses([](auto x) {
        bool seen = false;
        loop(x).for_each([&](auto k) {
            if (k == 2) seen = true;
        });
        return seen ? x : -x;
    });
    refuses([](auto x) {
        int steps = 0;
        const auto last = while_loop(x, [](auto y) { return y > 0; }, [&](auto y) { return ++steps, y - 1; });
        return last + steps;
    });
    CHECK_ERROR(TraceError, "", iota(4).map([](auto x) {
        auto y = x;
        loop(x).for_each([&](auto) { y = x + 1; });
        return y;
    }));
}

TEST_CASE("a change that undoes itself in two steps is noticed", "[loop_faults]") {
    const auto alternate = [](auto n) {
        int sign = 1;
        loop(n).for_each([&](auto) { sign = -sign; });
        return sign;
    };
    CHECK_ERROR(TraceError, "outer variable", iota(4).map(alternate));
}
