#pragma once
// Operators on traced values, device scalars and collections, in any mix with plain values.

#include <clcoll/detail/arithmetic.hpp>
#include <clcoll/detail/elementwise.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace clcoll {

namespace detail {

/// A number declared `float s = 0` that a traced value is then added to.
template <class Left, class Right>
concept PlainAccumulator = Number<Left> && TracedValue<Right> && Number<Plain<Right>>;

template <class Left, class Right>
concept Updatable = OwnOperand<Left> && Operands<Left, Right>;

struct Promote {
    template <class X>
    auto operator()(const X& value) const {
        return lift_as<decltype(+Plain<X>{})>(value);
    }
};

template <Op op>
struct Logical {
    template <Primitive A, Primitive B>
    Expr<bool> operator()(const Expr<A>& a, const Expr<B>& b) const {
        return Expr<bool>(compute(op, Type::boolean, clcoll_value(a), clcoll_value(b)));
    }
};

} // namespace detail

#define CLCOLL_DETAIL_UNARY(symbol, Function)                                                                          \
    template <class A>                                                                                                 \
        requires detail::Operands<A>                                                                                   \
    auto operator symbol(A&& a) {                                                                                      \
        return detail::elementwise(Function{}, std::forward<A>(a));                                                    \
    }

#define CLCOLL_DETAIL_BINARY(symbol, name)                                                                             \
    template <class A, class B>                                                                                        \
        requires detail::Operands<A, B>                                                                                \
    auto operator symbol(A&& a, B&& b) {                                                                               \
        return detail::elementwise(detail::Compute<detail::Op::name>{}, std::forward<A>(a), std::forward<B>(b));       \
    }

// The left side is forwarded twice for `a[i] += v`: the first use gives up what it read, the second writes.
#define CLCOLL_DETAIL_ARITHMETIC(symbol, update, name)                                                                 \
    CLCOLL_DETAIL_BINARY(symbol, name)                                                                                 \
    template <class A, class B>                                                                                        \
        requires detail::Updatable<A, B>                                                                               \
    decltype(auto) operator update(A&& a, B&& b) {                                                                     \
        if constexpr (detail::rank_of<A> > 1 && detail::rank_of<A> == detail::rank_of<B>)                              \
            detail::require_kept_shape(a.shape(), b.shape());                                                          \
        auto result = std::forward<A>(a) symbol std::forward<B>(b);                                                    \
        return std::forward<A>(a) = std::move(result); /* NOLINT(bugprone-use-after-move) */                           \
    }                                                                                                                  \
    template <class A, class B>                                                                                        \
        requires detail::PlainAccumulator<A, B>                                                                        \
    A& operator update(A & a, B && b) {                                                                                \
        static_assert(detail::is_block_result<std::remove_cvref_t<B>>,                                                 \
                      "clcoll: a plain variable cannot hold a traced value; declare it as decltype(x) s = 0");         \
        return a update b.get();                                                                                       \
    }

CLCOLL_DETAIL_UNARY(+, detail::Promote)
CLCOLL_DETAIL_UNARY(-, detail::Compute<detail::Op::negate>)
CLCOLL_DETAIL_UNARY(~, detail::Compute<detail::Op::bit_not>)
CLCOLL_DETAIL_UNARY(!, detail::Compute<detail::Op::logical_not>)

CLCOLL_DETAIL_ARITHMETIC(+, +=, add)
CLCOLL_DETAIL_ARITHMETIC(-, -=, subtract)
CLCOLL_DETAIL_ARITHMETIC(*, *=, multiply)
CLCOLL_DETAIL_ARITHMETIC(/, /=, divide)
CLCOLL_DETAIL_ARITHMETIC(%, %=, modulo)
CLCOLL_DETAIL_ARITHMETIC(<<, <<=, shift_left)
CLCOLL_DETAIL_ARITHMETIC(>>, >>=, shift_right)
CLCOLL_DETAIL_ARITHMETIC(&, &=, bit_and)
CLCOLL_DETAIL_ARITHMETIC(|, |=, bit_or)
CLCOLL_DETAIL_ARITHMETIC(^, ^=, bit_xor)

CLCOLL_DETAIL_BINARY(==, equal)
CLCOLL_DETAIL_BINARY(!=, not_equal)
CLCOLL_DETAIL_BINARY(<, less)
CLCOLL_DETAIL_BINARY(<=, less_equal)
CLCOLL_DETAIL_BINARY(>, greater)
CLCOLL_DETAIL_BINARY(>=, greater_equal)

#undef CLCOLL_DETAIL_UNARY
#undef CLCOLL_DETAIL_BINARY
#undef CLCOLL_DETAIL_ARITHMETIC

// For collections only, where both sides are evaluated. Inside a lambda they stay native and short-circuit.

template <class A, class B>
    requires detail::Operands<A, B> && (detail::Collection<A> || detail::Collection<B>)
auto operator&&(A&& a, B&& b) {
    return detail::elementwise(detail::Logical<detail::Op::bit_and>{}, std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
    requires detail::Operands<A, B> && (detail::Collection<A> || detail::Collection<B>)
auto operator||(A&& a, B&& b) {
    return detail::elementwise(detail::Logical<detail::Op::bit_or>{}, std::forward<A>(a), std::forward<B>(b));
}

/// `static_cast` for plain values, traced values, device scalars and collections.
template <Element T, detail::Operand X>
auto cast(X&& value) {
    if constexpr (detail::OwnOperand<X>) {
        return detail::elementwise(detail::Cast<T>{}, std::forward<X>(value));
    } else {
        return detail::lower<T>(value);
    }
}

/// `condition ? a : b`, evaluating both arms and adding no path to the trace.
template <detail::Operand C, detail::Operand A, detail::Operand B>
auto select(C&& condition, A&& a, B&& b) {
    if constexpr (detail::Operands<C, A, B>) {
        return detail::elementwise(detail::Select{}, std::forward<C>(condition), std::forward<A>(a),
                                   std::forward<B>(b));
    } else {
        using T = std::common_type_t<A, B>;
        return condition ? static_cast<T>(a) : static_cast<T>(b);
    }
}

} // namespace clcoll
