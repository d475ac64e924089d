#pragma once
// Free functions that reduce collections.

#include <clcoll/math.hpp>
#include <clcoll/view.hpp>

#include <algorithm>
#include <concepts>
#include <type_traits>

namespace clcoll {

template <detail::Collection C>
auto sum(const C& collection) {
    return collection.sum();
}

template <detail::Collection C>
auto min(const C& collection) {
    return collection.min();
}

template <detail::Collection C>
auto max(const C& collection) {
    return collection.max();
}

/// The sum of products. Integers are multiplied in 64 bits, and complex numbers are not conjugated.
template <detail::Collection A, detail::Collection B>
auto dot(const A& a, const B& b) {
    const auto product = []<class X, class Y>(const X& x, const Y& y) {
        using Product = detail::Plain<decltype(x * y)>;
        if constexpr (std::integral<Product>) {
            return cast<detail::Total<Product>>(x) * cast<detail::Total<Product>>(y);
        } else {
            return x * y;
        }
    };
    return detail::elementwise(product, a, b).sum();
}

/// Whether both have the same shape and equal elements.
template <detail::Collection A, detail::Collection B>
CLScalar<bool> equal(const A& a, const B& b) {
    if constexpr (detail::rank_of<A> > 1 || detail::rank_of<B> > 1) {
        if (!std::ranges::equal(a.shape(), b.shape())) return CLScalar<bool>(false);
    }
    detail::FunctionPtr same =
        detail::trace<bool, detail::Plain<A>, detail::Plain<B>>(detail::Compute<detail::Op::equal>{});
    return {detail::FromNode{}, detail::equal(clcoll_node(a), clcoll_node(b), std::move(same))};
}

} // namespace clcoll
