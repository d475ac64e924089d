#pragma once
// Calling a user's function on plain values.

#include <clcoll/detail/traced_values.hpp>

#include <concepts>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace clcoll::detail {

template <class X>
auto spread(X& value) {
    if constexpr (is_tuple<std::remove_const_t<X>>) {
        return std::apply([](auto&... parts) { return std::tie(parts...); }, value);
    } else {
        return std::tie(value);
    }
}

template <class F, class Arguments>
inline constexpr bool is_applicable = false;
template <class F, class... A>
inline constexpr bool is_applicable<F, std::tuple<A...>> = std::is_invocable_v<F, A...>;

template <class F, class... X>
concept TakesParts = (is_tuple<std::remove_cvref_t<X>> || ...) &&
                     is_applicable<F, decltype(std::tuple_cat(spread(std::declval<X&>())...))>;

template <class F, class... X>
concept Takes = std::is_invocable_v<F, X...> || std::is_invocable_v<F, X&...> || TakesParts<F, X...>;

/// Calls `f` with each argument whole, or else with one argument for each part of a pair or tuple.
template <class F, class... X>
    requires Takes<F&, X...>
decltype(auto) invoke_plain(F& f, X&&... arguments) {
    if constexpr (requires { f(static_cast<X&&>(arguments)...); }) {
        return f(static_cast<X&&>(arguments)...);
    } else if constexpr (std::is_invocable_v<F&, X&...>) {
        return std::invoke(f, arguments...);
    } else {
        return std::apply(f, std::tuple_cat(spread(arguments)...));
    }
}

/// What `f` gives, as it gives it.
template <class F, class... X>
using Returned = std::remove_cvref_t<decltype(invoke_plain(std::declval<F&>(), std::declval<X>()...))>;

template <class X>
struct ValueIn : std::type_identity<X> {};
template <class X>
    requires Operand<X>
struct ValueIn<X> : std::type_identity<Plain<X>> {};

/// The plain value in what `f` gives.
template <class F, class... X>
using PlainResult = typename ValueIn<Returned<F, X...>>::type;

/// A function's result as an `R`. One that was read from the device is waited for.
template <class R, class X>
R plain_as(X&& value) {
    if constexpr (!OwnOperand<X> && std::is_constructible_v<R, X>) {
        return static_cast<R>(static_cast<X&&>(value)); // NOLINT(bugprone-signed-char-misuse): an int8_t is a number
    } else if constexpr (Element<R>) {
        return lower<R>(value);
    } else {
        return static_cast<R>(lower<Plain<X>>(value));
    }
}

} // namespace clcoll::detail
