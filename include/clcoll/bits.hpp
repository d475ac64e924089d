#pragma once
// The functions of <bit>, and `ipow`, on traced values, device scalars and collections. Plain values reach `std`.

#include <clcoll/operators.hpp>

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <utility>

namespace clcoll {
namespace detail {

template <class T>
struct BitsOf {
    static_assert(std::unsigned_integral<T> && !std::same_as<T, bool>,
                  "clcoll: as in std, the bit functions take unsigned integers; write cast<unsigned>(x)");
    static constexpr int count = 8 * sizeof(T);
    using Word = std::conditional_t<(count > 32), std::uint64_t, std::uint32_t>;

    static Expr<int> counted(Op op, const Expr<T>& x) {
        return Expr<int>(Expr<Word>(compute(op, type_of<Word>, clcoll_value(x))));
    }
};

struct Popcount {
    template <class T>
    Expr<int> operator()(const Expr<T>& x) const {
        return BitsOf<T>::counted(Op::popcount, x);
    }
};

struct LeadingZeros {
    template <class T>
    Expr<int> operator()(const Expr<T>& x) const {
        constexpr int added = 8 * (sizeof(typename BitsOf<T>::Word) - sizeof(T));
        return BitsOf<T>::counted(Op::leading_zeros, x) - added;
    }
};

struct TrailingZeros {
    template <class T>
    Expr<int> operator()(const Expr<T>& x) const {
        return Popcount{}(Expr<T>(~x & (x - 1)));
    }
};

template <int Direction>
struct Rotate {
    template <class T, std::integral Count>
    Expr<T> operator()(const Expr<T>& x, const Expr<Count>& count) const {
        constexpr int last = BitsOf<T>::count - 1;
        const auto word = lift_as<typename BitsOf<T>::Word>(x);
        const Expr<int> left = Expr<int>(count) * Direction;
        return Expr<T>(word << (left & last) | word >> (-left & last));
    }
};

template <class To>
struct BitCast {
    template <class From>
    Expr<To> operator()(const Expr<From>& x) const {
        static_assert(Primitive<To> && Primitive<From> && sizeof(To) == sizeof(From) && !std::same_as<To, bool> &&
                          !std::same_as<From, bool>,
                      "clcoll: bit_cast takes two numbers of one size, of which neither is a bool");
        return Expr<To>(compute(Op::bit_cast, type_of<To>, clcoll_value(x)));
    }
};

struct IntegerPower {
    template <class T, class N>
    auto operator()(const Expr<T>& x, const Expr<N>& n) const {
        static_assert(Number<T> && std::integral<N>,
                      "clcoll: ipow takes a number and an integer; else write pow(x, y)");
        using R = decltype(+T{});
        return Expr<R>(integer_power(clcoll_value(Expr<R>(x)), clcoll_value(n)));
    }
};

} // namespace detail

#define CLCOLL_DETAIL_BIT_FUNCTION(name, arity, Function)                                                              \
    using std::name;                                                                                                   \
    template <class... X>                                                                                              \
        requires(sizeof...(X) == arity && detail::Operands<X...>)                                                      \
    auto name(X&&... x) {                                                                                              \
        return detail::elementwise(detail::Function{}, std::forward<X>(x)...);                                         \
    }

CLCOLL_DETAIL_BIT_FUNCTION(popcount, 1, Popcount)
CLCOLL_DETAIL_BIT_FUNCTION(countl_zero, 1, LeadingZeros)
CLCOLL_DETAIL_BIT_FUNCTION(countr_zero, 1, TrailingZeros)
CLCOLL_DETAIL_BIT_FUNCTION(rotl, 2, Rotate<1>)
CLCOLL_DETAIL_BIT_FUNCTION(rotr, 2, Rotate<-1>)

#undef CLCOLL_DETAIL_BIT_FUNCTION

using std::bit_cast;

template <class To, class X>
    requires detail::Operands<X>
auto bit_cast(X&& x) {
    return detail::elementwise(detail::BitCast<To>{}, std::forward<X>(x));
}

/// `x` to the power of the integer `n`, by multiplying. Integers wrap, and a negative `n` gives `1 / ipow(x, -n)`.
template <class X, class N>
    requires detail::Operands<X, N>
auto ipow(X&& x, N&& n) {
    return detail::elementwise(detail::IntegerPower{}, std::forward<X>(x), std::forward<N>(n));
}

template <detail::Number T, std::integral N>
constexpr auto ipow(T x, N n) {
    using R = decltype(+x);
    using Wrapping = std::conditional_t<std::integral<R>, std::uint64_t, R>;
    const bool is_negative = n < N{0};
    const std::uint64_t size = is_negative ? 0 - static_cast<std::uint64_t>(n) : static_cast<std::uint64_t>(n);
    Wrapping root = 1;
    auto square = static_cast<Wrapping>(x);
    for (std::uint64_t left = size / 2; left != 0; left /= 2) {
        if (left % 2 == 1) root *= square;
        if (left > 1) square *= square;
    }
    const Wrapping rest = size % 2 == 1 ? root * static_cast<Wrapping>(x) : root;
    const auto power = static_cast<R>(root * rest);
    if (!is_negative) return power;
    if constexpr (std::integral<R>) {
        return R{1} / x == 0 ? R{0} : power;
    } else {
        // The reciprocal of a power that overflows may be a subnormal number.
        const bool overflows = power > std::numeric_limits<R>::max() || power < std::numeric_limits<R>::lowest();
        return overflows ? 1 / root / rest : 1 / power;
    }
}

} // namespace clcoll
