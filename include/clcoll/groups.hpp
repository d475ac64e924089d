#pragma once
// What `group_by` gives, and the aggregates that it takes.

#include <clcoll/detail/core/tables.hpp>
#include <clcoll/detail/members/algorithm_members.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <tuple>
#include <vector>

namespace clcoll {
namespace detail {

/// Calls `use` with the way in which keys of this type compare.
template <Element Key, std::invocable<const api::Keys&> Use>
NodePtr with_keys(const Use& use) {
    if constexpr (HasOwn<Op::less, Key, Key>) {
        return with_order<Key>(DefaultOrder{},
                               [&](const Order& order) { return use(api::Keys{fiber_count<Key>, order}); });
    } else if constexpr (HasOwn<Op::equal, Key, Key>) {
        const Own<Op::equal> equal;
        return use(api::Keys{fiber_count<Key>, {}, ElementFunction<Own<Op::equal>, bool, Key, Key>(equal).callback()});
    } else {
        return use(api::Keys{fiber_count<Key>});
    }
}

template <Aggregate::Kind kind, Lambda F>
struct Aggregation {
    using Kind = Aggregate::Kind;
    static constexpr bool is_count = kind == Kind::count || kind == Kind::count_distinct;

    template <Element T>
    using Input = ResultOf<F, T>;
    template <Element T>
    using Result = std::conditional_t<
        is_count, std::int64_t,
        std::conditional_t<kind == Kind::sum, Total<Input<T>>,
                           std::conditional_t<kind == Kind::min || kind == Kind::max, Input<T>, Mean<Input<T>>>>>;

    /// Adds its input to `columns`.
    template <Element T>
    Aggregate over(const NodePtr& rows, std::vector<NodePtr>& columns) const {
        using X = Input<T>;
        if constexpr (kind == Kind::count) {
            return {kind, 0, Type::i64};
        } else if constexpr (kind == Kind::count_distinct) {
            const NodePtr values = map_elements<X, T>(rows, f);
            columns.push_back(with_keys<X>([&](const api::Keys& keys) { return api::plain_keys(values, keys); }));
            return {kind, HasOwn<Op::less, X, X> || HasOwn<Op::equal, X, X> ? 1 : fiber_count<X>, Type::i64};
        } else {
            static_assert(Number<X> ||
                              (Primitive<X> && !HasOwn<Op::less, X, X> && (kind == Kind::min || kind == Kind::max)),
                          "clcoll: an aggregate's function must give one number; pass one aggregate for each field");
            columns.push_back(map_elements<X, T>(rows, f));
            return {kind, 1, fiber_types<Result<T>>[0], quantile};
        }
    }

    std::decay_t<F> f;
    double quantile = 0.5;
};

template <class A>
inline constexpr bool is_aggregation = false;
template <Aggregate::Kind kind, class F>
inline constexpr bool is_aggregation<Aggregation<kind, F>> = true;

template <class A>
concept AnyAggregation = is_aggregation<A>;

} // namespace detail

/// Each but `count` takes a function of a row, and without one the row itself. The results have the types and follow
/// the rules of the collections' members with these names.
namespace agg {

inline auto count() { return detail::Aggregation<detail::Aggregate::Kind::count, std::identity>{}; }

#define CLCOLL_DETAIL_AGGREGATE(name, kind)                                                                            \
    template <detail::Lambda F = std::identity>                                                                        \
    auto name(F f = {}) {                                                                                              \
        return detail::Aggregation<detail::Aggregate::Kind::kind, F>{std::move(f)};                                    \
    }

CLCOLL_DETAIL_AGGREGATE(sum, sum)
CLCOLL_DETAIL_AGGREGATE(mean, mean)
CLCOLL_DETAIL_AGGREGATE(min, min)
CLCOLL_DETAIL_AGGREGATE(max, max)
CLCOLL_DETAIL_AGGREGATE(variance, variance)
CLCOLL_DETAIL_AGGREGATE(median, quantile)
CLCOLL_DETAIL_AGGREGATE(count_distinct, count_distinct)

#undef CLCOLL_DETAIL_AGGREGATE

template <detail::Lambda F>
auto quantile(F f, double q) {
    return detail::Aggregation<detail::Aggregate::Kind::quantile, F>{std::move(f), q};
}

} // namespace agg

/// Rows and their keys. Nothing runs until `aggregate`.
template <Element T, Element Key>
class Groups {
public:
    Groups(detail::FromNode /*tag*/, detail::NodePtr rows, detail::NodePtr keys)
        : rows_(std::move(rows)), keys_(std::move(keys)) {}

    /// A tuple of the key and the aggregates for each group, sorted by key.
    template <detail::AnyAggregation... A>
        requires(sizeof...(A) > 0)
    [[nodiscard]] auto aggregate(const A&... aggregations) const {
        using namespace detail;
        note_use(*rows_);
        std::vector<NodePtr> columns{keys_};
        const std::array aggregates{aggregations.template over<T>(rows_, columns)...};
        const auto group = [&](const api::Keys& keys) {
            return api::aggregate(make_map(columns, nullptr), keys, aggregates);
        };
        return CLArray<std::tuple<Key, typename A::template Result<T>...>>(FromNode{}, with_keys<Key>(group));
    }

private:
    detail::NodePtr rows_;
    detail::NodePtr keys_;
};

} // namespace clcoll
