#pragma once

#include <concepts>
#include <type_traits>

namespace clcoll::detail {

/// For `a >= 0` and `b > 0`. Cannot overflow.
template <std::integral T>
constexpr T ceil_div(T a, std::type_identity_t<T> b) {
    return a / b + (a % b != 0 ? 1 : 0);
}

template <std::integral T>
constexpr T round_up(T value, std::type_identity_t<T> step) {
    return ceil_div(value, step) * step;
}

} // namespace clcoll::detail
