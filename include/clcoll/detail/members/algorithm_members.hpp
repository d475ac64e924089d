#pragma once
// The members of every collection that return an unfinished array.

#include <clcoll/detail/arithmetic.hpp>
#include <clcoll/detail/core/algorithms.hpp>
#include <clcoll/detail/members/reduction_members.hpp>
#include <clcoll/operators.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace clcoll::detail {

template <class F, class T>
concept Ascends = std::same_as<F, std::less<>> || std::same_as<F, std::less<T>> || std::same_as<F, std::ranges::less>;
template <class F, class T>
concept Descends =
    std::same_as<F, std::greater<>> || std::same_as<F, std::greater<T>> || std::same_as<F, std::ranges::greater>;

/// The order of `sort()`: by a type's own `<` where it has one, and else field by field.
struct DefaultOrder {};

/// Calls `use` with the order that `less` gives. The standard's comparators mean a built-in one, or the type's own.
template <Element T, class F, class Use>
NodePtr with_order(const F& less, const Use& use) {
    constexpr Op comparison = Descends<F, T> ? Op::greater : Op::less;
    constexpr bool is_standard = std::same_as<F, DefaultOrder> || Ascends<F, T> || Descends<F, T>;
    if constexpr (is_standard && HasOwn<comparison, T, T>) {
        return with_order<T>(Own<comparison>{}, use);
    } else if constexpr (std::same_as<F, DefaultOrder> || (is_standard && !Struct<T>)) {
        static_assert(Ordered<T>,
                      "clcoll: complex numbers have no order; pass a comparator, or sort_by abs(z) or a tuple");
        return use(Order{{.descends = Descends<F, T>}});
    } else {
        return use(Order{{}, ElementFunction<F, bool, T, T>(less).callback()});
    }
}

template <Element T>
using Equality = std::conditional_t<HasOwn<Op::equal, T, T>, Own<Op::equal>, Compute<Op::equal>>;

template <class C>
concept IndexCollection = Collection<C> && IndexType<Plain<C>>;

template <class T>
concept KeyAndValue = is_tuple<T> && part_count<T> == 2;

template <class Self, Element T>
class AlgorithmMembers : public ReductionMembers<Self, T> {
    /// `CLArray<std::int64_t>`, in a form that may still be incomplete here.
    using Numbers = CLArray<std::conditional_t<Element<T>, std::int64_t, T>>;

public:
    /// As `std::partial_sum`, with totals of the type of `op(element, element)`.
    template <Lambda F = std::plus<>>
    [[nodiscard]] auto inclusive_scan(const F& op = {}) const {
        using R = ResultOf<F, T, T>;
        const ElementOperator<F, R, T, Start::element> function(op);
        return CLArray<R>(FromNode{}, api::scan(function.elements_of(self()), function.op(), nullptr));
    }

    /// Starts with `init`, and leaves out the last element. The totals have the type of `op(init, element)`.
    template <ValueOperand Init, Lambda F = std::plus<>>
    [[nodiscard]] auto exclusive_scan(const Init& init, const F& op = {}) const {
        using R = ResultOf<F, Plain<Init>, T>;
        const ElementOperator<F, R, T, Start::init> function(op);
        return CLArray<R>(FromNode{}, api::scan(function.elements_of(self()), function.op(), scalar_node<R>(init)));
    }

    /// Stable. Without `less` it goes by the type's own `<`, or else field by field, with NaN last and -0 equal to +0.
    template <Lambda F = DefaultOrder>
    [[nodiscard]] CLArray<T> sort(const F& less = {}) const {
        return {FromNode{}, with_order<T>(less, [this](const Order& order) { return api::sort(this->node(), order); })};
    }

    /// Stable, in the order that `sort()` gives the keys.
    template <Lambda F>
    [[nodiscard]] CLArray<T> sort_by(const F& key) const {
        const NodePtr input = this->node();
        using Key = ResultOf<F, T>;
        const NodePtr keys = map_elements<Key, T>(input, key);
        return {FromNode{}, with_order<Key>(DefaultOrder{},
                                            [&](const Order& order) { return api::sort_by_keys(input, keys, order); })};
    }

    /// The positions that `sort(less)` takes its elements from.
    template <Lambda F = DefaultOrder>
    [[nodiscard]] Numbers argsort(const F& less = {}) const {
        return {FromNode{},
                with_order<T>(less, [this](const Order& order) { return api::argsort(this->node(), order); })};
    }

    /// The `k` largest, or all if there are fewer: the largest first, and equal ones in their order here.
    template <Lambda F = DefaultOrder>
    [[nodiscard]] CLArray<T> top_k(std::int64_t k, const F& less = {}) const {
        return {FromNode{},
                with_order<T>(less, [this, k](const Order& order) { return api::top_k(this->node(), k, order); })};
    }

    /// Without the elements that equal the one before them.
    [[nodiscard]] CLArray<T> unique() const {
        using Equal = Equality<T>;
        return {FromNode{}, api::unique(this->node(), ElementFunction<Equal, bool, T, T>(Equal{}).callback())};
    }

    /// Those that pass and those that do not, each in order.
    template <Lambda F>
    [[nodiscard]] std::pair<CLArray<T>, CLArray<T>> partition(const F& test) const {
        auto [passed, failed] = api::partition(this->node(), ElementFunction<F, bool, T>(test).callback());
        return {CLArray<T>(FromNode{}, std::move(passed)), CLArray<T>(FromNode{}, std::move(failed))};
    }

