#pragma once
// C++'s typing rules for each operation, on traced primitives and, part by part, on compound values.

#include <clcoll/detail/elementwise.hpp>
#include <clcoll/detail/own_operators.hpp>
#include <clcoll/expr.hpp>

#include <concepts>
#include <type_traits>

namespace clcoll::detail {

template <class... T>
using MathType = std::conditional_t<((std::same_as<T, float> || ShortFloat<T>) && ...), float, double>;

/// The type that the operands are converted to.
template <Op op, class A, class... B>
consteval auto find_operand_type() {
    if constexpr (op == Op::ldexp) {
        return MathType<A>{};
    } else if constexpr (is_math_function(op) || is_math_test(op)) {
        return MathType<A, B...>{};
    } else if constexpr (op == Op::logical_not) {
        return bool{};
    } else if constexpr (op == Op::min || op == Op::max ||
                         (is_comparison(op) && std::is_enum_v<A> && (std::same_as<A, B> && ...))) {
        return std::common_type_t<A, B...>{};
    } else if constexpr (is_shift(op)) {
        return +A{};
    } else {
        return (+A{} + ... + +B{});
    }
}

template <class T>
concept Scalable = part_count<T> > 0 && !is_complex<T>;

/// A number times each field of a compound value, or each field over a number.
template <Op op, class A, class B>
concept Scales = (((op == Op::multiply || op == Op::divide) && Scalable<A> && Number<B>) ||
                  (op == Op::multiply && Number<A> && Scalable<B>)) &&
                 !HasOwn<op, A, B>;

/// Defined in complex.hpp.
template <Op op>
struct ComplexCompute;

/// The operation `op` as a function object on traced values.
template <Op op>
struct Compute {
    template <class... X>
        requires HasOwn<op, Plain<X>...>
    auto operator()(const X&... operands) const {
        return call_compiled<CompiledResult<const Own<op>&, Plain<X>&...>>(Own<op>{}, operands...);
    }

    template <Primitive... T>
        requires(!HasOwn<op, T...>)
    auto operator()(const Expr<T>&... operands) const {
        using Operand = decltype(find_operand_type<op, T...>());
        static_assert(!needs_integers(op) || !(AnyFloat<T> || ...),
                      "clcoll: %, shifts and bit operators need integers; for a remainder of floats write fmod(x, y)");
        using Result = std::conditional_t<is_comparison(op) || is_math_test(op), bool, Operand>;
        return Expr<Result>(compute(op, type_of<Operand>, clcoll_value(operands)...));
    }

    template <class... X>
        requires((is_complex<Plain<X>> || ...) && !HasOwn<op, Plain<X>...>)
    auto operator()(const X&... operands) const {
        return ComplexCompute<op>::apply(operands...);
    }

    template <class A, class B>
        requires Scales<op, Plain<A>, Plain<B>>
    auto operator()(const A& a, const B& b) const {
        if constexpr (Number<Plain<A>>) {
            return (*this)(b, a);
        } else {
            A result = a;
            const auto scale = [&]<class T>(Expr<T>& leaf) {
                static_assert(AnyFloat<T> || !AnyFloat<Plain<B>>,
                              "clcoll: scaling would cut off the fractions of integer fields; write it field by field");
                leaf = (*this)(leaf, b);
            };
            for_each_leaf(scale, result);
            return result;
        }
    }

    template <class A, class B>
        requires(part_count<A> > 0 && !is_complex<Plain<A>> && !is_complex<Plain<B>> &&
                 !HasOwn<op, Plain<A>, Plain<B>> && !Scales<op, Plain<A>, Plain<B>>)
    auto operator()(const A& a, const B& b) const {
        if constexpr (op == Op::add || op == Op::subtract) {
            Traced<std::common_type_t<Plain<A>, Plain<B>>> result{};
            for_each_leaf([this](auto& r, const auto& x, const auto& y) { r = (*this)(x, y); }, result, a, b);
            return result;
        } else if constexpr (op == Op::equal || op == Op::not_equal) {
            Expr<bool> same = true;
            for_each_leaf([&](const auto& x, const auto& y) { same = both(same, Compute<Op::equal>{}(x, y)); }, a, b);
            return op == Op::equal ? same : negation(same);
        } else if constexpr (is_comparison(op) && Sequence<Plain<A>>) {
            return compare_in_order(a, b);
        } else {
            static_assert(
                never<A>,
                "clcoll: structs have only +, -, ==, != and scaling by a number, and tuples also < and its kin; "
                "give the struct this operator, or write it field by field");
            return a;
        }
    }

private:
    static Expr<bool> both(Expr<bool> a, Expr<bool> b) {
        return Expr<bool>(compute(Op::bit_and, Type::boolean, clcoll_value(a), clcoll_value(b)));
    }
    static Expr<bool> negation(Expr<bool> a) {
        return Expr<bool>(compute(Op::logical_not, Type::boolean, clcoll_value(a)));
    }

    /// The first pair of leaves that differ decides.
    template <class A, class B>
    Expr<bool> compare_in_order(const A& a, const B& b) const {
        Expr<bool> tied = true;
        Value result = known(false);
        const auto step = [&](const auto& x, const auto& y) {
            result = compute(Op::select, Type::boolean, clcoll_value(tied), clcoll_value((*this)(x, y)), result);
            tied = both(tied, Compute<Op::equal>{}(x, y));
        };
        for_each_leaf(step, a, b);
        return Expr<bool>(result);
    }
};

/// With collections or scalars, a type's own operator may then run on the host.
template <Op op, class... T>
    requires HasOwn<op, T...>
struct PlainFormOf<Compute<op>, T...> : std::type_identity<Own<op>> {};

struct Select {
    template <class C, class A, class B>
    auto operator()(const C& condition, const A& a, const B& b) const {
        using T = std::common_type_t<Plain<A>, Plain<B>>;
        Traced<T> result = lift_as<T>(a);
        const Traced<T> otherwise = lift_as<T>(b);
        const auto choose = [&]<class U>(Expr<U>& x, const Expr<U>& y) {
            x = Expr<U>(compute(Op::select, type_of<U>, clcoll_value(condition), clcoll_value(x), clcoll_value(y)));
        };
        for_each_leaf(choose, result, otherwise);
        return result;
    }
};

template <Element T>
struct Cast {
    template <class X>
    Traced<T> operator()(const X& value) const {
        return lift_as<T>(value);
    }
};

} // namespace clcoll::detail
