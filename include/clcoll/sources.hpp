#pragma once
// Free functions that make views.

#include <clcoll/operators.hpp>
#include <clcoll/view.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <ranges>
#include <type_traits>
#include <utility>

namespace clcoll {

namespace detail {

/// Eigen's dense objects that have memory of their own or of another's, so that no header of Eigen's is needed here.
template <class M>
concept StridedMatrix = requires(const std::remove_cvref_t<M>& matrix) {
    requires Element<std::remove_cvref_t<decltype(*matrix.data())>>;
    { matrix.rowStride() * matrix.colStride() * matrix.rows() * matrix.cols() } -> std::integral;
    std::remove_cvref_t<M>::IsVectorAtCompileTime;
};

template <Number T, Number Step>
CLView<std::int64_t> step_indices(T from, T to, Step step) {
    std::int64_t n = 0;
    if constexpr (std::floating_point<T>) {
        n = count_steps((to - from) / static_cast<T>(step), static_cast<double>(step)); // In T, as the elements are.
        // Rounding can carry the last element to the end, with or without a fused multiply-add.
        const auto reaches_end = [&](std::int64_t i) {
            const auto is_past = [&](T element) { return step > 0 ? element >= to : element <= to; };
            const volatile T distance = static_cast<T>(i) * static_cast<T>(step);
            return is_past(from + distance) || is_past(std::fma(static_cast<T>(i), static_cast<T>(step), from));
        };
        // Where the type cannot tell neighbouring elements apart, only the quotient can count them.
        if (n > 1 && reaches_end(n - 1) && !reaches_end(n - 2)) --n;
    } else {
        const auto distance = [](auto a, auto b) {
            return a < b ? static_cast<std::uint64_t>(b) - static_cast<std::uint64_t>(a)
                         : static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b);
        };
        n = count_steps(distance(from, to), from < to, distance(Step{0}, step), step > 0);
    }
    return {FromNode{}, make_indices("iota", n)};
}

template <Number A, Number B, Number Step>
auto stepped_iota(A from, B to, Step step) {
    using Bound = std::common_type_t<A, B>;
    using T = std::conditional_t<AnyFloat<Step> && std::integral<Bound>, Step, Bound>;
    using Count = Widened<T>;
    const auto first = static_cast<Count>(from);
    const Widened<Step> stride = step;
    return step_indices(first, static_cast<Count>(to), stride).map([first, stride](const Expr<std::int64_t>& i) {
        return cast<T>(first + cast<Count>(i) * static_cast<Count>(stride));
    });
}

} // namespace detail

/// 0, 1, ..., up to but not including `n`, of `n`'s type.
template <detail::Number T>
CLView<T> iota(T n) {
    return detail::step_indices<detail::Widened<T>>(0, n, 1);
}

template <detail::Number A, detail::Number B>
CLView<std::common_type_t<A, B>> iota(A from, B to) {
    using T = std::common_type_t<A, B>;
    using Count = detail::Widened<T>;
    const auto first = static_cast<Count>(from);
    return detail::step_indices(first, static_cast<Count>(to), 1).map([first](const Expr<std::int64_t>& i) {
        return cast<T>(first + cast<Count>(i));
    });
}

template <detail::Number A, detail::Number B, detail::Number Step>
    requires(!std::same_as<A, B>)
auto iota(A from, B to, Step step) {
    return detail::stepped_iota(from, to, step);
}

// Has the form of `std::iota` and a constraint more, so it wins over it.
template <detail::Number T, detail::Number Step>
auto iota(T from, T to, Step step) {
    return detail::stepped_iota(from, to, step);
}

/// `value`, a plain one or a `CLScalar`, `n` times.
template <detail::ValueOperand X>
CLView<detail::Plain<X>> repeat(const X& value, std::int64_t n) {
    return {detail::FromNode{},
            detail::make_fill(detail::make_indices("repeat", n), detail::scalar_node<detail::Plain<X>>(value))};
}

/// `f(i, j, ...)` at each position.
template <int Rank, detail::Lambda F>
    requires detail::ValidRank<Rank>
auto generate(const Shape<Rank>& shape, const F& f) {
    return detail::generate_like(nullptr, shape, f);
}

template <std::size_t Rank, detail::Lambda F>
auto generate(const detail::Extent (&extents)[Rank], const F& f) {
    return generate(detail::shape_of(extents), f);
}

/// A view of host memory. Whatever consumes the view reads the memory then, and is done with it when it returns.
template <std::ranges::contiguous_range R>
    requires std::ranges::sized_range<R> && Element<std::ranges::range_value_t<R>>
CLView<std::ranges::range_value_t<R>> borrow(R&& range) {
    static_assert(
        std::ranges::borrowed_range<R>,
        "clcoll: a temporary would be gone before its view is read; name it, or upload it with CLArray(range)");
    return {detail::FromNode{}, detail::make_borrowed(detail::host_layout<std::ranges::range_value_t<R>>(),
                                                      std::ranges::data(range), std::ranges::ssize(range))};
}

/// A view of host memory in which a step along axis k moves on by `strides[k]` elements, which may be negative.
template <Element T, int Rank>
    requires detail::ValidRank<Rank>
auto borrow(const T* first, const Shape<Rank>& shape, const Shape<Rank>& strides) {
    return detail::view_with_shape<T>(detail::borrow_strided(detail::host_layout<T>(), first, shape, strides), shape);
}

template <Element T, std::size_t Rank>
auto borrow(const T* first, const detail::Extent (&extents)[Rank], const detail::Extent (&strides)[Rank]) {
    return borrow(first, detail::shape_of(extents), detail::shape_of(strides));
}

/// A view of an Eigen matrix, array, block or map, in either storage order. A vector has one axis.
template <detail::StridedMatrix M>
    requires(!std::ranges::contiguous_range<M>)
auto borrow(M&& matrix) {
    static_assert(
        std::is_lvalue_reference_v<M> || !requires(std::remove_cv_t<M> own) { own.conservativeResize(1, 1); },
        "clcoll: a temporary would be gone before its view is read; name it");
    if constexpr (std::remove_cvref_t<M>::IsVectorAtCompileTime) {
        return borrow(matrix.data(), {matrix.size()}, {matrix.innerStride()});
    } else {
        return borrow(matrix.data(), {matrix.rows(), matrix.cols()}, {matrix.rowStride(), matrix.colStride()});
    }
}

template <detail::Collection First, detail::Collection... Rest>
auto zip(First&& first, Rest&&... rest) {
    return detail::zip_collections(std::forward<First>(first), std::forward<Rest>(rest)...);
}

/// `a`, then `b`, as their common element type.
template <detail::Collection A, detail::Collection B>
auto concat(A&& a, B&& b) {
    static_assert(detail::rank_of<A> == 1 && detail::rank_of<B> == 1,
                  "clcoll: concat needs collections with one axis; call flatten() first");
    using T = std::common_type_t<detail::Plain<A>, detail::Plain<B>>;
    return CLView<T>(detail::FromNode{}, detail::make_concat(detail::node_as<T>(std::forward<A>(a)),
                                                             detail::node_as<T>(std::forward<B>(b))));
}

} // namespace clcoll
