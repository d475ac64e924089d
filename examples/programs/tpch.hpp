#pragma once
// TPC-H queries 1 and 6 over a generated lineitem table. Money is in whole cents and rates in whole percent, so the
// sums are exact. Each query reads only the columns that it names.

#include <clcoll/clcoll.hpp>

#include <chrono>
#include <cstdint>
#include <iostream>
#include <map>
#include <random>
#include <utility>
#include <vector>

namespace tpch {

using namespace clcoll;

struct LineItem {
    int quantity, extended_price;
    std::int8_t discount, tax;
    char return_flag, line_status;
    int ship_date;
};
CLCOLL_STRUCT(LineItem, quantity, extended_price, discount, tax, return_flag, line_status, ship_date);

/// Each rate that a sum includes scales it by 100.
struct Totals {
    std::int64_t quantity, base_price, discounted_price, charge, discount, count;
    friend bool operator==(const Totals&, const Totals&) = default;
};
CLCOLL_STRUCT(Totals, quantity, base_price, discounted_price, charge, discount, count);

/// The return flag and the line status.
using Group = std::pair<char, char>;

constexpr int date(int year, unsigned month, unsigned day) {
    const std::chrono::sys_days days = std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
    return static_cast<int>(days.time_since_epoch().count());
}

constexpr int report_date = date(1998, 12, 1) - 90;
constexpr int year_start = date(1994, 1, 1);
constexpr int year_end = date(1995, 1, 1);

/// Query 1: the pricing summary report.
inline CLArray<std::pair<Group, Totals>> pricing_summary(const CLArray<LineItem>& items) {
    return items.filter([](auto item) { return item.ship_date <= report_date; })
        .map([](auto item) {
            const auto discounted = cast<std::int64_t>(item.extended_price) * (100 - item.discount);
            return std::pair(std::pair(item.return_flag, item.line_status),
                             make<Totals>(item.quantity, item.extended_price, discounted, discounted * (100 + item.tax),
                                          item.discount, 1));
        })
        .reduce_by_key();
}

/// Query 6: the revenue that a year's discounts of about 6% on small orders gave away.
inline CLScalar<std::int64_t> revenue_change(const CLArray<LineItem>& items) {
    return items.filter([](auto item) { return item.ship_date >= year_start && item.ship_date < year_end; })
        .filter([](auto item) { return item.discount >= 5 && item.discount <= 7 && item.quantity < 24; })
        .map([](auto item) { return item.extended_price * item.discount; })
        .sum();
}

inline std::vector<LineItem> generate_items(int n) {
    std::mt19937 generator(1);
    const auto between = [&](int low, int high) { return std::uniform_int_distribution(low, high)(generator); };
    const int today = date(1995, 6, 17);
    std::vector<LineItem> items(n);
    for (LineItem& item : items) {
        item.quantity = between(1, 50);
        item.extended_price = item.quantity * between(90'000, 209'900);
        item.discount = static_cast<std::int8_t>(between(0, 10));
        item.tax = static_cast<std::int8_t>(between(0, 8));
        item.ship_date = between(date(1992, 1, 1), date(1998, 8, 2)) + between(1, 121);
        const bool has_arrived = item.ship_date + between(1, 30) <= today;
        item.return_flag = has_arrived ? "RA"[between(0, 1)] : 'N';
        item.line_status = item.ship_date > today ? 'O' : 'F';
    }
    return items;
}

inline std::vector<std::pair<Group, Totals>> plain_pricing_summary(const std::vector<LineItem>& items) {
    std::map<Group, Totals> groups;
    for (const LineItem& item : items) {
        if (item.ship_date > report_date) continue;
        Totals& totals = groups[{item.return_flag, item.line_status}];
        const std::int64_t price = item.extended_price;
        totals.quantity += item.quantity;
        totals.base_price += price;
        totals.discounted_price += price * (100 - item.discount);
        totals.charge += price * (100 - item.discount) * (100 + item.tax);
        totals.discount += item.discount;
        ++totals.count;
    }
    return {groups.begin(), groups.end()};
}

inline std::int64_t plain_revenue_change(const std::vector<LineItem>& items) {
    std::int64_t revenue = 0;
    for (const LineItem& item : items) {
        if (item.ship_date < year_start || item.ship_date >= year_end || item.quantity >= 24) continue;
        if (item.discount >= 5 && item.discount <= 7) revenue += std::int64_t{item.extended_price} * item.discount;
    }
    return revenue;
}

inline bool run() {
    const std::vector<LineItem> items = generate_items(600'000);
    const CLArray<LineItem> table = items;
    const std::vector<std::pair<Group, Totals>> summary = pricing_summary(table).to_vector();
    const std::int64_t revenue = revenue_change(table).get();

    for (const auto& [group, totals] : summary) {
        const auto mean = [n = static_cast<double>(totals.count)](auto sum) { return static_cast<double>(sum) / n; };
        std::cout << "query 1, " << group.first << ' ' << group.second << ": " << totals.count << " items, "
                  << totals.quantity << " units, $" << totals.base_price / 100 << " listed, $"
                  << totals.discounted_price / 10'000 << " discounted, $" << totals.charge / 1'000'000
                  << " charged; means " << mean(totals.quantity) << " units, $" << mean(totals.base_price) / 100 << ", "
                  << mean(totals.discount) << "% off\n";
    }
    std::cout << "query 6: $" << revenue / 10'000 << '\n';
    return summary == plain_pricing_summary(items) && revenue == plain_revenue_change(items);
}

} // namespace tpch
