#pragma once
// Math functions on traced values, device scalars and collections. Plain values reach the standard ones.

#include <clcoll/operators.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdlib>
#include <utility>

// These put the float overloads in the global namespace, without which an unqualified abs(-1.5f) is 1.
#include <math.h>
#include <stdlib.h>

namespace clcoll {

#define CLCOLL_DETAIL_FUNCTION(name, arity, ...)                                                                       \
    using std::name;                                                                                                   \
    template <class... X>                                                                                              \
        requires(sizeof...(X) == arity && detail::Operands<X...>)                                                      \
    auto name(X&&... x) {                                                                                              \
        return detail::elementwise(__VA_ARGS__, std::forward<X>(x)...);                                                \
    }
#define CLCOLL_DETAIL_UNARY(name) CLCOLL_DETAIL_FUNCTION(name, 1, detail::Compute<detail::Op::name>{})
#define CLCOLL_DETAIL_BINARY(name) CLCOLL_DETAIL_FUNCTION(name, 2, detail::Compute<detail::Op::name>{})

CLCOLL_DETAIL_UNARY_MATH(CLCOLL_DETAIL_UNARY)
CLCOLL_DETAIL_MATH_TESTS(CLCOLL_DETAIL_UNARY)
CLCOLL_DETAIL_BINARY_MATH(CLCOLL_DETAIL_BINARY)
CLCOLL_DETAIL_UNARY(abs)
CLCOLL_DETAIL_BINARY(ldexp)
CLCOLL_DETAIL_FUNCTION(fma, 3, detail::Compute<detail::Op::fma>{})
CLCOLL_DETAIL_FUNCTION(scalbn, 2, detail::Compute<detail::Op::ldexp>{})
CLCOLL_DETAIL_FUNCTION(nearbyint, 1, detail::Compute<detail::Op::rint>{})
CLCOLL_DETAIL_FUNCTION(lround, 1, [](const auto& a) { return cast<long>(round(a)); })
CLCOLL_DETAIL_FUNCTION(llround, 1, [](const auto& a) { return cast<long long>(round(a)); })
CLCOLL_DETAIL_FUNCTION(lrint, 1, [](const auto& a) { return cast<long>(rint(a)); })
CLCOLL_DETAIL_FUNCTION(llrint, 1, [](const auto& a) { return cast<long long>(rint(a)); })
CLCOLL_DETAIL_FUNCTION(hypot, 3, [](const auto& a, const auto& b, const auto& c) { return hypot(hypot(a, b), c); })
CLCOLL_DETAIL_FUNCTION(lerp, 3,
                       [](const auto& a, const auto& b, const auto& t) { return select(t == 1, b, a + t * (b - a)); })
CLCOLL_DETAIL_FUNCTION(real, 1, [](const auto& z) { return z.real(); })
CLCOLL_DETAIL_FUNCTION(imag, 1, [](const auto& z) { return z.imag(); })
CLCOLL_DETAIL_FUNCTION(norm, 1, [](const auto& z) { return z.real() * z.real() + z.imag() * z.imag(); })
CLCOLL_DETAIL_FUNCTION(arg, 1, [](const auto& z) { return atan2(z.imag(), z.real()); })
CLCOLL_DETAIL_FUNCTION(conj, 1, []<class Z>(const Z& z) { return Z(z.real(), -z.imag()); })

namespace detail {

/// As `std::min` and `std::max`: the first operand unless the second is strictly beyond it.
template <Op op>
struct Extreme {
    template <class A, class B>
    auto operator()(const A& a, const B& b) const {
        if constexpr (part_count<A> == 0 && !HasOwn<Op::less, Plain<A>, Plain<B>>) {
            return Compute<op>{}(a, b);
        } else {
            return Select{}(op == Op::min ? b < a : a < b, b, a);
        }
    }
};

struct Clamp {
    template <class X, class Low, class High>
    auto operator()(const X& x, const Low& low, const High& high) const {
        return Extreme<Op::min>{}(Extreme<Op::max>{}(x, low), high);
    }
};

/// Numbers of different types, which `std::min` refuses although the same call traces.
template <class First, class... Rest>
concept MixedNumbers = Number<First> && (Number<Rest> && ...) && !(std::same_as<First, Rest> && ...);

} // namespace detail

// The second overload of each has the form of the standard one and a constraint more, so it wins over it.
#define CLCOLL_DETAIL_EXTREME(name)                                                                                    \
    CLCOLL_DETAIL_FUNCTION(name, 2, detail::Extreme<detail::Op::name>{})                                               \
    template <class T>                                                                                                 \
        requires detail::Operands<T>                                                                                   \
    auto name(const T& a, const T& b) {                                                                                \
        return detail::elementwise(detail::Extreme<detail::Op::name>{}, a, b);                                         \
    }                                                                                                                  \
    template <class A, class B>                                                                                        \
        requires detail::MixedNumbers<A, B>                                                                            \
    constexpr std::common_type_t<A, B> name(A a, B b) {                                                                \
        using T = std::common_type_t<A, B>;                                                                            \
        return std::name(static_cast<T>(a), static_cast<T>(b));                                                        \
    }

CLCOLL_DETAIL_EXTREME(min)
CLCOLL_DETAIL_EXTREME(max)
CLCOLL_DETAIL_FUNCTION(clamp, 3, detail::Clamp{})

template <class T>
    requires detail::Operands<T>
auto clamp(const T& x, const T& low, const T& high) {
    return detail::elementwise(detail::Clamp{}, x, low, high);
}

template <class X, class Low, class High>
    requires detail::MixedNumbers<X, Low, High>
constexpr std::common_type_t<X, Low, High> clamp(X x, Low low, High high) {
    using T = std::common_type_t<X, Low, High>;
    return std::clamp(static_cast<T>(x), static_cast<T>(low), static_cast<T>(high));
}

#undef CLCOLL_DETAIL_FUNCTION
#undef CLCOLL_DETAIL_UNARY
#undef CLCOLL_DETAIL_BINARY
#undef CLCOLL_DETAIL_EXTREME

} // namespace clcoll
