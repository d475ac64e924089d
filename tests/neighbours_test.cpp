// Searches, merges, set operations, runs, windows, histograms over edges, and shuffles.

#include "support/checks.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <numeric>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;
using Ints = std::vector<int>;

/// Only the host can run it.
bool has_lower_tens(int a, int b) { return std::stoi(std::to_string(a)) / 10 < b / 10; }

Ints sorted_noise(Long n, Long seed) {
    Ints values = tabulate(n, [=](Long i) { return static_cast<int>(scrambled(i + seed) % (n + 1) * 5); });
    std::ranges::sort(values);
    return values;
}

template <class Less>
void check_merges(const Ints& a, const Ints& b, const Less& less) {
    const CLArray<int> x(a), y(b);
    const auto by = [&](const auto& algorithm) {
        Ints result;
        algorithm(a, b, std::back_inserter(result), less);
        return result;
    };
    CHECK_RESULT(merge(x, y, less), by(std::ranges::merge));
    CHECK_RESULT(set_union(x, y, less), by(std::ranges::set_union));
    CHECK_RESULT(set_intersection(x, y, less), by(std::ranges::set_intersection));
    CHECK_RESULT(set_difference(x, y, less), by(std::ranges::set_difference));
    CHECK_RESULT(set_symmetric_difference(x, y, less), by(std::ranges::set_symmetric_difference));
    CHECK_RESULT(includes(x, y, less), std::ranges::includes(a, b, less));
}

template <class T, class Op>
void check_rolling(const std::vector<T>& values, const Op& op) {
    const CLArray<T> array(values);
    for (const Long window : {1, 2, 16, 17, 18, 50, 299, 300, 301}) {
        CAPTURE(window);
        CHECK_RESULT(array.rolling(window, op),
                     tabulate(std::max<Long>(std::ssize(values) - window + 1, 0), [&](Long i) {
                         return std::accumulate(values.begin() + i + 1, values.begin() + i + window, values[i], op);
                     }));
    }
}

template <class Op>
void check_runs(const Ints& keys, const Op& op) {
    std::vector<std::pair<int, int>> totals;
    Ints running;
    for (int i = 0; const int key : keys) {
        if (totals.empty() || totals.back().first != key) {
            totals.emplace_back(key, i);
        } else {
            totals.back().second = op(totals.back().second, i);
        }
        running.push_back(totals.back().second);
        ++i;
    }
    const auto rows = zip(CLArray<int>(keys), iota(static_cast<int>(keys.size())));
    CHECK_RESULT(rows.reduce_runs(op), totals);
    CHECK_RESULT(rows.scan_runs(op), running);
}

} // namespace

TEST_CASE("merges and set operations are those of std", "[neighbours][parts]") {
    for (const auto& [n, m] : {std::pair(0, 0), {0, 5}, {5, 0}, {1, 1}, {700, 33}, {64, 900}})
        check_merges(sorted_noise(n, 0), sorted_noise(m, 7), std::less<>{});
    check_merges({1, 2, 2, 3}, {2, 2}, std::less<>{});
}

TEST_CASE("merges keep ties in order under any comparator, and refuse unsorted inputs", "[neighbours]") {
    check_merges(sorted_noise(300, 0), sorted_noise(200, 7), [](auto a, auto b) { return a / 10 < b / 10; });
    check_merges(sorted_noise(300, 0), sorted_noise(200, 7), has_lower_tens);
    const auto odd = iota(9).filter([](auto i) { return i % 2 == 1; });
    CHECK_RESULT(merge(odd, iota(3)), {0, 1, 1, 2, 3, 5, 7});
    CHECK_ERROR(EvaluationError, "sorted element 2 second", merge(odd, CLArray<int>{1, 5, 4, 3}).to_vector());
    CHECK_ERROR(EvaluationError, "sorted element 1 first", includes(odd.reverse(), odd).get());
    CHECK_RESULT(odd.is_sorted(), true);
    CHECK_RESULT(odd.is_sorted(std::greater<>{}), false);
    CHECK_RESULT(CLArray<int>().is_sorted(), true);
    CHECK_RESULT((CLArray<int>{19, 11, 20}).is_sorted(has_lower_tens), true);
    CHECK_RESULT(odd.find([](auto x) { return x > 4; }), 2);
    CHECK_RESULT(odd.find([](int x) { return x > 9; }), 4);
}

