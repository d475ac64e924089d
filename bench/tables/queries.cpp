#include "tables/queries.hpp"

#include <chrono>
#include <map>

namespace bench {
namespace {

using namespace clcoll;
using namespace std::chrono_literals;

struct LineItem {
    int order;
    double quantity, price, discount, tax;
    std::uint8_t flag, status;
    int shipped;
};
CLCOLL_STRUCT(LineItem, order, quantity, price, discount, tax, flag, status, shipped);

struct Order {
    int key, customer, date, priority;
};
CLCOLL_STRUCT(Order, key, customer, date, priority);

struct Customer {
    int key;
    std::uint8_t segment;
};
CLCOLL_STRUCT(Customer, key, segment);

struct Measured {
    std::uint8_t id1, id2;
    int id3, id4, id6, v1, v2;
    double v3;
};
CLCOLL_STRUCT(Measured, id1, id2, id3, id4, id6, v1, v2, v3);

struct Joined {
    int id1, id2, id3, id4, id5, id6;
    double v;
};
CLCOLL_STRUCT(Joined, id1, id2, id3, id4, id5, id6, v);

constexpr int day(std::chrono::year_month_day date) {
    return static_cast<int>(std::chrono::sys_days(date).time_since_epoch().count());
}

template <class Compute>
Query query_of(const Compute& compute) {
    return [compute](ArrowArrayStream* stream) {
        const auto result = compute().eval();
        result.wait();
        if (stream != nullptr) to_arrow(result, stream);
    };
}

Query pricing_summary(const TableSource& source) {
    return query_of([items = from_arrow<LineItem>(source("lineitem"))] {
        const auto net = [](auto item) { return item.price * (1 - item.discount); };
        return items.filter([](auto item) { return item.shipped <= day(1998y / 9 / 2); })
            .group_by([](auto item) { return std::pair(item.flag, item.status); })
            .aggregate(agg::sum(&LineItem::quantity), agg::sum(&LineItem::price), agg::sum(net),
                       agg::sum([net](auto item) { return net(item) * (1 + item.tax); }),
                       agg::mean(&LineItem::quantity), agg::mean(&LineItem::price), agg::mean(&LineItem::discount),
                       agg::count());
    });
}

Query shipping_priority(const TableSource& source) {
    return query_of([items = from_arrow<LineItem>(source("lineitem")), orders = from_arrow<Order>(source("orders")),
                     customers = from_arrow<Customer>(source("customer"))] {
        static constexpr int today = day(1995y / 3 / 15);
        static constexpr int building = 1;
        const auto builders = customers.filter([](auto one) { return one.segment == building; }).field(&Customer::key);
        const auto early = orders.filter([](auto order) { return order.date < today; });
        const auto open =
            zip(early, early.field(&Order::customer).is_in(builders))
                .filter([](auto, auto is_builder) { return is_builder; })
                .map([](auto order, auto) { return std::pair(order.key, std::pair(order.date, order.priority)); });
        const auto unshipped = items.filter([](auto item) { return item.shipped > today; }).map([](auto item) {
            return std::pair(item.order, item.price * (1 - item.discount));
        });
        return join(unshipped, open)
            .group_by([](auto key, auto, auto order) { return std::tuple(key, order.first, order.second); })
            .aggregate(agg::sum([](auto, auto revenue, auto) { return revenue; }))
            .map([](auto order, auto revenue) {
                return std::tuple(revenue, -get<1>(order), get<0>(order), get<2>(order));
            })
            .top_k(10);
    });
}

Query revenue_change(const TableSource& source) {
    return query_of([items = from_arrow<LineItem>(source("lineitem"))] {
        const auto counts = [](auto item) {
            return (item.shipped >= day(1994y / 1 / 1)) & (item.shipped < day(1995y / 1 / 1)) &
                   (item.discount >= 0.05) & (item.discount <= 0.07) & (item.quantity < 24);
        };
        return zip(repeat(items.filter(counts).map([](auto item) { return item.price * item.discount; }).sum(), 1));
    });
}

template <class Key, class... Aggregates>
auto grouping(Key key, Aggregates... aggregates) {
    return [=](const TableSource& source) {
        return query_of([=, rows = from_arrow<Measured>(source("measured"))] {
            return rows.group_by(key).aggregate(aggregates...);
        });
    };
}

/// The result has the key once, and every other column of both tables.
template <class Others>
auto joining(const char* table, const ColumnNames& names, int Joined::* key, bool keeps_all = false) {
    return [=](const TableSource& source) {
        return query_of([=, rows = from_arrow<Joined>(source("x")), other = from_arrow<Others>(source(table), names)] {
            const auto first_apart = [](auto first, auto... rest) { return std::pair(first, std::tuple(rest...)); };
            const auto keyed = other.map([first_apart](const auto& row) { return std::apply(first_apart, row); });
            using Rest = typename decltype(keyed)::value_type::second_type;
            const auto matches = keeps_all ? left_join(zip(rows.field(key), rows), keyed, Rest{})
                                           : join(zip(rows.field(key), rows), keyed);
            return zip(get<1>(matches), get<2>(matches));
        });
    };
}

} // namespace

Query prepare_query(const std::string& name, const TableSource& source) {
    using M = Measured;
    using Medium = std::tuple<int, int, int, int, double>;
    const std::map<std::string, std::function<Query(const TableSource&)>> queries{
        {"tpch_1", pricing_summary},
        {"tpch_3", shipping_priority},
        {"tpch_6", revenue_change},
        {"group_1", grouping(&M::id1, agg::sum(&M::v1))},
        {"group_2", grouping([](auto row) { return std::pair(row.id1, row.id2); }, agg::sum(&M::v1))},
        {"group_3", grouping(&M::id3, agg::sum(&M::v1), agg::mean(&M::v3))},
        {"group_4", grouping(&M::id4, agg::mean(&M::v1), agg::mean(&M::v2), agg::mean(&M::v3))},
        {"group_5", grouping(&M::id6, agg::sum(&M::v1), agg::sum(&M::v2), agg::sum(&M::v3))},
        {"join_1", joining<std::tuple<int, int, double>>("small", {"id1", "id4", "v"}, &Joined::id1)},
        {"join_2", joining<Medium>("medium", {"id2", "id1", "id4", "id5", "v"}, &Joined::id2)},
        {"join_3", joining<Medium>("medium", {"id2", "id1", "id4", "id5", "v"}, &Joined::id2, true)},
        {"join_4", joining<Medium>("medium", {"id5", "id1", "id2", "id4", "v"}, &Joined::id5)},
        {"join_5", joining<std::tuple<int, int, int, int, int, int, double>>(
                       "big", {"id3", "id1", "id2", "id4", "id5", "id6", "v"}, &Joined::id3)}};
    return queries.at(name)(source);
}

} // namespace bench
