#pragma once
// The shape of what is computed element by element. With one axis the core compares lengths, which may be on the
// device.

#include <clcoll/detail/core/shapes.hpp>
#include <clcoll/detail/handle.hpp>

#include <algorithm>
#include <utility>

namespace clcoll::detail {

/// Throws `UsageError` unless the shapes of the collections among the operands stretch to one.
template <class... X>
auto common_shape(const X&... operands) {
    constexpr int rank = std::max({rank_of<X>...});
    static_assert(
        ((rank_of<X> == 0 || rank_of<X> == rank) && ...),
        "clcoll: these collections have different numbers of axes; give the one with fewer an axis of extent 1 "
        "with new_axis(axis), or pass keep_axis to the reduction that made it");
    Shape<rank> shape{};
    if constexpr (rank > 1) {
        shape.fill(1);
        const auto stretch = [&shape]<class Operand>(const Operand& operand) {
            if constexpr (rank_of<Operand> == rank) shape = broadcast_shape(shape, operand.shape()).template as<rank>();
        };
        (stretch(operands), ...);
    }
    return shape;
}

/// The node of a collection or scalar, with the common shape.
template <int Rank, HandleOperand X>
NodePtr node_with_shape(X&& operand, [[maybe_unused]] const Shape<Rank>& shape) {
    if constexpr (Rank > 1 && rank_of<X> == Rank) {
        const Shape<Rank> own = operand.shape();
        if (own != shape) return broadcast({clcoll_node(std::forward<X>(operand)), own}, shape);
    }
    return clcoll_node(std::forward<X>(operand)); // NOLINT(bugprone-use-after-move)
}

/// A scalar, if there is no axis.
template <Element T, int Rank>
auto view_with_shape(NodePtr node, [[maybe_unused]] const Shape<Rank>& shape) {
    if constexpr (Rank == 0) {
        return CLScalar<T>(FromNode{}, std::move(node));
    } else if constexpr (Rank == 1) {
        return CLView<T>(FromNode{}, std::move(node));
    } else {
        return CLView<T, Rank>(FromNode{}, std::move(node), shape);
    }
}

template <Element T, int Rank>
auto array_with_shape(NodePtr stored, [[maybe_unused]] const Shape<Rank>& shape) {
    if constexpr (Rank == 0) {
        return CLScalar<T>(FromNode{}, std::move(stored));
    } else if constexpr (Rank == 1) {
        return CLArray<T>(FromNode{}, std::move(stored));
    } else {
        return CLArray<T, Rank>(FromNode{}, std::move(stored), shape);
    }
}

} // namespace clcoll::detail
