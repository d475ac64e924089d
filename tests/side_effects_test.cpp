// A traced function may not change what it captures, nor catch its own failure.

#include "support/checks.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <thread>

using namespace clcoll;
using namespace test;

TEST_CASE("a function that sets a captured flag is refused", "[side_effects]") {
    const CLArray<int> a{1, 2, 3};
    bool bad = false;
    CHECK_ERROR(TraceError, "outer variable", parallel_for(3, [&](auto i) {
                    if (a[i] < 0) bad = true;
                }));
    CLScalar<bool> flag(false);
    CHECK_ERROR(TraceError, "outer variable", parallel_for(3, [&](auto i) {
                    if (a[i] < 0) flag = true;
                }));
    bool is_odd = false;
    CHECK_ERROR(TraceError, "outer variable", a.map([&](auto x) { return x % 2 == 0 ? x : (is_odd = true, x); }));
    bool is_below = false;
    const auto note = [&] { is_below = true; };
    CHECK_ERROR(TraceError, "outer variable", a.map([&](auto x) {
        if (x < a.min()) note();
        return x;
    }));
    const auto on_the_heap = std::make_unique<bool>(false);
    CHECK_ERROR(TraceError, "outer variable", a.filter([&](auto x) { return x > 0 || (*on_the_heap = true); }));
}

TEST_CASE("a function that counts is refused, wherever it is passed", "[side_effects]") {
    const CLArray<int> a{1, 2, 3};
    int n = 0;
    CHECK_ERROR(TraceError, "outer variable", a.map([&](auto x) { return ++n, x; }));
    CHECK_ERROR(TraceError, "outer variable", a.reduce(0, [&](auto s, auto x) { return ++n, s + x; }));
    CHECK_ERROR(TraceError, "outer variable", a.sort([&](auto x, auto y) { return ++n, x < y; }));
    CHECK_ERROR(TraceError, "outer variable", a.stencil(1, Boundary::wrap, [&](auto at) { return ++n, at(1); }));
    CHECK_ERROR(TraceError, "outer variable", a.map(CLFunction<int(int)>([&](auto x) { return ++n, x; })));
    CHECK_ERROR(TraceError, "outer variable", a.map([](auto x) {
        int steps = 0;
        loop(x).for_each([&](auto) { ++steps; });
        return x + steps;
    }));

    std::vector<int> counts(2), log;
    std::array<int, 500> table{};
    CHECK_ERROR(TraceError, "outer variable", a.map([&](auto x) { return ++counts[0], x; }));
    CHECK_ERROR(TraceError, "outer variable", a.map([&](auto x) { return ++counts[1], x; }));
    CHECK_ERROR(TraceError, "outer variable", a.map([&](auto x) { return log.push_back(1), x; }));
    CHECK_ERROR(TraceError, "outer variable", a.map([&](auto x) { return ++table[400], x; }));
    CHECK_ERROR(TraceError, "outer variable", a.map([own = std::make_shared<int>()](auto x) { return ++*own, x; }));
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) // They bring their own allocators.
TEST_CASE("a change to any element of a captured vector is refused", "[side_effects]") {
    const CLArray<int> a{1, 2, 3};
    std::vector<char> seen(16);
    std::vector<bool> bits(1000);
    std::vector<double> sums(1'000'000);
    CHECK_ERROR(TraceError, "outer variable", a.map([&](auto x) { return x < 0 ? seen[9] = 1, x : x; }));
    CHECK_ERROR(TraceError, "outer variable", a.map([&](auto x) { return bits[900] = true, x; }));
    CHECK_ERROR(TraceError, "outer variable", a.map([&](auto x) { return sums[999'999] += 0.5, x; }));
    const auto mark = [&](bool marks) { return a.map([&](auto x) { return marks ? seen[12] = 1, x : x; }); };
    CHECK_RESULT(mark(false), {1, 2, 3});
    CHECK_RESULT(mark(false), {1, 2, 3});
    CHECK_ERROR(TraceError, "outer variable", mark(true));
    std::vector<CLArray<int>> arrays{a, a};
    parallel_for(3, [&](auto i) { arrays[1][i] = arrays[0][i] + seen[0] + 1; });
    CHECK_RESULT(arrays[1], {2, 3, 4});
}
#endif

TEST_CASE("a side effect is found also when the function had none at first", "[side_effects]") {
    int n = 0;
    const auto run = [&](bool counts) { return iota(3).map([&n, counts](auto x) { return n += counts ? 1 : 0, x; }); };
    CHECK_RESULT(run(false), {0, 1, 2});
    CHECK_ERROR(TraceError, "outer variable", run(true));
}

TEST_CASE("what other threads change is no side effect", "[side_effects]") {
    struct Shared {
        std::atomic<int> progress{0};
        std::mutex mutex;
        int factor = 3;
    };
    Shared on_the_stack;
    const auto on_the_heap = std::make_unique<Shared>();
    const std::jthread worker([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            const std::lock_guard lock(on_the_stack.mutex);
            ++on_the_stack.progress;
            on_the_heap->progress ^= 1;
        }
    });
    const auto scale = [&](auto x) {
        // The worker surely acts during the call.
        const int seen = on_the_stack.progress;
        for (int spins = 0; on_the_stack.progress == seen && spins < 10'000; ++spins) std::this_thread::yield();
        return x * on_the_stack.factor + on_the_heap->factor;
    };
    for (int round = 0; round < 20; ++round) CHECK_RESULT(iota(2).map(scale), {3, 6});
}

TEST_CASE("a function may change its own variables, and name an array that is still empty", "[side_effects]") {
    CLArray<int> empty;
    parallel_for(0, [&](auto i) { empty[i] = 1; });
    CHECK(empty.empty());
    const auto power = [](auto x) {
        int steps = 0;
        const auto step = [&] { return ++steps; };
        while (step() < 3) x *= x;
        return x + steps;
    };
    CHECK_RESULT(iota(3).map(power), {3, 4, 19});
}

TEST_CASE("a function cannot catch its own failure", "[side_effects]") {
    const CLArray<int> a{1, 2, 3};
    const auto or_else = [](const auto& attempt) {
        return [&attempt](auto x) -> decltype(x) {
            try {
                return attempt(x);
            } catch (const std::exception&) {
                return -1;
            }
        };
    };
    CHECK_ERROR(TraceError, "wait", a.map(or_else([&](auto x) { return x + a.max().get(); })));
    CHECK_ERROR(TraceError, "plain", a.map(or_else([](auto x) { return x + x.get(); })));
    CHECK_ERROR(TraceError, "nested",
                a.map(or_else([&](auto x) { return cast<int>(x + a.count([&](auto y) { return y < x; })); })));
    CHECK_ERROR(std::domain_error, "negative", a.map(or_else([](auto x) {
        return block([&] { return x >= 0 ? x : throw std::domain_error("negative"); });
    })));
    // On a path of its own, a handler means what it does in C++.
    CHECK_RESULT(a.map(or_else([](auto x) { return x != 2 ? x : throw std::domain_error("two"); })), {1, -1, 3});
}
