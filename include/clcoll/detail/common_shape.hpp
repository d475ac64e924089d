#pragma once
// The shape of what is computed element by element. With one axis the core compares lengths, which may be on the
// device.

#include <clcoll/detail/core/shapes.hpp>
#include <clcoll/detail/handle.hpp>

#include <algorithm>
#include <optional>
#include <utility>

namespace clcoll::detail {

/// Throws `UsageError` if the collections among the operands differ in shape.
template <class... X>
auto common_shape(const X&... operands) {
    constexpr int rank = std::max({rank_of<X>...});
    Shape<rank> shape{};
    if constexpr (rank > 1) {
        std::optional<Extents> first;
        const auto compare = [&first]<class Operand>(const Operand& operand) {
            if constexpr (Collection<Operand>) {
                const Extents own = operand.shape();
                require_equal_shapes(first ? *first : first.emplace(own), own);
            }
        };
        (compare(operands), ...);
        shape = first->as<rank>();
    }
    return shape;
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
