#pragma once

#include <clcoll/operators.hpp>
#include <clcoll/shaped.hpp>

#include <functional>

namespace clcoll {

/// The matrix product, of the type of `a(i, k) * b(k, j)`. With three axes, the first counts the matrices.
template <detail::Collection A, detail::Collection B>
[[nodiscard]] auto matmul(const A& a, const B& b) {
    constexpr int rank = detail::rank_of<A>;
    static_assert(
        rank == detail::rank_of<B> && (rank == 2 || rank == 3),
        "clcoll: matmul takes two matrices, or two batches of them; give a vector a second axis with reshape({n, 1})");
    using R = detail::ResultOf<std::multiplies<>, detail::Plain<A>, detail::Plain<B>>;
    const Shape<rank> shape = detail::product_shape(a.shape(), b.shape()).template as<rank>();
    if constexpr (detail::Number<R>) {
        detail::NodePtr tiled =
            detail::tiled_product({detail::node_as<R>(a), a.shape()}, {detail::node_as<R>(b), b.shape()});
        if (tiled) return CLArray<R, rank>(detail::FromNode{}, std::move(tiled), shape);
    }
    if constexpr (rank == detail::rank_of<B>) { // So that no second error follows the one above.
        const CLView<R, rank + 1> terms = a.replicate(rank, shape[rank - 1]) * b.replicate(rank - 2, shape[rank - 2]);
        return terms.reduce_axis(rank - 1, R{});
    } else {
        return a;
    }
}

} // namespace clcoll
