// join, left_join, is_in and distinct.

#include "ops/tables/table.hpp"
#include "support/checks.hpp"

#include <complex>
#include <limits>
#include <map>
#include <set>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

/// Only its last digit counts.
struct Digit {
    int number;
    bool operator<(const Digit& other) const { return number % 10 < other.number % 10; }
};
CLCOLL_STRUCT(Digit, number);

template <class K, class V>
void check_joins(const std::vector<K>& a, const std::vector<K>& b, const std::vector<V>& values, const V& missing) {
    std::multimap<K, V> rows;
    for (std::size_t k = 0; k < b.size(); ++k) rows.emplace(b[k], values[k]);
    std::vector<std::tuple<K, Long, V>> inner, left;
    for (Long i = 0; const K& key : a) {
        const auto [first, last] = rows.equal_range(key);
        for (auto row = first; row != last; ++row) left.push_back(inner.emplace_back(key, i, row->second));
        if (first == last) left.emplace_back(key, i, missing);
        ++i;
    }
    const CLArray<K> probes(a), keys(b);
    CHECK_RESULT(join(probes.zip_with_index(), zip(keys, CLArray<V>(values))), inner);
    CHECK_RESULT(left_join(probes.zip_with_index(), zip(keys, CLArray<V>(values)), missing), left);
    CHECK_RESULT(probes.is_in(keys), mapped(a, [&](const K& key) { return rows.contains(key); }));
}

template <class K>
void check_joins(const std::vector<K>& a, const std::vector<K>& b) {
    check_joins(a, b, tabulate(std::ssize(b), [](Long i) { return static_cast<int>(i) - 1; }), -7);
}

template <class K>
void check_distinct(const std::vector<K>& values) {
    const std::set<K> expected(values.begin(), values.end());
    CHECK_RESULT(CLArray<K>(values).distinct(), std::vector(expected.begin(), expected.end()));
}

std::vector<Long> spread(Long n, Long keys, Long factor) {
    return tabulate(n, [=](Long i) { return (scrambled(i) % keys - keys / 2) * factor; });
}

} // namespace

TEST_CASE("a join gives each match in order, by dense keys or by hashed ones", "[joins][kernels][parts]") {
    const Long n = affordable(5000);
    for (const Long factor : {Long{1}, Long{1} << 32, Long{1'000'003}}) {
        CAPTURE(factor);
        check_joins(spread(n, 900, factor), tabulate(300, [=](Long i) { return (200 - 2 * i) * factor; }));
        check_joins(spread(n / 10, 90, factor), spread(200, 60, factor));
    }
    check_joins(spread(20, 900, 7), spread(n, 3000, 7));
    check_joins<Long>({1, 2}, {});
    check_joins<Long>({}, {1, 2});
    check_joins<Long>({}, {1, 1});
}