    /// For each needle, the number of elements before it. They must be sorted by `less`.
    template <Collection C, Lambda F = DefaultOrder>
    [[nodiscard]] Numbers lower_bound(const C& needles, const F& less = {}) const {
        return search(needles, less, false);
    }

    /// For each needle, the number of elements that are not after it.
    template <Collection C, Lambda F = DefaultOrder>
    [[nodiscard]] Numbers upper_bound(const C& needles, const F& less = {}) const {
        return search(needles, less, true);
    }

    /// `element(x, j)` for each `x`, and each `j` below `count(x)`. Waits for the total.
    template <Lambda Count, Lambda F>
    [[nodiscard]] auto flat_map(const Count& count, const F& element) const {
        static_assert(std::integral<ResultOf<Count, T>>, "clcoll: the count of flat_map must be an integer");
        using R = ResultOf<F, T, std::int64_t>;
        return CLArray<R>(FromNode{},
                          api::flat_map(this->node(), ElementFunction<Count, std::int64_t, T>(count).callback(),
                                        ElementFunction<F, R, T, std::int64_t>(element).callback(), fiber_count<R>));
    }

    /// Of (key, value) elements in any order: one pair for each key, ascending, with its values folded in order.
    template <Lambda F = std::plus<>>
        requires KeyAndValue<T>
    [[nodiscard]] auto reduce_by_key(const F& op = {}) const {
        using Key = std::tuple_element_t<0, T>;
        using V = std::tuple_element_t<1, T>;
        using R = ResultOf<F, V, V>;
        const ElementOperator<F, R, V, Start::element> function(op);
        using Pair = std::pair<Key, typename decltype(function)::Operand>;
        const auto group = [&](const Order& order) {
            if constexpr (HasOwn<Op::equal, Key, Key> && !HasOwn<Op::less, Key, Key>) {
                const Own<Op::equal> equal;
                const ElementFunction<Own<Op::equal>, bool, Key, Key> are_equal(equal);
                return api::reduce_by_key(api::with_common_keys(as<Pair>(), are_equal.callback()), fiber_count<Key>,
                                          order, function.op());
            } else {
                return api::reduce_by_key(as<Pair>(), fiber_count<Key>, order, function.op());
            }
        };
        if constexpr (HasOwn<Op::less, Key, Key>) {
            return CLArray<std::pair<Key, R>>(FromNode{}, with_order<Key>(DefaultOrder{}, group));
        } else {
            return CLArray<std::pair<Key, R>>(FromNode{}, group(Order{}));
        }
    }

    /// How often each of 0, 1, ..., `bins - 1` occurs.
    [[nodiscard]] Numbers histogram(std::int64_t bins) const
        requires std::integral<T> || std::is_enum_v<T>
    {
        return {FromNode{}, detail::histogram(this->node(), bins)};
    }

    /// `reduce(init, op)` of each of the n segments that n + 1 offsets mark.
    template <IndexCollection Offsets, ValueOperand Init, Lambda F = std::plus<>>
    [[nodiscard]] auto reduce_segments(const Offsets& offsets, const Init& init, const F& op = {}) const {
        using R = ResultOf<F, Plain<Init>, T>;
        const ElementOperator<F, R, T, Start::init> function(op);
        return CLArray<R>(FromNode{}, api::reduce_segments(function.elements_of(self()), node_as<std::int64_t>(offsets),
                                                           scalar_node<R>(init), function.op()));
    }

    /// `inclusive_scan(op)` within each segment. Elements outside all segments stay as they are.
    template <IndexCollection Offsets, Lambda F = std::plus<>>
    [[nodiscard]] auto scan_segments(const Offsets& offsets, const F& op = {}) const {
        using R = ResultOf<F, T, T>;
        const ElementOperator<F, R, T, Start::element> function(op);
        return CLArray<R>(FromNode{}, api::scan_segments(function.elements_of(self()), node_as<std::int64_t>(offsets),
                                                         function.op()));
    }

    /// These elements, with `values[k]` at `indices[k]`. Of several for one index, the last wins.
    template <IndexCollection Indices, CollectionOf<T> Values>
    [[nodiscard]] CLArray<T> scatter(const Indices& indices, const Values& values) const {
        return {FromNode{}, detail::scatter(this->node(), node_as<std::int64_t>(indices), node_as<T>(values), nullptr)};
    }

    /// These elements, each folded with the values for its index, in their order.
    template <IndexCollection Indices, CollectionOf<T> Values, Lambda F>
    [[nodiscard]] CLArray<T> scatter(const Indices& indices, const Values& values, const F& op) const {
        const ElementOperator<F, T, Plain<Values>, Start::init> function(op);
        return {FromNode{}, api::scatter(this->node(), node_as<std::int64_t>(indices), function.elements_of(values),
                                         function.op())};
    }

protected:
    using ReductionMembers<Self, T>::ReductionMembers;

private:
    const Self& self() const { return static_cast<const Self&>(*this); }

    template <Element R>
    NodePtr as() const {
        return node_as<R>(self());
    }

    template <class C, class F>
    Numbers search(const C& needles, const F& less, bool wants_upper_bound) const {
        using Common = std::common_type_t<T, Plain<C>>;
        const auto use = [&](const Order& order) {
            return api::search_sorted(as<Common>(), node_as<Common>(needles), order, wants_upper_bound);
        };
        return {FromNode{}, with_order<Common>(less, use)};
    }
};

} // namespace clcoll::detail
