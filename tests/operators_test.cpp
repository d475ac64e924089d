// Whatever the operator, a reduction or scan gives what a plain loop does.

#include "support/checks.hpp"
#include "support/structs.hpp"

#include <numeric>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

constexpr auto add_square = [](auto s, auto x) { return s + x * x; };
constexpr auto hash_step = [](auto s, auto x) { return s * 31U + x; };
constexpr auto larger = [](auto s, auto x) { return max(s, x); };
/// A NaN takes the total's place, and then loses it to the next element.
constexpr auto larger_or_later = [](auto s, auto x) { return s > x ? s : x; };

template <class T, class Op>
void check_whole(const std::vector<T>& host, T init, const Op& op) {
    const CLArray<T> a(host);
    std::vector<T> totals = host;
    std::partial_sum(host.begin(), host.end(), totals.begin(), op);
    CHECK_RESULT(a.inclusive_scan(op), totals);
    T total = init;
    CHECK_RESULT(a.exclusive_scan(init, op), mapped(host, [&](T x) { return std::exchange(total, op(total, x)); }));
    CHECK_RESULT(a.reduce(init, op), total);
}

/// `host` has a multiple of six elements.
template <class T, class Op>
void check_groups(const std::vector<T>& host, T init, const Op& op) {
    const CLArray<T> a(host);
    const Long n = std::ssize(host);
    const std::vector<Long> offsets{1, 2, 2, n / 2, n - 1};
    std::vector<T> totals = host;
    std::vector<T> ends;
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
        const auto first = host.begin() + offsets[s], last = host.begin() + offsets[s + 1];
        std::partial_sum(first, last, totals.begin() + offsets[s], op);
        ends.push_back(std::accumulate(first, last, init, op));
    }
    CHECK_RESULT(a.scan_segments(CLArray(offsets), op), totals);
    CHECK_RESULT(a.reduce_segments(CLArray(offsets), init, op), ends);

    // The columns of a matrix of three, which are also the groups of `i % 3`.
    std::vector<T> columns(3, init);
    totals = host;
    for (Long i = 0; i < n; ++i) {
        columns[i % 3] = op(columns[i % 3], host[i]);
        if (i >= 3) totals[i] = op(totals[i - 3], host[i]);
    }
    CHECK_RESULT(a.reshape({-1, 3}).reduce_axis(0, init, op), columns);
    CHECK_RESULT(a.reshape({-1, 3}).scan_axis(0, op), totals);
    CHECK_RESULT(CLArray<T>(3, init).scatter(iota(n) % 3, a, op), columns);
    CHECK_RESULT(zip(iota(n) % 3, a).reduce_by_key(op).template get<1>(), {totals.end() - 3, totals.end()});
}

std::vector<unsigned> words(Long n) { return tabulate(n, scrambled); }

/// Small numbers, with both zeros and some NaNs.
std::vector<float> awkward_floats(Long n, Long first) {
    return tabulate(n, [=](Long i) {
        const unsigned bits = scrambled(i + first);
        return bits % 97 == 0  ? not_a_number
               : bits % 5 == 0 ? (bits % 2 == 0 ? 0.0F : -0.0F)
                               : -static_cast<float>(bits % 1000);
    });
}

} // namespace

