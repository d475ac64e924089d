#pragma once
// The members of every collection that return a scalar.

#include <clcoll/detail/lazy_members.hpp>
#include <clcoll/detail/own_operators.hpp>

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
template <Sequence T>
struct TotalOf<T> : RebuildParts<Total, T> {};

template <class T>
struct MeanOf : std::type_identity<T> {};

template <class T>
using Mean = typename MeanOf<T>::type;

template <std::integral T>
struct MeanOf<T> : std::type_identity<double> {};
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
            return builtin<Total<T>>(Reduction::sum);
        }
    }

    CLScalar<Total<T>> product() const {
        if constexpr (is_complex<T>) {
            return reduce(T{1}, [](const Expr<T>& a, const Expr<T>& b) { return a * b; });
        } else if constexpr (HasOwn<Op::multiply, T, T>) {
            // Such a type does not say what its one is.
            return this->drop(1).reduce(CLScalar<T>(FromNode{}, make_element(this->node(), 0)), Own<Op::multiply>{});
        } else {
            return builtin<Total<T>>(Reduction::product);
        }
    }

    CLScalar<Mean<T>> mean() const {
        if constexpr (HasOwnMean<T>) {
            // The largest of no zeros fails, as the mean of nothing must.
            const auto zeros = this->map([](const auto& /*element*/) { return std::int64_t{0}; });
            return sum() / (count() + zeros.max());
        } else {
            if constexpr (HasOwn<Op::add, T, T>) require_sums_of_fields();
            return builtin<Mean<T>>(Reduction::mean);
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

private:
    /// Where the own `+` cannot be seen to add the fields, its results are checked.
    void require_sums_of_fields() const {
        using R = Total<T>;
        const Own<Op::add> add;
        if (api::adds_fields(ElementOperator<Own<Op::add>, R, R, Start::init>(add).op())) return;
        CLView<R>(FromNode{}, node_as<R>(static_cast<const Self&>(*this))).reduce(R{}, CheckedSumOfFields{}).get();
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
