// group_by, and the large table behind reduce_by_key.

#include "support/checks.hpp"

#include <boost/multiprecision/cpp_bin_float.hpp>

#include <map>
#include <set>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

struct Sale {
    Long shop;
    int units;
    float price;
};
CLCOLL_STRUCT(Sale, shop, units, price);

constexpr Long long_enough = 140'000;

std::vector<Sale> sales_of(Long n, Long shops, Long factor) {
    return tabulate(n, [=](Long i) {
        const Long shop = i % 2 == 0 ? 3 : scrambled(i) % shops;
        return Sale{(shop - 2) * factor, static_cast<int>(scrambled(-i) % 41) - 20,
                    static_cast<float>(scrambled(i + n) % 200) / 4 - 9};
    });
}

std::map<Long, std::vector<Sale>> by_shop(const std::vector<Sale>& sales) {
    std::map<Long, std::vector<Sale>> groups;
    for (const Sale& sale : sales) groups[sale.shop].push_back(sale);
    return groups;
}

void check_simple_aggregates(const std::vector<Sale>& sales) {
    std::vector<std::tuple<Long, Long, Long, float, double, float, int>> expected;
    for (const auto& [shop, rows] : by_shop(sales)) {
        Long units = 0;
        double prices = 0;
        for (const Sale& sale : rows) units += sale.units, prices += sale.price;
        expected.emplace_back(
            shop, rows.size(), units, prices, static_cast<double>(units) / static_cast<double>(rows.size()),
            std::ranges::min(rows, {}, &Sale::price).price, std::ranges::max(rows, {}, &Sale::units).units);
    }
    CHECK_RESULT(CLArray<Sale>(sales)
                     .group_by(&Sale::shop)
                     .aggregate(agg::count(), agg::sum(&Sale::units), agg::sum([](auto sale) { return sale.price; }),
                                agg::mean([](const Sale& sale) { return sale.units; }), agg::min(&Sale::price),
                                agg::max(&Sale::units)),
                 expected);
}

/// Beside so many other keys that no small table takes them. Gives the results of the keys from 0 on.
template <class T, class Fold>
auto among_many(const std::vector<std::vector<T>>& groups, const Fold& fold) {
    std::vector<std::pair<int, T>> rows =
        tabulate(long_enough, [](Long i) { return std::pair(-1 - static_cast<int>(scrambled(i) % 5000), T(1)); });
    for (int key = 0; const std::vector<T>& values : groups) {
        for (const T value : values) rows.emplace_back(key, value);
        ++key;
    }
    return get<1>(fold(CLArray<std::pair<int, T>>(rows))).slice(-std::ssize(groups), long_enough).eval();
}

const auto key_of = [](auto key, auto /*value*/) { return key; };
const auto value_of = [](auto /*key*/, auto value) { return value; };

template <class A>
auto aggregated(const A& aggregation) {
    return [aggregation](const auto& rows) { return rows.group_by(key_of).aggregate(aggregation); };
}

} // namespace

TEST_CASE("aggregates equal a loop, for few keys and many, dense and hashed", "[aggregates][parts]") {
    for (const Long n : {Long{0}, Long{1}, Long{3000}}) check_simple_aggregates(sales_of(n, 70, 1));
    for (const Long shops : {Long{7}, Long{3000}, Long{1} << 30}) {
        for (const Long factor : {Long{1}, Long{1} << 32, Long{1'000'003}}) {
            CAPTURE(shops, factor);
            check_simple_aggregates(sales_of(device_count() * long_enough, shops, factor));
        }
    }
}

