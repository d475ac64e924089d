#pragma once
// `std::plus<int>` and its kin take plain values only, so they are replaced by twins that can be traced.

#include <clcoll/operators.hpp>

#include <concepts>
#include <functional>

namespace clcoll::detail {

template <class F, class T, template <class> class... Functors>
concept OneOfFunctors = (std::same_as<F, Functors<T>> || ...);

template <class F, class T>
concept TypedFunctor =
    Element<T> &&
    OneOfFunctors<F, T, std::plus, std::minus, std::multiplies, std::divides, std::modulus, std::negate, std::bit_and,
                  std::bit_or, std::bit_xor, std::bit_not, std::logical_and, std::logical_or, std::logical_not,
                  std::equal_to, std::not_equal_to, std::less, std::less_equal, std::greater, std::greater_equal>;

template <template <class> class Functor, Element T>
struct TraceableFunctor {
    template <class... X>
        requires std::invocable<Functor<T>, std::conditional_t<true, T, X>...>
    auto operator()(const X&... x) const {
        using R = std::invoke_result_t<Functor<T>, std::conditional_t<true, T, X>...>;
        return cast<R>(Functor<void>{}(cast<T>(x)...));
    }
};

template <class F>
const F& traceable(const F& f) {
    return f; // NOLINT(bugprone-return-const-ref-from-parameter): callers pass their own parameters
}

template <template <class> class Functor, class T>
    requires TypedFunctor<Functor<T>, T>
TraceableFunctor<Functor, T> traceable(const Functor<T>& /*f*/) {
    return {};
}

/// The same for an operator that only ever sees values of the types `T`. A plain sum is faster than any other.
template <class First, class... T, class F>
decltype(auto) traceable_on(const F& op) {
    if constexpr (std::same_as<F, std::plus<First>> && (std::same_as<First, T> && ...)) {
        return std::plus<>{};
    } else {
        return traceable(op);
    }
}

} // namespace clcoll::detail
