#pragma once
// The members of every collection that group, select, or look at runs and windows of neighbours.

#include <clcoll/detail/draws.hpp>
#include <clcoll/groups.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <ranges>
#include <span>
#include <vector>

namespace clcoll::detail {

/// Whether every `From` is a `To` too.
template <class From, class To>
concept FitsNumber =
    Number<From> && Number<To> && std::numeric_limits<From>::digits <= std::numeric_limits<To>::digits &&
    (std::numeric_limits<To>::is_signed || !std::numeric_limits<From>::is_signed) &&
    (std::integral<From> ||
     (AnyFloat<To> && std::numeric_limits<From>::max_exponent <= std::numeric_limits<To>::max_exponent));

template <class A, class B>
concept HaveCommonKey = std::same_as<A, B> || FitsNumber<A, B> || FitsNumber<B, A> ||
                        (Sequence<A> && Sequence<B> && (fiber_types<A> == fiber_types<B>));

template <class A, class B>
struct CommonKeyOf : std::conditional<FitsNumber<A, B>, B, A> {
    static_assert(HaveCommonKey<A, B>,
                  "clcoll: the two sides are compared in a type that must hold every value of both; "
                  "cast<T> one of them, or take its field");
};

/// The type in which keys of two types are compared.
template <Element A, Element B>
using CommonKey = typename CommonKeyOf<A, B>::type;

template <class R>
concept NumberList = !Collection<R> && std::ranges::forward_range<R> && Number<std::ranges::range_value_t<R>>;

template <class Self, Element T>
class TableMembers : public AlgorithmMembers<Self, T> {
    using Position = std::conditional_t<Element<T>, std::int64_t, T>;
    using Verdict = std::conditional_t<Element<T>, bool, T>;

public:
    template <Lambda F>
    [[nodiscard]] auto group_by(const F& key) const {
        using Key = ResultOf<F, T>;
        const NodePtr rows = this->node();
        return Groups<T, Key>(FromNode{}, rows, map_elements<Key, T>(rows, key));
    }

    /// Each value once, sorted.
    [[nodiscard]] CLArray<T> distinct() const {
        return {FromNode{}, with_keys<T>([this](const api::Keys& keys) { return api::distinct(this->node(), keys); })};
    }

    /// Whether each element is among the `others`. It waits until those are in a table, and gives a view.
    template <Collection C>
    [[nodiscard]] auto is_in(const C& others) const {
        using Key = CommonKey<T, Plain<C>>;
        const auto look_up = [&](const api::Keys& keys) {
            if constexpr (HaveCommonKey<T, Plain<C>>) {
                return api::is_in(node_as<Key>(self()), node_as<Key>(others), keys);
            } else {
                return NodePtr();
            }
        };
        if constexpr (rank_of<Self> == 1) {
            return CLView<Verdict>(FromNode{}, with_keys<Key>(look_up));
        } else {
            return view_with_shape<Verdict>(with_keys<Key>(look_up), self().shape());
        }
    }

    /// `sort(less)[k]`. It waits, as do `median` and `quantile`.
    template <Lambda F = DefaultOrder>
    [[nodiscard]] CLScalar<T> nth(std::int64_t k, const F& less = {}) const {
        return {FromNode{},
                with_order<T>(less, [&](const Order& order) { return api::nth_of(this->node(), k, order); })};
    }

    [[nodiscard]] CLScalar<Mean<T>> median() const
        requires Number<T>
    {
        return one_quantile("median", 0.5);
    }

    /// By NumPy's linear rule, for a `q` from 0 to 1. It is NaN if any element is.
    [[nodiscard]] CLScalar<Mean<T>> quantile(double q) const
        requires Number<T>
    {
        return one_quantile("quantile", q);
    }

    /// One for each of a list.
    template <NumberList R = std::initializer_list<double>>
    [[nodiscard]] auto quantile(const R& qs) const
        requires Number<T>
    {
        const std::vector<double> fractions(std::ranges::begin(qs), std::ranges::end(qs));
        return CLArray<Mean<T>>(FromNode{}, quantiles("quantile", this->node(), fractions, type_of<Mean<T>>));
    }

    /// The first position whose element passes, or else the length.
    template <Lambda F>
    [[nodiscard]] CLScalar<Position> find(const F& test) const {
        const CLView<Verdict> verdicts(FromNode{}, map_elements<bool, T>(this->node(), test));
        return verdicts.zip_with_index()
            .map([](const Expr<bool>& passes, const Expr<std::int64_t>& i) {
                return select(passes, i, std::numeric_limits<std::int64_t>::max());
            })
            .reduce(verdicts.count(), Compute<Op::min>{});
    }

    template <Lambda F = DefaultOrder>
    [[nodiscard]] CLScalar<Verdict> is_sorted(const F& less = {}) const {
        return {FromNode{},
                with_order<T>(less, [this](const Order& order) { return api::is_sorted(this->node(), order); })};
    }

