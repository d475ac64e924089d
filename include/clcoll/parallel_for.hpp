#pragma once
// Functions that store into arrays.

#include <clcoll/array.hpp>
#include <clcoll/shape.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

namespace clcoll {

/// Runs `body(i)`, `body(i, j)` or `body(i, j, k)` at every position, in no order. The body stores into arrays that
/// it captures by reference. The work is enqueued, and the host does not wait.
template <int Rank, detail::Lambda F>
    requires(Rank >= 1 && Rank <= 3)
void parallel_for(const Shape<Rank>& extents, const F& body) {
    const auto run = [&body](const detail::Value* in, detail::Value* /*out*/) {
        auto position = detail::read_values<std::array<std::int64_t, std::size_t{Rank}>>(in);
        std::apply([&](auto&... index) { detail::call_for_stores(body, index...); }, position);
    };
    detail::run_parallel_for(detail::site_of(body), extents, detail::Body(run));
}

template <detail::Lambda F>
void parallel_for(std::int64_t n, const F& body) {
    parallel_for(Shape<1>{{n}}, body);
}

template <std::size_t Rank, detail::Lambda F>
    requires(Rank == 2 || Rank == 3)
void parallel_for(const detail::Extent (&extents)[Rank], const F& body) {
    parallel_for(detail::shape_of(extents), body);
}

namespace detail {

/// The `T` nearest to `value`, since one that wrapped round could win an extreme. A NaN loses.
template <Op extreme, std::integral T, Number V>
Expr<T> clamped(const Expr<V>& value) {
    using Limits = std::numeric_limits<T>;
    Expr<T> result = cast<T>(value);
    if constexpr (std::integral<V>) {
        if constexpr (std::numeric_limits<V>::digits > Limits::digits)
            result = select(value > V{Limits::max()}, Limits::max(), result);
        if constexpr (std::is_signed_v<V> && (sizeof(V) > sizeof(T) || !Limits::is_signed))
            result = select(value < V{Limits::min()}, Limits::min(), result);
    } else {
        using Float = decltype(+V{});
        result = select(value >= static_cast<Float>(Limits::max()), Limits::max(), result);
        result = select(value <= static_cast<Float>(Limits::min()), Limits::min(), result);
        result = select(isnan(value), extreme == Op::atomic_min ? Limits::max() : Limits::min(), result);
    }
    return result;
}

template <Op op, Element T, class X>
Traced<T> operand_of_atomic(const X& value) {
    if constexpr (op != Op::atomic_add && std::integral<T> && Number<Plain<X>> && !FitsNumber<Plain<X>, T>) {
        return clamped<op, T>(lift(value));
    } else {
        return lift_as<T>(value);
    }
}

template <Op op, class C, IndexOperand I, class X>
auto update_atomically(C& array, const I& index, const X& value) {
    using T = Plain<C>;
    static_assert(std::is_convertible_v<C*, CLArray<T>*>,
                  "clcoll: an atomic needs a CLArray that is not const; capture it by reference, with [&]");
    static_assert(std::ranges::min(fiber_types<T>) >= Type::i32,
                  "clcoll: atomics need floats, or integers of 32 or 64 bits");
    static_assert(op == Op::atomic_add || part_count<T> == 0, "clcoll: atomic_min and atomic_max need single numbers");
    const Traced<T> operand = operand_of_atomic<op, T>(value);
    require_parallel_for();
    Traced<T> before{};
    const auto update = []<class Leaf>(Leaf& old, const Leaf& element, const Leaf& by) {
        old = Leaf(update_element(op, clcoll_held(element), clcoll_value(by)));
    };
    const auto& element = array[lift(index)];
    for_each_leaf(update, before, element, operand);
    return before;
}

} // namespace detail

/// Exchanges two elements or fields, as in `swap(a[i], a[j])`.
template <Element T>
void swap(Expr<T>& a, Expr<T>& b) { // NOLINT(performance-noexcept-swap): a store may be refused
    const Expr<T> held = a;
    a = b;
    b = held;
}

// For the body of a `parallel_for`. Each gives the value that was there before.

/// A tuple or struct is added field by field, each field atomically.
template <detail::Collection C, detail::IndexOperand I, detail::ValueOf<detail::Plain<C>> X>
auto atomic_add(C& array, const I& index, const X& value) {
    return detail::update_atomically<detail::Op::atomic_add>(array, index, value);
}

template <detail::Collection C, detail::IndexOperand I, detail::ValueOf<detail::Plain<C>> X>
auto atomic_min(C& array, const I& index, const X& value) {
    return detail::update_atomically<detail::Op::atomic_min>(array, index, value);
}

template <detail::Collection C, detail::IndexOperand I, detail::ValueOf<detail::Plain<C>> X>
auto atomic_max(C& array, const I& index, const X& value) {
    return detail::update_atomically<detail::Op::atomic_max>(array, index, value);
}

} // namespace clcoll