TEST_CASE("runs are neighbours with equal keys", "[neighbours][parts]") {
    const Ints keys = tabulate(3000, [](Long i) { return static_cast<int>(scrambled(i / 7) % 3); });
    for (const Ints& some : {keys, Ints{}, Ints{4}}) {
        check_runs(some, std::plus<>{});
        check_runs(some, std::minus<>{});
    }
    CHECK_RESULT((CLArray<int>{5, 5, 1, 5}).run_lengths(), {{5, 2}, {1, 1}, {5, 1}});
    CHECK_RESULT(CLArray<int>().run_lengths(), {});
    CHECK_RESULT(iota(9).filter([](auto i) { return i != 4; }).map([](auto i) { return i / 3; }).run_lengths(),
                 {{0, 3}, {1, 2}, {2, 3}});
}

TEST_CASE("a window's fold is that of a loop", "[neighbours]") {
    const std::vector<unsigned> words = tabulate(300, scrambled);
    check_rolling(words, std::plus<>{});
    check_rolling(words, std::minus<>{});
    check_rolling(words, [](unsigned a, unsigned b) { return a / 3 + b; });
    check_rolling(words,
                  [](unsigned a, unsigned b) { return static_cast<unsigned>(std::stoul(std::to_string(a))) ^ b; });
    check_rolling(mapped(words, [](unsigned x) { return std::pair(x | 1, x >> 3); }), compose);
    check_rolling(
        mapped(words, [](unsigned x) { return x % 31 == 0   ? -0.0F
                                              : x % 29 == 0 ? 0.0F
                                                            : -static_cast<float>(x); }),
        [](float a, float b) { return std::max(a, b); });
    // A large value leaves no trace in the windows after it.
    CHECK_RESULT(select(iota(100) == 3, 1e30F, 1.0F).rolling(20).drop(4).max(), 20);
    CHECK_ERROR(UsageError, "rolling window 0", iota(5).rolling(0));
    CHECK_RESULT((CLArray<int>{5, 7, 4}).adjacent_difference(), {5, 2, -3});
    CHECK_RESULT(iota(9).filter([](auto i) { return i % 3 == 1; }).adjacent_difference(std::plus<>{}), {1, 5, 11});
    CHECK_RESULT(CLArray<int>().adjacent_difference(), {});
}

TEST_CASE("a histogram over edges has NumPy's bins", "[neighbours][parts]") {
    const CLArray<float> values{-1, 0, 0.5, 1, 1, 2, 3, 3.5, not_a_number};
    CHECK_RESULT(values.histogram({0, 1, 1, 3}), {2, 0, 4});
    CHECK_RESULT(values.histogram(std::vector{-infinity, infinity}), {8});
    CHECK_RESULT((iota(4) + (1 << 24)).histogram(CLArray<float>{0x1p24F, 0x1p24F + 2, 0x1p25F}), {2, 2});
    CHECK_ERROR(EvaluationError, "edges decrease 2", values.histogram({0, 2, 1}).to_vector());
    CHECK_ERROR(UsageError, "edges 1", values.histogram(std::vector{1}));
}

