#pragma once
// Facts about the primitive types, at run time.

#include <clcoll/detail/op.hpp>
#include <clcoll/detail/primitive.hpp>

#include <array>
#include <cstdint>
#include <limits>

namespace clcoll::detail::ir {

constexpr std::int64_t byte_size(Type type) {
    constexpr std::array<std::int64_t, 13> sizes{1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 2, 2};
    return sizes[static_cast<std::size_t>(type)];
}

constexpr bool is_float(Type type) { return type == Type::f32 || type == Type::f64 || is_short_float(type); }
constexpr bool is_integer(Type type) { return type != Type::boolean && type != Type::none && !is_float(type); }
constexpr bool is_signed_integer(Type type) { return is_integer(type) && static_cast<int>(type) % 2 == 1; }

constexpr Type signed_of_size(std::int64_t bytes) {
    return bytes == 1 ? Type::i8 : bytes == 2 ? Type::i16 : bytes == 4 ? Type::i32 : Type::i64;
}

constexpr Type unsigned_of_size(std::int64_t bytes) {
    return static_cast<Type>(static_cast<int>(signed_of_size(bytes)) + 1);
}

/// Calls `visit` with a zero of the C++ type that `type` names.
template <class Visit>
constexpr auto with_type(Type type, const Visit& visit) {
    switch (type) {
    case Type::boolean: return visit(bool{});
    case Type::i8: return visit(std::int8_t{});
    case Type::u8: return visit(std::uint8_t{});
    case Type::i16: return visit(std::int16_t{});
    case Type::u16: return visit(std::uint16_t{});
    case Type::i32: return visit(std::int32_t{});
    case Type::u32: return visit(std::uint32_t{});
    case Type::i64: return visit(std::int64_t{});
    case Type::u64: return visit(std::uint64_t{});
    case Type::f32: return visit(float{});
    case Type::f16: return visit(half{});
    case Type::bf16: return visit(bfloat16{});
    case Type::f64:
    case Type::none: break;
    }
    return visit(double{});
}

/// The bits of `value` as a `type`.
template <Primitive T>
constexpr std::uint64_t bits_as(Type type, T value) {
    return with_type(type, [value]<class U>(U) { return to_bits(static_cast<U>(value)); });
}

/// The type that a sum or product accumulates in.
constexpr Type widened(Type type) {
    if (is_float(type)) return is_short_float(type) ? Type::f32 : type;
    return type == Type::boolean || is_signed_integer(type) ? Type::i64 : Type::u64;
}

/// The value that loses to every other under `min` or `max`.
constexpr std::uint64_t worst_bits(Op extreme, Type type) {
    return with_type(type, [extreme]<class T>(T) {
        using Limits = std::numeric_limits<T>;
        if constexpr (Limits::has_infinity) {
            return to_bits(extreme == Op::min ? Limits::infinity() : static_cast<T>(-Limits::infinity()));
        } else {
            return to_bits(extreme == Op::min ? Limits::max() : Limits::lowest());
        }
    });
}

} // namespace clcoll::detail::ir