TEST_CASE("every value is a key", "[joins]") {
    constexpr auto seed = static_cast<Long>(detail::ops::first_seed);
    constexpr Long least = std::numeric_limits<Long>::min();
    const std::vector<Long> keys{0, -1, least, ~least, seed, seed ^ least, 1};
    check_joins(keys, keys);
    check_joins(keys, std::vector<Long>{5, least + 1, ~least});
    check_distinct(tabulate(200'000, [&](Long i) { return keys[i % 7]; }));
    check_joins<std::uint8_t>({0, 255, 7}, {255, 0});
    check_joins<bool>({true, false}, {false});

    const CLArray<float> floats{-0.0F, not_a_number, 1, infinity};
    const auto found =
        left_join(floats.zip_with_index(), CLArray<float>{-not_a_number, 0, infinity}.zip_with_index(), -1);
    CHECK_RESULT(get<0>(found), {-0.0F, not_a_number, 1, infinity});
    CHECK_RESULT(get<2>(found), {1, 0, -1, 2});
    for (const Long n : {4, 200'000})
        CHECK_RESULT(floats.gather(iota(n) % 4).distinct(), {0, 1, infinity, not_a_number});
    CHECK_RESULT(CLArray<int>{-1, 5}.is_in(CLArray<Long>{0xffffffff, 5}), {false, true});
}

TEST_CASE("a missing value must fit the type of the values", "[joins]") {
    const CLArray<int> keys{1, 2}, one{2};
    const auto joined = [&](const auto& values, const auto& missing) {
        return get<2>(left_join(zip(keys, keys), zip(one, values), missing));
    };
    CHECK_ERROR(UsageError, "missing 1099511627776", joined(one, Long{1} << 40));
    CHECK_ERROR(UsageError, "missing 3000000000", joined(one, 3'000'000'000U));
    CHECK_ERROR(UsageError, "missing 1.0000001", joined(one, 1.0000001));
    CHECK_ERROR(UsageError, "missing nan", joined(one, not_a_number));
    CHECK_ERROR(UsageError, "missing -1", joined(cast<unsigned>(one), -1));
    CHECK_RESULT(joined(one, Long{-5}), {-5, 2});
    CHECK_RESULT(joined(one, 7.0), {7, 2});
    CHECK_RESULT(joined(one, keys.min()), {1, 2});

    const CLArray<float> floats{2};
    CHECK_ERROR(UsageError, "missing 16777217", joined(floats, (1 << 24) + 1));
    CHECK_ERROR(UsageError, "missing 9223372036854775807", joined(floats, std::numeric_limits<Long>::max()));
    CHECK_ERROR(UsageError, "missing 1e+300", joined(floats, 1e300));
    CHECK_ERROR(UsageError, "missing 0.1", joined(floats, 0.1));
    CHECK_ERROR(UsageError, "missing -9999", joined(cast<half>(floats), -9999.0));
    CHECK_RESULT(joined(floats, 1 << 24), {0x1p24F, 2});
    CHECK_RESULT(joined(floats, 0.5), {0.5F, 2});
    CHECK_RESULT(joined(floats, double{not_a_number}), {not_a_number, 2});

    const CLArray<std::pair<float, std::int8_t>> pairs{{2, 3}};
    CHECK_ERROR(UsageError, "missing 300", joined(pairs, std::pair{0.0, 300}));
    CHECK_RESULT(get<1>(joined(pairs, std::pair{0.0, -1})), {-1, 3});
    CHECK_RESULT(get<1>(get<2>(left_join(zip(keys, keys), zip(one, pairs), {0, -1}))), {-1, 3});
    const CLArray<std::complex<float>> waves{{2, 3}};
    CHECK_ERROR(UsageError, "missing 1e+300", joined(waves, 1e300));
    CHECK_ERROR(UsageError, "missing 1e+300", joined(waves, std::complex<double>{0, 1e300}));
    CHECK_RESULT(joined(waves, -1), {{-1, 0}, {2, 3}});
}

TEST_CASE("keys and values may be any element", "[joins]") {
    using Key = std::tuple<std::int8_t, double, Long>;
    const auto key_of = [](Long i) {
        return Key(i % 3 - 1, static_cast<double>(i / 3 % 5) - 1.5, i / 15 * 1'000'000'007);
    };
    const auto wide = tabulate(400, [](Long i) { return std::pair(static_cast<double>(i), static_cast<int>(-i)); });
    check_joins(mapped(spread(3000, 1000, 1), key_of), tabulate(400, key_of), wide, {0.5, 1});
    check_distinct(mapped(spread(200'000, 1000, 1), key_of));
    const auto pair_of = [](Long i) { return std::pair(static_cast<short>(i % 7), static_cast<int>(i / 7)); };
    check_joins(mapped(spread(3000, 1000, 1), pair_of), tabulate(400, pair_of), wide, {0.5, 1});
    check_distinct(mapped(spread(200'000, 1000, 1), pair_of));

    const CLArray<Digit> digits{{13}, {5}, {23}, {14}};
    const auto found = join(digits.zip_with_index(), CLArray<Digit>{{4}, {3}}.zip_with_index());
    CHECK_RESULT(get<0>(found).field(&Digit::number), {13, 23, 14});
    CHECK_RESULT(get<2>(found), {1, 1, 0});
    CHECK_RESULT(digits.is_in(CLArray<Digit>{{3}}), {true, false, true, false});
    CHECK_RESULT(digits.distinct().field(&Digit::number), {13, 14, 5});
    CHECK_RESULT(get<1>(digits.group_by(std::identity{}).aggregate(agg::count())), {2, 1, 1});
    CHECK_RESULT(get<1>(digits.group_by([](auto) { return 0; }).aggregate(agg::count_distinct())), {3});
}

TEST_CASE("distinct survives a sample that misleads it", "[joins][parts]") {
    const Long n = 300'000;
    for (const Long factor : {Long{1}, Long{1} << 32, Long{1'000'003}}) {
        check_distinct(spread(n, 50, factor));
        check_distinct(spread(n, 200'000, factor));
    }
    std::vector<Long> outliers = spread(n, 50, 4);
    outliers[0] = 3;
    check_distinct(outliers);
    outliers.back() = Long{1} << 50;
    check_distinct(outliers);
    // Two keys at the positions that are sampled, and only different ones between them.
    const Long step = n / (1 << 15) | 1;
    check_distinct(tabulate(n, [&](Long i) { return (i % step == step / 2 ? i % 2 : i) * 1'000'003; }));
    CHECK_RESULT(iota(n).filter([](auto i) { return i == 1; }).distinct(), {1});
    CHECK_RESULT(iota(n).filter([](auto i) { return i < 0; }).distinct(), {});
}

TEST_CASE("a filter, two joins and a sum are one pass", "[joins]") {
    const OneDevice counted;
    const CLArray<int> large = cast<int>(iota(100'000));
    const auto rekey = [](auto key, auto, auto value) { return std::pair(value, key); };
    const auto first =
        join(zip(large, large).filter([](auto key, auto) { return key % 2 == 0; }), zip(iota(50) * 1001, iota(50)));
    const auto second = join(first.map(rekey), zip(iota(10), iota(10) * 100));
    const Meter meter;
    CHECK_RESULT(get<2>(second).sum(), 2000);
    CHECK(meter(&Stats::launches) <= 2);
}

TEST_CASE("a join that is too large says how many rows it has", "[joins]") {
    const FreshContext context({.memory_limit = 64 * mebibyte});
    const CLArray<std::pair<int, int>> rows(100'000, {7, 1});
    CHECK_ERROR(OutOfMemory, device_count() == 1 ? "join 10000000000 rows" : "join rows", join(rows, rows).wait());
    CHECK_RESULT(get<1>(rows).sum(), 100'000);
}

TEST_CASE("a failure in either side reaches the join", "[joins][parts]") {
    const CLArray<int> keys{1, 0, 2};
    CHECK_ERROR(EvaluationError, "zero", join(zip(keys, 6 / keys), zip(keys, keys)).to_vector());
    CHECK_ERROR(EvaluationError, "zero", join(zip(keys, keys), zip(6 / keys, keys)).to_vector());
    CHECK_ERROR(EvaluationError, "zero", keys.is_in((6 / keys).filter([](auto x) { return x > 3; })).to_vector());
    CHECK_ERROR(EvaluationError, "zero", (7 / (iota(200'000) - 77)).distinct().to_vector());
}

TEST_CASE("a borrowed table larger than the device streams through joins and groups", "[joins]") {
    const std::vector<Long> keys = tabulate(3'000'000, [](Long i) { return i % 1000; });
    // On several devices a join is stored at once.
    const OneDevice device({.memory_limit = 16 * mebibyte});
    const auto rows = zip(borrow(keys), borrow(keys));
    const auto totals = join(rows, zip(iota(Long{500}) * 2, iota(500) % 2))
                            .group_by([](auto, auto, auto side) { return side; })
                            .aggregate(agg::count(), agg::max([](auto key, auto, auto) { return key; }));
    CHECK_RESULT(totals, {{0, 750'000, 996}, {1, 750'000, 998}});
    CHECK_RESULT(get<2>(join(rows, zip(CLArray<Long>{4, 4}, CLArray<int>{1, 10}))).sum(), 33'000);
    CHECK_RESULT(borrow(keys).distinct(), tabulate(1000, [](Long i) { return i; }));
}
