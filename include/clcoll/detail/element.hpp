#pragma once
// What an element type is made of: its parts, and the primitive leaves that become fibers.

#include <clcoll/detail/primitive.hpp>

#include <array>
#include <complex>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

// Lets argument-dependent lookup find a CLCOLL_STRUCT written in the global namespace for a type of another.
struct ClcollGlobalScope {};

namespace clcoll {

template <class T>
class Expr;

namespace detail {

template <class T>
struct StructTag : ClcollGlobalScope {};

template <class T>
concept Struct = std::is_class_v<T> && requires { clcoll_describe(StructTag<T>{}); };

/// The class that CLCOLL_STRUCT generates: one traced member for each field.
template <Struct T>
using FieldsOf = typename decltype(clcoll_describe(StructTag<T>{}))::type;

template <class T>
inline constexpr bool is_complex = false;
template <std::floating_point T>
inline constexpr bool is_complex<std::complex<T>> = true;

template <class T>
inline constexpr bool is_array = std::is_bounded_array_v<T>;
template <class T, std::size_t N>
inline constexpr bool is_array<std::array<T, N>> = true;

template <class T>
inline constexpr bool is_tuple = false;
template <class... T>
inline constexpr bool is_tuple<std::tuple<T...>> = true;
template <class A, class B>
inline constexpr bool is_tuple<std::pair<A, B>> = true;

/// The pair, tuple or array `T` with `F` applied to each part's type.
template <template <class> class F, class T>
struct RebuildParts;
template <template <class> class F, class... T>
struct RebuildParts<F, std::tuple<T...>> : std::type_identity<std::tuple<F<std::remove_cvref_t<T>>...>> {};
template <template <class> class F, class A, class B>
struct RebuildParts<F, std::pair<A, B>>
    : std::type_identity<std::pair<F<std::remove_cvref_t<A>>, F<std::remove_cvref_t<B>>>> {};
template <template <class> class F, class T, std::size_t N>
struct RebuildParts<F, std::array<T, N>> : std::type_identity<std::array<F<T>, N>> {};
template <template <class> class F, class T, std::size_t N>
struct RebuildParts<F, T[N]> : std::type_identity<std::array<F<T>, N>> {};

/// Pairs, tuples and arrays, which stay what they are in a trace and hold `Expr`s.
template <class T>
concept Sequence = is_tuple<T> || is_array<T>;

template <class T>
inline constexpr bool is_element = Primitive<T> || Struct<T>;
template <Number T>
inline constexpr bool is_element<std::complex<T>> = std::floating_point<T>;
template <class... T>
inline constexpr bool is_element<std::tuple<T...>> =
    std::conjunction_v<std::bool_constant<(sizeof...(T) > 0)>, std::bool_constant<is_element<T>>...>;
template <class A, class B>
inline constexpr bool is_element<std::pair<A, B>> = is_element<std::tuple<A, B>>;
template <class T, std::size_t N>
inline constexpr bool is_element<std::array<T, N>> = N > 0 && is_element<T>;
template <class T, std::size_t N>
inline constexpr bool is_element<T[N]> = is_element<T>;

} // namespace detail

/// What a collection can hold: primitives, enums, pairs, tuples, arrays, complex numbers and CLCOLL_STRUCT types.
template <class T>
concept Element = detail::is_element<T>;

namespace detail {

/// Part `I` of a plain or traced compound value, by reference.
template <std::size_t I, class X>
constexpr auto& part(X& value) {
    using T = std::remove_const_t<X>;
    if constexpr (requires { value.clcoll_tie(); }) {
        return std::get<I>(value.clcoll_tie());
    } else if constexpr (is_complex<T>) {
        using Real = std::conditional_t<std::is_const_v<X>, const typename T::value_type, typename T::value_type>;
        return reinterpret_cast<Real*>(&value)[I]; // The standard guarantees this layout.
    } else if constexpr (Struct<T>) {
        return value.*std::get<I>(FieldsOf<T>::clcoll_members());
    } else if constexpr (is_array<T>) {
        return value[I];
    } else {
        return std::get<I>(value);
    }
}

template <class T>
consteval std::size_t count_parts() {
    if constexpr (requires(T value) { value.clcoll_tie(); }) {
        return std::tuple_size_v<decltype(std::declval<T&>().clcoll_tie())>;
    } else if constexpr (is_complex<T>) {
        return 2;
    } else if constexpr (Struct<T>) {
        return std::tuple_size_v<decltype(FieldsOf<T>::clcoll_members())>;
    } else if constexpr (std::is_bounded_array_v<T>) {
        return std::extent_v<T>;
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
        return std::tuple_size_v<T>;
    } else {
        return 0;
    }
}

/// 0 for a leaf.
template <class T>
inline constexpr std::size_t part_count = count_parts<std::remove_cv_t<T>>();

template <std::size_t I, class T>
using PartType = std::remove_cvref_t<decltype(part<I>(std::declval<T&>()))>;

/// Calls `visit` on the corresponding parts of values of one shape.
template <class Visit, class A, class... B>
constexpr void for_each_part(const Visit& visit, A& a, B&... b) {
    static_assert(((part_count<A> == part_count<B>) && ...), "clcoll: these elements have different numbers of parts");
    if constexpr (is_array<std::remove_const_t<A>> && (is_array<std::remove_const_t<B>> && ...)) {
        for (std::size_t i = 0; i < part_count<A>; ++i) visit(a[i], b[i]...);
    } else {
        const auto visit_part = [&]<std::size_t I>(std::integral_constant<std::size_t, I>) {
            visit(part<I>(a), part<I>(b)...);
        };
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            (visit_part(std::integral_constant<std::size_t, I>{}), ...);
        }(std::make_index_sequence<part_count<A>>{});
    }
}

/// Calls `visit` on the corresponding leaves of values of one shape, in fiber order.
template <class Visit, class A, class... B>
constexpr void for_each_leaf(const Visit& visit, A& a, B&... b) {
    if constexpr (part_count<A> == 0) {
        visit(a, b...);
    } else {
        for_each_part([&](auto&... parts) { for_each_leaf(visit, parts...); }, a, b...);
    }
}

template <class T>
consteval std::size_t count_fibers(std::size_t parts = part_count<T>);

/// The number of fibers of `T`.
template <class T>
inline constexpr std::size_t fiber_count = count_fibers<T>();

/// The number of fibers in the first `parts` parts of `T`.
template <class T>
consteval std::size_t count_fibers(std::size_t parts) {
    if constexpr (part_count<T> == 0) {
        return 1;
    } else if constexpr (is_array<T>) {
        return parts * fiber_count<PartType<0, T>>;
    } else {
        return [parts]<std::size_t... I>(std::index_sequence<I...>) {
            return ((I < parts ? fiber_count<PartType<I, T>> : 0) + ...);
        }(std::make_index_sequence<part_count<T>>{});
    }
}

template <class T>
constexpr Type* write_fiber_types(Type* out) {
    if constexpr (part_count<T> == 0) {
        *out++ = type_of<T>;
    } else if constexpr (is_array<T>) {
        for (std::size_t i = 0; i < part_count<T>; ++i) out = write_fiber_types<PartType<0, T>>(out);
    } else {
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            ((out = write_fiber_types<PartType<I, T>>(out)), ...);
        }(std::make_index_sequence<part_count<T>>{});
    }
    return out;
}

/// The fibers' types of several elements in a row.
template <Element... T>
inline constexpr auto fiber_types = [] {
    std::array<Type, (fiber_count<T> + ... + 0)> types{};
    [[maybe_unused]] Type* out = types.data();
    ((out = write_fiber_types<T>(out)), ...);
    return types;
}();

} // namespace detail
} // namespace clcoll