TEST_CASE("the large table folds with every operator that commutes", "[aggregates][kernels]") {
    using Value = std::tuple<unsigned, std::int8_t, Long, unsigned, unsigned, std::uint64_t>;
    const auto fold = [](auto a, auto b) {
        return std::tuple(get<0>(a) + get<0>(b), min(get<1>(a), get<1>(b)), max(get<2>(a), get<2>(b)),
                          get<3>(a) & get<3>(b), get<4>(a) | get<4>(b), get<5>(a) ^ get<5>(b));
    };
    for (const int factor : {1, 100'003}) {
        std::map<int, Value> groups;
        const auto rows = tabulate(long_enough, [&](Long i) {
            const unsigned x = scrambled(i);
            const std::pair row(static_cast<int>(x % 20'000) * factor,
                                Value(x, scrambled(-i), -Long{x}, x | scrambled(-i), x & scrambled(-i), Long{x} * i));
            const auto [group, is_new] = groups.insert(row);
            if (!is_new) group->second = fold(group->second, row.second);
            return row;
        });
        CHECK_RESULT(CLArray<std::pair<int, Value>>(rows).reduce_by_key(fold), {groups.begin(), groups.end()});
    }
}

TEMPLATE_TEST_CASE("a float sum among many keys is the exact one, rounded once", "[aggregates]", float, double) {
    using T = TestType;
    using Limits = std::numeric_limits<T>;
    const OneDevice one_table;
    const auto sums = [](const auto& rows) { return rows.reduce_by_key(); };
    const T tiny = Limits::epsilon() / 2;
    const T inf = Limits::infinity();
    CHECK_RESULT(among_many<T>({{1e20F, 3, -1e20F},
                                {1, tiny},
                                {1, tiny, tiny * tiny},
                                {-1, -tiny, -tiny * tiny},
                                {-0.0, -0.0},
                                {2, -2},
                                {-0.0, 0},
                                {inf, 1},
                                {-inf},
                                {inf, -inf},
                                {1, Limits::quiet_NaN()}},
                               sums),
                 {3, 1, 1 + 2 * tiny, -1 - 2 * tiny, -0.0, 0, 0, inf, -inf, not_a_number, not_a_number});
    CHECK_RESULT(among_many<T>({{Limits::max(), Limits::max()}, {Limits::denorm_min(), Limits::denorm_min()}}, sums),
                 {inf, 2 * Limits::denorm_min()});

    const auto groups = tabulate(200, [](Long key) {
        return tabulate(9, [&](Long i) {
            return std::ldexp(static_cast<T>(static_cast<int>(scrambled(key * 9 + i))) / 3,
                              static_cast<int>(scrambled(key + i) % 90) - 70);
        });
    });
    CHECK_RESULT(among_many(groups, sums), mapped(groups, [](const std::vector<T>& values) {
                     boost::multiprecision::cpp_bin_float_100 total = 0;
                     for (const T value : values) total += value;
                     return static_cast<T>(total);
                 }));
}

TEST_CASE("aggregates follow the rules of the reductions", "[aggregates]") {
    const float most = std::numeric_limits<float>::max();
    const std::vector<std::vector<float>> floats{{most, most}, {1, not_a_number, -1}, {-0.0F}, {-infinity, 2}};
    CHECK_RESULT(among_many(floats, aggregated(agg::sum(value_of))), {infinity, not_a_number, 0, -infinity});
    CHECK_RESULT(among_many(floats, aggregated(agg::mean(value_of))), {most, not_a_number, 0, -infinity});
    CHECK_RESULT(among_many(floats, aggregated(agg::min(value_of))), {most, not_a_number, -0.0F, -infinity});
    CHECK_RESULT(among_many(floats, aggregated(agg::max(value_of))), {most, not_a_number, -0.0F, 2});
    CHECK_RESULT(among_many(floats, aggregated(agg::median(value_of))), {most, not_a_number, -0.0F, -infinity});
    CHECK_RESULT(among_many<float>({{1e7, 1e7 + 1, 1e7 + 2, 1e7 + 1}, {5}}, aggregated(agg::variance(value_of))),
                 {0.5, 0});

    const Long large = std::numeric_limits<Long>::max();
    CHECK_RESULT(among_many<Long>({{large, large - 2}, {-1, -2}, {-large, large, 3}}, aggregated(agg::mean(value_of))),
                 {0x1p63, -1.5, 1});
    CHECK_RESULT(among_many<Long>({{large, large - 2}}, aggregated(agg::variance(value_of))), {1});

    const CLArray<half> halves{2048, 1, 1};
    CHECK_RESULT(halves.group_by([](auto) { return true; }).aggregate(agg::sum(), agg::min(), agg::max([](auto x) {
                                                                          return x > 5;
                                                                      })),
                 {{true, 2050, 1, true}});
    CHECK_ERROR(UsageError, "agg::quantile 1.5",
                halves.group_by(std::identity{}).aggregate(agg::quantile(std::identity{}, 1.5)));
    CHECK_ERROR(EvaluationError, "zero",
                iota(long_enough)
                    .group_by([](auto i) { return i * 77 % 5000; })
                    .aggregate(agg::sum([](auto i) { return 1 / (i - 9); }))
                    .wait());
}

TEST_CASE("variances, quantiles and distinct counts equal a loop", "[aggregates][parts]") {
    for (const Long n : {Long{0}, Long{3000}, long_enough}) {
        const std::vector<Sale> sales = sales_of(n, 900, 1'000'003);
        const auto groups = CLArray<Sale>(sales)
                                .group_by(&Sale::shop)
                                .aggregate(agg::variance(&Sale::units), agg::count_distinct(&Sale::units), agg::count(),
                                           agg::quantile(&Sale::price, 0.25), agg::median(&Sale::units))
                                .to_vector();
        REQUIRE(groups.size() == by_shop(sales).size());
        for (auto group = groups.begin(); const auto& [shop, rows] : by_shop(sales)) {
            const auto sorted = [&](auto field) {
                auto values = mapped(rows, [&](const Sale& sale) { return static_cast<double>(sale.*field); });
                std::ranges::sort(values);
                return values;
            };
            const auto quantile = [](const std::vector<double>& values, double q) {
                const double place = q * static_cast<double>(values.size() - 1);
                return std::lerp(values[static_cast<std::size_t>(place)],
                                 values[static_cast<std::size_t>(std::ceil(place))], place - std::floor(place));
            };
            const std::vector<double> units = sorted(&Sale::units);
            const auto count = static_cast<double>(rows.size());
            const double mean = std::accumulate(units.begin(), units.end(), 0.0) / count;
            double squares = 0;
            for (const double x : units) squares += (x - mean) * (x - mean);
            const auto [key, variance, different, size, quartile, median] = *group++;
            REQUIRE(std::tuple(key, different, size) ==
                    std::tuple(shop, std::ssize(std::set(units.begin(), units.end())), std::ssize(rows)));
            REQUIRE(is_close(variance, squares / count, 1e-10));
            REQUIRE(quartile == quantile(sorted(&Sale::price), 0.25));
            REQUIRE(median == quantile(units, 0.5));
        }
    }
}

TEST_CASE("a table takes more numbers than a kernel has arguments", "[aggregates]") {
    const auto key_at = [](auto i) { return i * 7919 % 5000; };
    std::vector<double> totals(5000);
    for (Long i = 0; i < long_enough; ++i) totals[key_at(i)] += static_cast<double>(i);
    [&]<int... K>(std::integer_sequence<int, K...>) {
        const auto sums = iota<Long>(long_enough).group_by(key_at).aggregate(agg::sum([](auto i) {
            return cast<double>(i) * (K + 1);
        })...);
        CHECK_RESULT(get<16>(sums), mapped(totals, [](double total) { return total * 16; }));
    }(std::make_integer_sequence<int, 16>());
}
