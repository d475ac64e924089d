#pragma once
// The four kinds of thing an operator accepts: plain values, traced values, device scalars and collections.

#include <clcoll/detail/element.hpp>

#include <concepts>
#include <type_traits>

namespace clcoll::detail {

struct ScalarTag {};
struct CollectionTag {};

template <class X>
concept DeviceScalar = std::is_base_of_v<ScalarTag, std::remove_cvref_t<X>>;

template <class X>
concept Collection = std::is_base_of_v<CollectionTag, std::remove_cvref_t<X>>;

/// 0 for a single value.
template <class X>
inline constexpr int rank_of = 0;
template <Collection X>
inline constexpr int rank_of<X> = std::remove_cvref_t<X>::rank;

template <Primitive T>
class BlockResult;

template <class X>
inline constexpr bool is_expr = false;
template <class T>
inline constexpr bool is_expr<Expr<T>> = true;
template <class T>
inline constexpr bool is_expr<BlockResult<T>> = true;

template <class X>
inline constexpr bool is_block_result = false;
template <class T>
inline constexpr bool is_block_result<BlockResult<T>> = true;

template <class X>
struct PlainOf : std::type_identity<X> {};

/// The element type that `X` stands for.
template <class X>
using Plain = typename PlainOf<std::remove_cvref_t<X>>::type;

template <class X>
    requires is_expr<X> || DeviceScalar<X> || Collection<X>
struct PlainOf<X> : std::type_identity<typename X::value_type> {};
template <Sequence X>
struct PlainOf<X> : RebuildParts<Plain, X> {};

template <class T>
struct TracedOf : std::type_identity<Expr<T>> {};

/// What an element of type `T` is inside a traced lambda.
template <class T>
using Traced = typename TracedOf<T>::type;

template <Sequence T>
struct TracedOf<T> : RebuildParts<Traced, T> {};

template <class X, bool CountsBlockResults = true>
inline constexpr bool holds_expr = is_expr<X> && (CountsBlockResults || !is_block_result<X>);
template <class... X, bool Counts>
inline constexpr bool holds_expr<std::tuple<X...>, Counts> =
    std::disjunction_v<std::bool_constant<holds_expr<std::remove_cvref_t<X>, Counts>>...>;
template <class A, class B, bool Counts>
inline constexpr bool holds_expr<std::pair<A, B>, Counts> = holds_expr<std::tuple<A, B>, Counts>;
template <class X, std::size_t N, bool Counts>
inline constexpr bool holds_expr<std::array<X, N>, Counts> = holds_expr<X, Counts>;

/// Whether `X` holds an `Expr` that could only have come from a trace.
template <class X>
inline constexpr bool is_surely_traced = holds_expr<X, false>;

template <class X>
concept TracedValue = holds_expr<std::remove_cvref_t<X>>;

template <class X>
concept Operand = Element<Plain<X>>;

/// One value, wherever it lives.
template <class X>
concept ValueOperand = Operand<X> && !Collection<X>;

template <class X>
concept OwnOperand = TracedValue<X> || DeviceScalar<X> || Collection<X>;

/// Arguments that clcoll's operators take: at least one is clcoll's own.
template <class... X>
concept Operands = (OwnOperand<X> || ...) && (Operand<X> && ...);

template <class...>
inline constexpr bool never = false;

} // namespace clcoll::detail
