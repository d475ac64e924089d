// iterate: its states, its condition, and what a long run costs.

#include "support/checks.hpp"

#include <tuple>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;
using Longs = CLArray<Long>;

/// After a short run, a long one needs no more kernels, memory or events, and never waits.
template <class Step>
Longs iterate_in_flat_memory(const Longs& first, Long steps, const Step& step) {
    iterate(first, 300, step).wait();
    const Meter meter;
    Long most_bytes = 0;
    Long most_events = 0;
    Longs last = iterate(first, steps, [&](const Longs& x, Long k) {
        most_bytes = std::max(most_bytes, meter(&Stats::bytes_in_use));
        most_events = std::max(most_events, meter(&Stats::live_events));
        return step(x, k);
    });
    CHECK_ON_ONE_DEVICE(meter(&Stats::host_waits) == 0);
    CHECK(meter.new_kernels() == 0);
    CHECK(most_bytes < mebibyte);
    CHECK(most_events < 4096);
    return last;
}

} // namespace

TEST_CASE("each part of the next state comes from the old one", "[iterate]") {
    const Longs zeros{0, 0}, ones{1, 2};
    const auto step = [](const auto& a, const auto& b, const auto& total, Long k) {
        return std::tuple(b, a + b, total + k);
    };
    const auto [a, b, total] = iterate(std::tuple(zeros, ones, Long{100}), 10, step);
    CHECK_RESULT(a, {55, 110});
    CHECK_RESULT(b, {89, 178});
    CHECK_RESULT(total, 145);
    CHECK_RESULT(ones, {1, 2});

    // Parts that are references into the state itself.
    const auto swap = [](auto& x, auto& y, Long) { return std::tie(y, x); };
    const auto [left, right] = iterate(std::tuple(zeros, ones), 3, swap);
    CHECK_RESULT(left, {1, 2});
    CHECK_RESULT(right, {0, 0});

    CHECK_RESULT(std::get<1>(iterate(std::tuple(zeros, ones, Long{100}), 0, step)), {1, 2});
    CHECK_ERROR(UsageError, "negative -1", iterate(std::tuple(zeros, ones, Long{100}), -1, step));
}

TEST_CASE("the condition is tested before each step, up to the limit", "[iterate]") {
    const auto twice = [](const auto& x, Long) { return x + x; };
    const auto is_small = [](const auto& x) { return x < 100; };
    CHECK_RESULT(iterate(Long{3}, 1000, twice, is_small), 192);
    CHECK_RESULT(iterate(Long{3}, 2, twice, is_small), 12);
    CHECK_RESULT(iterate(Long{100}, 1000, twice, is_small), 100);
}

TEST_CASE("a body that returns nothing changes the state in place", "[iterate]") {
    const Longs first{1, 2};
    const auto step = [](Longs& x, Long k) { parallel_for(2, [&](auto i) { x[i] = x[i] * 10 + k; }); };
    CHECK_RESULT(iterate(first, 3, step), {1012, 2012});
    CHECK_RESULT(first, {1, 2});
}

TEST_CASE("100,000 steps take constant memory and no wait", "[iterate]") {
    const auto step = [](const Longs& x, Long k) { return x.reverse() + k; };
    CHECK_RESULT(iterate_in_flat_memory({0, 1, 2}, 100'000, step), {4'999'950'000, 4'999'950'001, 4'999'950'002});
}

TEST_CASE("so do steps that can fail, and an early failure is kept", "[iterate]") {
    const Longs next{1, 2, 0};
    const auto step = [&](const Longs& x, Long) { return next.gather(x); };
    CHECK_RESULT(iterate_in_flat_memory({0, 1, 2}, 30'001, step), {1, 2, 0});
    CHECK_ERROR(EvaluationError, "77 3", iterate(Longs{0, 77, 2}, 1000, step).to_vector());
}
