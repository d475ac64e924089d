#pragma once
// The algorithms as plain loops, which keep the device's rules for float sums and for order.

#include <clcoll/detail/algorithm_members.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <span>

namespace clcoll::detail {

template <Element R, class F, Element... X>
R call_plain(const F& f, X... arguments) {
    using Returned = decltype(call(f, arguments...));
    if constexpr (std::same_as<Returned, R>) {
        return call(f, arguments...);
    } else if constexpr (ValueOperand<Returned>) {
        return lower<R>(call(f, arguments...));
    } else {
        return {}; // Tracing it has said what is wrong.
    }
}

/// Folds `element(first)` and the `n - 1` after it. Floats go by halves, so that no plain run is long.
template <Element R, class At, class F>
R fold_plain(std::int64_t first, std::int64_t n, const At& element, const F& op) {
    constexpr std::int64_t longest_run = 32;
    if (!std::integral<R> && n > longest_run)
        return call_plain<R>(op, fold_plain<R>(first, n / 2, element, op),
                             fold_plain<R>(first + n / 2, n - n / 2, element, op));
    R total = lower<R>(element(first));
    for (std::int64_t i = first + 1; i < first + n; ++i) total = call_plain<R>(op, total, lower<R>(element(i)));
    return total;
}

template <Element T, class F>
bool precedes_plain(const F& less, const T& a, const T& b) {
    if constexpr (Ascends<F, T> || Descends<F, T>) {
        int order = 0;
        const auto compare = [&order]<class Leaf>(const Leaf& x, const Leaf& y) {
            if (order == 0) order = (Descends<F, T> ? -1 : 1) * ((y < x) - (x < y));
            if constexpr (std::floating_point<Leaf>) {
                if (order == 0) order = std::isnan(x) - std::isnan(y);
            }
        };
        for_each_leaf(compare, a, b);
        return order < 0;
    } else {
        return call_plain<bool>(less, a, b);
    }
}

template <Element T, class F>
void sort_plain(std::span<T> elements, const F& less) {
    if constexpr (std::integral<T> && (Ascends<F, T> || Descends<F, T>)) {
        std::sort(elements.begin(), elements.end(), less); // Equal integers cannot be told apart.
    } else {
        std::stable_sort(elements.begin(), elements.end(),
                         [&less](const T& a, const T& b) { return precedes_plain(less, a, b); });
    }
}

} // namespace clcoll::detail
