#pragma once
// The members of every collection that return a scalar.

#include <clcoll/detail/members/lazy_members.hpp>
#include <clcoll/detail/own_operators.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

namespace clcoll::detail {

template <class T>
struct TotalOf : std::type_identity<T> {};

/// The type of a sum or product: integers widen to 64 bits, except as fields of a struct.
template <class T>
using Total = typename TotalOf<T>::type;

template <std::integral T>
struct TotalOf<T> : std::conditional<std::is_signed_v<T> || std::same_as<T, bool>, std::int64_t, std::uint64_t> {};
template <ShortFloat T>
struct TotalOf<T> : std::type_identity<float> {};
template <Sequence T>
struct TotalOf<T> : RebuildParts<Total, T> {};

template <class T>
struct CheckedTotalOf : TotalOf<T> {
    static_assert(std::ranges::count(fiber_types<Total<T>>, Type::f16) == 0,
                  "clcoll: the total of a struct keeps the types of its fields, and a half ends at 65,504; reduce that "
                  "field(...) by itself, which gives a float");
};

/// For where a total is computed field by field, and not only named.
template <class T>
using TotalOfFields = typename CheckedTotalOf<T>::type;

template <class T>
struct MeanOf : std::type_identity<T> {};

template <class T>
using Mean = typename MeanOf<T>::type;

template <std::integral T>
struct MeanOf<T> : std::type_identity<double> {};
template <ShortFloat T>
struct MeanOf<T> : std::type_identity<float> {};
template <Sequence T>
struct MeanOf<T> : RebuildParts<Mean, T> {};

template <class T>
concept Ordered = !is_complex<T>;

template <class Self, Element T>
class ReductionMembers : public LazyMembers<Self, T> {
public:
    CLScalar<Total<T>> sum() const {
        if constexpr (HasOwn<Op::add, T, T>) {
            return CLView<Total<T>>(FromNode{}, node_as<Total<T>>(static_cast<const Self&>(*this)))
                .reduce(Total<T>{}, Own<Op::add>{});
        } else {
            return builtin<TotalOfFields<T>>(Reduction::sum);
        }
    }

    CLScalar<Total<T>> product() const {
        if constexpr (is_complex<T>) {
            return reduce(T{1}, [](const Expr<T>& a, const Expr<T>& b) { return a * b; });
        } else if constexpr (HasOwn<Op::multiply, T, T>) {
            // Such a type does not say what its one is.
            return this->drop(1).reduce((*this)[zero_unless_empty()], Own<Op::multiply>{});
        } else {
            return builtin<TotalOfFields<T>>(Reduction::product);
        }
    }

    auto mean() const {
        if constexpr (!std::is_void_v<Divisor<T>>) {
            return sum() / CLScalar<Divisor<T>>(FromNode{}, node_as<Divisor<T>>(count() + zero_unless_empty()));
        } else {
            if constexpr (DeclaresOwn<Op::add, T, T> || (HasOwn<Op::add, T, T> && !has_own_mean<T>()))
                require_sums_of_fields();
            if constexpr (has_own_mean<T>()) {
                return mean_of_parts(std::make_index_sequence<part_count<T>>{});
            } else {
                return builtin<Mean<T>>(Reduction::mean);
            }
        }
    }

    /// The population variance.
    CLScalar<Mean<T>> variance() const
        requires Number<T>
    {
        return {FromNode{}, detail::variance(this->node())};
    }

    CLScalar<T> min() const
        requires Ordered<T>
    {
        return extreme<T>(Reduction::min);
    }

    CLScalar<T> max() const
        requires Ordered<T>
    {
        return extreme<T>(Reduction::max);
    }

    auto minmax() const
        requires Ordered<T>
    {
        return extreme<std::pair<T, T>>(Reduction::minmax);
    }

    CLScalar<std::int64_t> argmin() const
        requires Ordered<T>
    {
        return extreme<std::int64_t>(Reduction::argmin);
    }

    CLScalar<std::int64_t> argmax() const
        requires Ordered<T>
    {
        return extreme<std::int64_t>(Reduction::argmax);
    }

    /// The length, left on the device.
    CLScalar<std::int64_t> count() const { return {FromNode{}, detail::count(this->node())}; }

    template <Lambda F>
    CLScalar<std::int64_t> count(const F& test) const {
        return this->filter(test).count();
    }

    template <Lambda F = std::identity>
    CLScalar<bool> any(const F& test = {}) const {
        return quantify(Reduction::any, test);
    }

    template <Lambda F = std::identity>
    CLScalar<bool> all(const F& test = {}) const {
        return quantify(Reduction::all, test);
    }

    /// As `std::accumulate`, with a total of the type of `op(init, element)`.
    template <ValueOperand Init, Lambda F = std::plus<>>
    auto reduce(const Init& init, const F& op = {}) const {
        using R = ResultOf<F, Plain<Init>, T>;
        const ElementOperator<F, R, T, Start::init> function(op);
        return CLScalar<R>(FromNode{}, api::fold(function.elements_of(static_cast<const Self&>(*this)),
                                                 scalar_node<R>(init), function.op()));
    }

protected:
    using LazyMembers<Self, T>::LazyMembers;

    /// Where the own `+` cannot be seen to add the fields, its results are checked.
    void require_sums_of_fields() const {
        using R = Total<T>;
        const Own<Op::add> add;
        if (api::adds_fields(ElementOperator<Own<Op::add>, R, R, Start::init>(add).op())) return;
        CLView<R>(FromNode{}, node_as<R>(static_cast<const Self&>(*this))).reduce(R{}, CheckedSumOfFields{}).get();
    }

private:
    /// The largest of no zeros fails with the error for an empty collection.
    CLScalar<std::int64_t> zero_unless_empty() const {
        return this->map([](const auto& /*element*/) { return std::int64_t{0}; }).max();
    }

    template <std::size_t... I>
    CLScalar<Mean<T>> mean_of_parts(std::index_sequence<I...> /*parts*/) const {
        std::array means{node_as<Plain<PartType<I, Mean<T>>>>(
            CLView<Plain<PartType<I, T>>>(FromNode{},
                                          make_pick(this->node(), count_fibers<T>(I), fiber_count<PartType<I, T>>))
                .mean())...};
        return {FromNode{}, make_map(means, nullptr)};
    }

    template <Element R>
    CLScalar<R> builtin(Reduction kind) const {
        return {FromNode{}, detail::reduce(this->node(), kind, fiber_types<R>)};
    }

    template <Element R>
    CLScalar<R> extreme(Reduction kind) const {
        if constexpr (HasOwn<Op::less, T, T>) {
            const Own<Op::less> less;
            return {FromNode{},
                    api::extreme(this->node(), kind, ElementFunction<Own<Op::less>, bool, T, T>(less).callback())};
        } else {
            return builtin<R>(kind);
        }
    }

    template <class F>
    CLScalar<bool> quantify(Reduction kind, const F& test) const {
        return {FromNode{}, detail::reduce(map_elements<bool, T>(this->node(), test), kind, fiber_types<bool>)};
    }
};

} // namespace clcoll::detail