TEST_CASE("an operator may treat the element unlike the total", "[operators][parts]") {
    const CLArray<int> a{3, 1, 4, 1, 5};
    CHECK_RESULT(a.reduce(0, add_square), 52);
    CHECK_RESULT(a.reduce(0, [](auto s, auto x) { return s + (x % 2 == 0); }), 1);
    CHECK_RESULT(CLArray<int>{-9, 1}.reduce(0, [](auto s, auto x) { return max(s, abs(x)); }), 9);
    check_whole(words(affordable(20'004)), 7U, add_square);
}

TEST_CASE("an operator sees elements in their own type", "[operators]") {
    CHECK_RESULT(CLArray<float>{0.25F, 0.75F, 0.9F}.reduce(0, [](auto s, auto x) { return s + (x > 0.5F); }), 2);
    CHECK_RESULT(CLArray<int>{3, 5}.reduce(0.0F, [](auto s, auto x) { return s + x / 2; }), 3);
    const CLArray<Particle> particles{{1, 2, 3}, {4, 5, 6}};
    CHECK_RESULT(particles.reduce(0.0F, [](auto s, auto p) { return s + p.v * p.mass; }), 36);
    CHECK_RESULT(particles.exclusive_scan(1.0F, [](auto s, auto p) { return s * s + p.x; }), {1, 2});
    CHECK_RESULT(CLArray<int>{10}.scatter(CLArray{0}, CLArray{1.5F}, std::multiplies<>{}), {15});
    CHECK_RESULT(CLArray<int>{3, 10}.scatter(CLArray{0, 1, 0}, CLArray{-0.5F, 0.5F, -0.5F}, std::plus<>{}), {1, 10});
}

TEST_CASE("every grouping of a recognised operator starts from the first element", "[operators]") {
    check_groups(words(affordable(20'004) / 6 * 6), 7U, add_square);
}

TEST_CASE("an operator that is not associative gives the serial fold", "[operators][parts]") {
    for (const Long n : {Long{0}, Long{1}, affordable(20'004)}) check_whole(words(n), 7U, hash_step);
    const CLView<unsigned> odd = CLArray(words(999)).filter([](auto x) { return x % 2U == 1U; });
    const std::vector<unsigned> kept = odd.to_vector();
    CHECK_RESULT(odd.reduce(7U, hash_step), std::accumulate(kept.begin(), kept.end(), 7U, hash_step));
}

TEST_CASE("so does every grouping of it", "[operators]") {
    check_groups(words(affordable(20'004) / 6 * 6), 7U, hash_step);
}

TEST_CASE("a serial fold goes on from one stretch to the next, in little memory", "[operators]") {
    const FreshContext context({.memory_limit = mebibyte});
    unsigned expected = 1;
    for (unsigned x = 0; x < 1'000'000; ++x) expected = hash_step(expected, x);
    CHECK_RESULT(iota(1'000'000U).reduce(1U, hash_step), expected);
    std::vector<unsigned> totals = words(70'000);
    const std::vector<unsigned> input = totals;
    std::partial_sum(input.begin(), input.end(), totals.begin(), hash_step);
    CHECK_RESULT(borrow(input).inclusive_scan(hash_step), totals);
}

TEST_CASE("an operator that is associative on the data stays parallel", "[operators]") {
    const auto capped = [](auto s, auto x) { return min(s + x, 10); };
    const auto launches_for = [&](const std::vector<int>& steps) {
        const CLArray<int> a(steps);
        const Meter meter;
        CHECK_RESULT(a.reduce(0, capped), std::accumulate(steps.begin(), steps.end(), 0, capped));
        return meter(&Stats::launches);
    };
    const Long if_associative = launches_for(std::vector(100'000, 1));
    const Long if_not = launches_for(tabulate(100'000, [](Long i) { return i % 40'000 < 20'000 ? -1 : 1; }));
    CHECK_ON_ONE_DEVICE(if_associative + 1 == if_not);
}

TEST_CASE("a guess that fails or would never end does not show", "[operators]") {
    // A machine with three states, in which a state is no valid input.
    const CLArray<int> next{1, 2, 2, 0, 0, 0};
    const std::vector<int> host_next = next.to_vector();
    const std::vector<int> inputs = tabulate(5000, [](Long i) { return static_cast<int>(scrambled(i) % 2); });
    const auto step_in = [](const auto& table) {
        return [&table](auto state, auto x) { return table[state * 2 + x]; };
    };
    CHECK_RESULT(CLArray(inputs).reduce(0, step_in(next)),
                 std::accumulate(inputs.begin(), inputs.end(), 0, step_in(host_next)));
    CHECK_ERROR(EvaluationError, "index 7", CLArray{7}.reduce(0, step_in(next)).get());

    const auto gcd = [](auto a, auto b) {
        return while_loop(
                   std::pair(a, b), [](auto, auto y) { return y != 0; },
                   [](auto x, auto y) { return std::pair(y, x % y); })
            .first;
    };
    CHECK_RESULT((iota(1, 5000) * 6).reduce(0, gcd), 6);
}

TEST_CASE("extremes treat NaN and zeros as a loop does", "[operators][parts]") {
    CHECK_RESULT(CLArray{not_a_number, 5.0F}.reduce(0.0F, larger), 5);
    CHECK_RESULT(CLArray{not_a_number, 5.0F}.exclusive_scan(0.0F, larger), {0, 0});
    CHECK_RESULT(CLArray{not_a_number, 5.0F}.inclusive_scan(larger), {not_a_number, not_a_number});
    const Long many = affordable(4'000'000);
    CHECK_RESULT(
        iota(many).map([many](auto i) { return select(i == many / 3, 5.0F, not_a_number); }).reduce(0.0F, larger), 5);
    for (const Long first : {0, 1, 2, 3}) check_whole(awkward_floats(affordable(20'004), first), -5.0F, larger);
}

TEST_CASE("so do their other spellings, and their groupings", "[operators]") {
    std::vector<float> values = awkward_floats(affordable(20'004) / 6 * 6, 0);
    values[1] = not_a_number;
    check_groups(values, -5.0F, larger);
    check_whole(values, -5.0F, larger_or_later);
    check_groups(values, -5.0F, larger_or_later);
    const auto pairs =
        mapped(values, [](float x) { return std::pair(x, std::isnan(x) ? 9 : static_cast<int>(x) % 7); });
    const auto best = [](auto a, auto b) { return a.first < b.first ? b : a; };
    const std::pair start(-5.0F, -1);
    CHECK_RESULT(CLArray(pairs).reduce(start, best), std::accumulate(pairs.begin(), pairs.end(), start, best));
}

TEST_CASE("the algorithms over host memory fold alike at every length", "[operators]") {
    for (const Long n : {Long{100}, device_threshold}) {
        const FreshContext context({.require_device = reads_code && n > 100});
        const std::vector<unsigned> v = words(n);
        const std::vector<float> floats = mapped(v, [](unsigned x) { return static_cast<float>(x % 100); });
        CHECK(clcoll::reduce(v, 7U, hash_step) == std::accumulate(v.begin(), v.end(), 7U, hash_step));
        const auto add_half = [](auto s, auto x) { return s + floor(x / 2); };
        CHECK(clcoll::reduce(floats, 0.0F, add_half) == std::accumulate(floats.begin(), floats.end(), 0.0F, add_half));
        const auto check_scan = [&](const auto& op) {
            std::vector<unsigned> actual = v, expected = v;
            clcoll::inclusive_scan(actual, actual, op);
            std::partial_sum(v.begin(), v.end(), expected.begin(), op);
            CHECK_RESULT(actual, expected);
        };
        check_scan(hash_step);
        check_scan(add_square);
    }
}

TEST_CASE("an operator that rounds to whole numbers is not taken for a sum", "[operators]") {
    check_whole(std::vector(100, 1.75F), 0.0F, [](auto s, auto x) { return floor(s + x); });
    check_whole(std::vector(10'000, 1.25), 0.0, [](auto s, auto x) { return round(s + x); });
    check_whole(std::vector(10'000, 1.75), 0.0, [](auto s, auto x) { return trunc(s + x); });
}