    /// Of (key, value) elements: one pair for each run of neighbours with equal keys, with its values folded in order.
    template <Lambda F = std::plus<>>
        requires KeyAndValue<T>
    [[nodiscard]] auto reduce_runs(const F& op = {}) const {
        using V = std::tuple_element_t<1, T>;
        return CLArray<std::pair<std::tuple_element_t<0, T>, ResultOf<F, V, V>>>(FromNode{},
                                                                                 over_runs(api::reduce_runs, op));
    }

    /// The `inclusive_scan` of the values within each such run.
    template <Lambda F = std::plus<>>
        requires KeyAndValue<T>
    [[nodiscard]] auto scan_runs(const F& op = {}) const {
        using V = std::tuple_element_t<1, T>;
        return CLArray<ResultOf<F, V, V>>(FromNode{}, over_runs(api::scan_runs, op));
    }

    /// The value and the length of each run of equal elements.
    [[nodiscard]] auto run_lengths() const {
        const auto measure = [this](const api::Keys& keys) { return api::run_lengths(this->node(), keys); };
        return CLArray<std::pair<T, Position>>(FromNode{}, with_keys<T>(measure));
    }

    /// The fold of each `window` neighbours, so `window - 1` fewer than there are elements.
    template <Lambda F = std::plus<>>
    [[nodiscard]] auto rolling(std::int64_t window, const F& op = {}) const {
        using R = ResultOf<F, T, T>;
        const ElementOperator<F, R, T, Start::element> function(op);
        return CLArray<R>(FromNode{}, api::rolling(function.elements_of(self()), window, function.op()));
    }

    /// The first element, and then `op(element, the one before)`.
    template <Lambda F = std::minus<>>
    [[nodiscard]] auto adjacent_difference(const F& op = {}) const {
        using R = ResultOf<F, T, T>;
        const CLView<T> all = this->drop(0);
        std::array sides{clcoll_node(all.drop(1)), clcoll_node(all.slice(0, -1))};
        NodePtr rest = api::map(sides, ElementFunction<F, R, T, T>(op).callback(), fiber_count<R>);
        return CLView<R>(FromNode{}, make_concat(node_as<R>(all.take(1)), std::move(rest)));
    }

    using AlgorithmMembers<Self, T>::histogram;

    /// As in NumPy, a bin has its lower edge, the last has its upper one too, and other elements are not counted.
    template <Collection Edges>
        requires Number<T> && Number<Plain<Edges>>
    [[nodiscard]] auto histogram(const Edges& edges) const {
        using Edge = Plain<Edges>;
        using Compared = std::conditional_t<
            FitsNumber<T, Edge>, Widened<Edge>,
            std::conditional_t<FitsNumber<Edge, T>, Widened<T>,
                               std::conditional_t<FitsNumber<T, std::int64_t> && FitsNumber<Edge, std::int64_t>,
                                                  std::int64_t, double>>>;
        return CLArray<Position>(FromNode{}, histogram_between(node_as<Compared>(self()), node_as<Compared>(edges)));
    }

    template <NumberList R>
    [[nodiscard]] auto histogram(const R& edges) const {
        const ScopedContext use(this->context());
        return histogram(CLArray<std::ranges::range_value_t<R>>(edges));
    }

    template <Number Edge, std::size_t N>
        requires(N > 1)
    [[nodiscard]] auto histogram(const Edge (&edges)[N]) const {
        return histogram(std::span(edges));
    }

    /// Every order is equally likely. The same seed and length give the same one on any device.
    [[nodiscard]] CLArray<T> shuffle(std::uint64_t seed) const {
        const auto indexed = this->zip_with_index();
        const auto draw = [seed](const Expr<std::int64_t>& i) {
            return Expr<std::uint64_t>(draw_below(known(std::uint64_t{0}), known(seed),
                                                  clcoll_value(Expr<std::uint64_t>(i)), known(std::uint64_t{0})));
        };
        return {FromNode{},
                sort_by_keys(clcoll_node(indexed.template get<0>()), clcoll_node(indexed.template get<1>().map(draw)))};
    }

protected:
    using AlgorithmMembers<Self, T>::AlgorithmMembers;

private:
    const Self& self() const { return static_cast<const Self&>(*this); }

    CLScalar<Mean<T>> one_quantile(const char* operation, double q) const {
        return {FromNode{}, store(make_element(quantiles(operation, this->node(), {&q, 1}, type_of<Mean<T>>), 0))};
    }

    template <Lambda F>
    NodePtr over_runs(NodePtr (*run)(NodePtr, const api::Keys&, const Operator&), const F& op) const {
        using Key = std::tuple_element_t<0, T>;
        using V = std::tuple_element_t<1, T>;
        const ElementOperator<F, ResultOf<F, V, V>, V, Start::element> function(op);
        using Pair = std::pair<Key, typename decltype(function)::Operand>;
        return with_keys<Key>([&](const api::Keys& keys) { return run(node_as<Pair>(self()), keys, function.op()); });
    }
};

} // namespace clcoll::detail
