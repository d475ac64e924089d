#pragma once
// Floats of two bytes. As `short` becomes `int`, they become `float` in every operation.

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace clcoll {
namespace detail {

/// The float next to `value` toward zero, with its last bit set unless it is exact. Rounding that again gives what
/// rounding `value` would.
template <std::floating_point T>
constexpr float rounded_to_odd(T value) {
    const auto nearest = static_cast<float>(value);
    const bool is_inexact = nearest < value || nearest > value;
    if (!is_inexact) return nearest;
    const bool is_further = value > 0 ? nearest > value : nearest < value;
    return std::bit_cast<float>((std::bit_cast<std::uint32_t>(nearest) - (is_further ? 1 : 0)) | 1U);
}

/// An integer of this size or more is a `float` without these bits, and still has two more than a `bfloat16`.
struct IntegerCut {
    float from;
    std::uint64_t dropped;
};

inline constexpr std::array<IntegerCut, 3> integer_cuts{
    {{0x1p24F, (1ULL << 13U) - 1}, {0x1p37F, (1ULL << 27U) - 1}, {0x1p51F, (1ULL << 41U) - 1}}};

template <std::integral T>
constexpr float rounded_to_odd(T value) {
    const auto nearest = static_cast<float>(value);
    T dropped = 0;
    for (const IntegerCut cut : integer_cuts) {
        if (nearest >= cut.from || nearest <= -cut.from) dropped = static_cast<T>(cut.dropped);
    }
    return static_cast<float>((value | ((value & dropped) + dropped)) & ~dropped);
}

/// A sign, an exponent, and `FractionBits` bits. codegen/text/short_floats.cl converts in the same way.
template <unsigned FractionBits>
class ShortFloatOf {
    static constexpr unsigned dropped = 23 - FractionBits;
    static constexpr bool is_cut_float = dropped == 16;

public:
    ShortFloatOf() = default;

    /// Rounds to nearest even.
    template <class T>
        requires std::is_arithmetic_v<T>
    constexpr ShortFloatOf(T value) {
        if constexpr (std::floating_point<T> ? sizeof(T) > sizeof(float) : is_cut_float && sizeof(T) >= sizeof(float)) {
            bits_ = narrowed(rounded_to_odd(value));
        } else {
            bits_ = narrowed(static_cast<float>(value));
        }
    }

    template <unsigned OtherBits>
    constexpr ShortFloatOf(ShortFloatOf<OtherBits> other) : bits_(narrowed(other)) {}

    constexpr operator float() const {
        if constexpr (is_cut_float) return std::bit_cast<float>(std::uint32_t{bits_} << dropped);
        const std::uint32_t size = bits_ & 0x7fffU;
        const std::uint32_t wide = size < 0x400
                                       ? std::bit_cast<std::uint32_t>(std::bit_cast<float>(size + one_half) - 0.5F)
                                       : (size << dropped) + (size < 0x7c00 ? rebias : 2 * rebias);
        return std::bit_cast<float>(wide | (bits_ & 0x8000U) << 16U);
    }

    constexpr ShortFloatOf& operator+=(float other) { return *this = *this + other; }
    constexpr ShortFloatOf& operator-=(float other) { return *this = *this - other; }
    constexpr ShortFloatOf& operator*=(float other) { return *this = *this * other; }
    constexpr ShortFloatOf& operator/=(float other) { return *this = *this / other; }

private:
    /// The last bit of a float from 0.5 on is worth as much as that of a subnormal `half`.
    static constexpr std::uint32_t one_half = 0x3f000000;
    static constexpr std::uint32_t rebias = (127U - 15U) << 23U;

    static constexpr std::uint16_t narrowed(float value) {
        const auto bits = std::bit_cast<std::uint32_t>(value);
        const std::uint32_t size = bits & 0x7fffffffU;
        if (size > 0x7f800000) return 0x7fff;
        std::uint32_t result =
            (size - (is_cut_float ? 0 : rebias) + (1U << (dropped - 1)) - 1 + (size >> dropped & 1U)) >> dropped;
        if constexpr (!is_cut_float) {
            if (size < 0x38800000) result = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) - one_half;
            if (size >= 0x47800000) result = 0x7c00;
        }
        return static_cast<std::uint16_t>(result | (bits >> 16U & 0x8000U));
    }

    std::uint16_t bits_;
};

} // namespace detail

/// IEEE's binary16: 11 significant bits, and numbers up to 65,504.
using half = detail::ShortFloatOf<10>;
/// The upper half of a `float`: 8 significant bits, and the same range.
using bfloat16 = detail::ShortFloatOf<7>;

namespace detail {

template <class T>
concept ShortFloat = std::same_as<std::remove_cv_t<T>, half> || std::same_as<std::remove_cv_t<T>, bfloat16>;

template <class T>
using Widened = std::conditional_t<ShortFloat<T>, float, T>;

template <class T>
concept AnyFloat = std::floating_point<T> || ShortFloat<T>;

} // namespace detail
} // namespace clcoll

template <unsigned A, unsigned B>
struct std::common_type<clcoll::detail::ShortFloatOf<A>, clcoll::detail::ShortFloatOf<B>>
    : std::conditional<A == B, clcoll::detail::ShortFloatOf<A>, float> {};

template <unsigned Bits, class T>
    requires std::is_arithmetic_v<T>
struct std::common_type<clcoll::detail::ShortFloatOf<Bits>, T> : std::common_type<float, T> {};

template <unsigned Bits, class T>
    requires std::is_arithmetic_v<T>
struct std::common_type<T, clcoll::detail::ShortFloatOf<Bits>> : std::common_type<float, T> {};

template <unsigned Bits>
class std::numeric_limits<clcoll::detail::ShortFloatOf<Bits>> : public std::numeric_limits<float> {
    using T = clcoll::detail::ShortFloatOf<Bits>;
    static constexpr bool is_half = Bits == 10;
    static constexpr unsigned infinite = 0x7fffU >> Bits << Bits;
    static constexpr T of(unsigned bits) { return std::bit_cast<T>(static_cast<std::uint16_t>(bits)); }

public:
    static constexpr bool is_iec559 = is_half;
    static constexpr int digits = Bits + 1;
    static constexpr int digits10 = is_half ? 3 : 2;
    static constexpr int max_digits10 = is_half ? 5 : 4;
    static constexpr int min_exponent = is_half ? -13 : -125;
    static constexpr int min_exponent10 = is_half ? -4 : -37;
    static constexpr int max_exponent = is_half ? 16 : 128;
    static constexpr int max_exponent10 = is_half ? 4 : 38;

    static constexpr T min() { return of(1U << Bits); }
    static constexpr T max() { return of(infinite - 1); }
    static constexpr T lowest() { return of(0x8000U | (infinite - 1)); }
    static constexpr T epsilon() { return 1.0F / (1U << Bits); }
    static constexpr T round_error() { return 0.5F; }
    static constexpr T infinity() { return of(infinite); }
    static constexpr T quiet_NaN() { return of(0x7fff); }
    static constexpr T signaling_NaN() { return of(infinite + 1); }
    static constexpr T denorm_min() { return of(1); }
};