TEST_CASE("shuffles and random integers are even", "[neighbours]") {
    const CLArray<int> shuffled = iota(5000).shuffle(3);
    CHECK_RESULT(shuffled.sort(), iota(5000).to_vector());
    CHECK_RESULT(shuffled, iota(5000).shuffle(3).to_vector());
    std::map<Ints, int> orders;
    for (unsigned seed = 0; seed < 600; ++seed) ++orders[iota(3).shuffle(seed).to_vector()];
    CHECK(orders.size() == 6);
    for (const auto& [order, count] : orders) CHECK(std::abs(count - 100) < 40);

    for (const Long count : (random_integers<std::int8_t>(60'000, -3, 3, 1) + 3).histogram(6).to_vector())
        CHECK(std::abs(count - 10'000) < 400);
    // A remainder would make the first third twice as likely.
    const std::uint64_t third = std::uint64_t{1} << 62;
    for (const Long count : (random_integers<std::uint64_t>(30'000, 0, 3 * third, 2) / third).histogram(3).to_vector())
        CHECK(std::abs(count - 10'000) < 400);
    CHECK_RESULT(random_integers<std::uint8_t>(9000, 0, 256, 1).minmax(), {0, 255});
    CHECK_ERROR(UsageError, "random_integers 5 empty", random_integers<int>(1, 5, 5, 0));
    CHECK_ERROR(UsageError, "random_integers 257", random_integers<std::uint8_t>(1, 0, 257, 0));
}

TEST_CASE("the drop-ins over sorted ranges and neighbours are those of std", "[neighbours]") {
    const FreshContext context({.require_device = GENERATE(false, true) && reads_code});
    const Ints a = sorted_noise(70'000, 0);
    const Ints b = sorted_noise(900, 7);
    const auto by_tens = [](int x, int y) { return x / 10 < y / 10; };
    Ints expected, actual;
    std::ranges::merge(a, b, std::back_inserter(expected), by_tens);
    clcoll::merge(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(actual), by_tens);
    CHECK(actual == expected);
    CHECK(clcoll::set_union(a, b, actual) - actual.begin() ==
          std::ranges::set_union(a, b, expected.begin()).out - expected.begin());
    clcoll::set_intersection(a, b, actual.begin());
    std::ranges::set_intersection(a, b, expected.begin());
    CHECK(actual == expected);
    clcoll::set_difference(b, std::list(a.begin(), a.end()), actual, by_tens);
    std::ranges::set_difference(b, a, expected.begin(), by_tens);
    CHECK(actual == expected);
    Ints short_output(3, -1);
    CHECK_ERROR(UsageError, "set_symmetric_difference 3", clcoll::set_symmetric_difference(a, b, short_output));
    CHECK(short_output == Ints(3, -1));
    Ints overlapping{1, 3, 5, 0, 0};
    clcoll::merge(std::span(overlapping).first(3), Ints{0, 2}, overlapping);
    CHECK(overlapping == Ints{0, 1, 2, 3, 5});
    CHECK(clcoll::includes(a, Ints{a[5], a[900]}));
    CHECK(!clcoll::includes(b.begin(), b.end(), a.begin(), a.end()));

    Ints changed = a;
    CHECK(clcoll::is_sorted(changed));
    CHECK(clcoll::mismatch(a, changed).first == a.end());
    changed[66'000] = -1;
    CHECK(!clcoll::is_sorted(changed.begin(), changed.end(), by_tens));
    CHECK(clcoll::mismatch(a.begin(), a.end(), changed.begin()).second - changed.begin() == 66'000);
    CHECK(clcoll::mismatch(a.begin(), a.end(), changed.begin(), changed.begin() + 9, std::equal_to<>{}).first -
              a.begin() ==
          9);

    expected = changed;
    std::adjacent_difference(expected.begin(), expected.end(), expected.begin());
    CHECK(clcoll::adjacent_difference(changed, changed) == changed.end());
    CHECK(changed == expected);
    CHECK(clcoll::rotate(changed.begin(), changed.begin() + 7, changed.end()) == changed.end() - 7);
    std::ranges::rotate(expected, expected.begin() + 7);
    CHECK(changed == expected);

    std::ranges::sort(expected);
    const auto middle = changed.begin() + 50'000;
    clcoll::nth_element(changed.begin(), middle, changed.end());
    CHECK(*middle == expected[50'000]);
    CHECK(*std::max_element(changed.begin(), middle) <= *middle);
    CHECK(*std::min_element(middle, changed.end()) == *middle);
    clcoll::nth_element(changed, changed.begin(), [](int x, int y) { return x > y; });
    CHECK(changed[0] == expected.back());
    std::ranges::sort(changed);
    CHECK(changed == expected);
}
