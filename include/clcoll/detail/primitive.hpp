#pragma once
// The types a fiber can have, and C++ values of those types as plain bits.

#include <clcoll/short_floats.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace clcoll::detail {

/// `none` is for the nodes of a graph that are not values: lists, statements and loops.
enum class Type : std::uint8_t { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, f16, bf16, none };

constexpr bool is_short_float(Type type) { return type == Type::f16 || type == Type::bf16; }

template <class T>
concept Number =
    (std::is_arithmetic_v<T> || ShortFloat<T>) && !std::same_as<T, long double> && sizeof(T) <= sizeof(std::uint64_t);

template <class T>
concept Primitive = Number<T> || std::is_enum_v<T>;

template <Primitive T>
consteval Type find_type() {
    if constexpr (std::is_enum_v<T>) {
        return find_type<std::underlying_type_t<T>>();
    } else if constexpr (std::same_as<T, bool>) {
        return Type::boolean;
    } else if constexpr (ShortFloat<T>) {
        return std::same_as<std::remove_cv_t<T>, half> ? Type::f16 : Type::bf16;
    } else if constexpr (std::floating_point<T>) {
        return sizeof(T) == sizeof(float) ? Type::f32 : Type::f64;
    } else {
        const int width_rank = std::countr_zero(sizeof(T));
        return static_cast<Type>(static_cast<int>(Type::i8) + 2 * width_rank + (std::is_signed_v<T> ? 0 : 1));
    }
}

template <Primitive T>
inline constexpr Type type_of = find_type<T>();

template <std::size_t Bytes>
using UnsignedOfSize = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t, std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

/// The value's bytes, zero-extended.
template <Primitive T>
constexpr std::uint64_t to_bits(T value) {
    return std::bit_cast<UnsignedOfSize<sizeof(T)>>(value);
}

template <Primitive T>
constexpr T from_bits(std::uint64_t bits) {
    return std::bit_cast<T>(static_cast<UnsignedOfSize<sizeof(T)>>(bits));
}

} // namespace clcoll::detail
