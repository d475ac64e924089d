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

template <class F, Element R, Element T>
R step_plain(const F& op, const R& total, const T& x) {
    if constexpr (Takes<const F&, R, T>) {
        return call_plain<R>(op, total, x);
    } else {
        return call_plain<R>(op, total, lower<R>(x));
    }
}

/// Adds `element(first)` and the `n - 1` after it by halves, so that no run of floats is long.
template <Element R, class At>
R sum_by_halves(std::int64_t first, std::int64_t n, const At& element) {
    constexpr std::int64_t longest_run = 32;
    if (n > longest_run)
        return step_plain(std::plus<>{}, sum_by_halves<R>(first, n / 2, element),
                          sum_by_halves<R>(first + n / 2, n - n / 2, element));
    R total = lower<R>(element(first));
    for (std::int64_t i = first + 1; i < first + n; ++i) total = step_plain(std::plus<>{}, total, lower<R>(element(i)));
    return total;
}

/// Folds `element(0)` and the `n - 1` after it onto `total`.
template <Element R, class At, class F>
R fold_plain(R total, std::int64_t n, const At& element, const F& op) {
    if constexpr (std::same_as<F, std::plus<>> && !std::integral<R>) {
        return step_plain(op, total, sum_by_halves<R>(0, n, element));
    } else {
        for (std::int64_t i = 0; i < n; ++i) total = step_plain(op, total, element(i));
        return total;
    }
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
