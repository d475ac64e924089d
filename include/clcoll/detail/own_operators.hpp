#pragma once
// The operators that users give their structs and enums. They take plain values, and so are compiled functions.

#include <clcoll/detail/compiled.hpp>

#include <cmath>
#include <compare>
#include <concepts>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

namespace clcoll::detail {

[[noreturn]] void throw_mean_needs_division();

/// `op` as C++ applies it. Where `is_declared`, a function of the user's does that and not the language.
template <Op op>
struct Written {};

// A call by the operator's name finds no built-in one.
#define CLCOLL_DETAIL_WRITTEN(name, symbol, other_name)                                                                \
    template <>                                                                                                        \
    struct Written<Op::name> {                                                                                         \
        template <class A, class B>                                                                                    \
        static constexpr bool is_declared =                                                                            \
            requires(A a, B b) { operator symbol(a, b); } || requires(A a, B b) { operator other_name(a, b); };        \
        template <class A, class B>                                                                                    \
        auto operator()(A& a, B& b) const -> decltype(a symbol b) {                                                    \
            return a symbol b;                                                                                         \
        }                                                                                                              \
    };

CLCOLL_DETAIL_WRITTEN(add, +, +)
CLCOLL_DETAIL_WRITTEN(subtract, -, -)
CLCOLL_DETAIL_WRITTEN(multiply, *, *)
CLCOLL_DETAIL_WRITTEN(divide, /, /)
CLCOLL_DETAIL_WRITTEN(modulo, %, %)
CLCOLL_DETAIL_WRITTEN(shift_left, <<, <<)
CLCOLL_DETAIL_WRITTEN(shift_right, >>, >>)
CLCOLL_DETAIL_WRITTEN(bit_and, &, &)
CLCOLL_DETAIL_WRITTEN(bit_or, |, |)
CLCOLL_DETAIL_WRITTEN(bit_xor, ^, ^)
CLCOLL_DETAIL_WRITTEN(equal, ==, ==)
CLCOLL_DETAIL_WRITTEN(not_equal, !=, ==)
CLCOLL_DETAIL_WRITTEN(less, <, <=>)
CLCOLL_DETAIL_WRITTEN(less_equal, <=, <=>)
CLCOLL_DETAIL_WRITTEN(greater, >, <=>)
CLCOLL_DETAIL_WRITTEN(greater_equal, >=, <=>)

#undef CLCOLL_DETAIL_WRITTEN

#define CLCOLL_DETAIL_WRITTEN(name, symbol)                                                                            \
    template <>                                                                                                        \
    struct Written<Op::name> {                                                                                         \
        template <class A>                                                                                             \
        static constexpr bool is_declared = requires(A a) { operator symbol(a); };                                     \
        template <class A>                                                                                             \
        auto operator()(A& a) const -> decltype(symbol a) {                                                            \
            return symbol a;                                                                                           \
        }                                                                                                              \
    };

CLCOLL_DETAIL_WRITTEN(negate, -)
CLCOLL_DETAIL_WRITTEN(bit_not, ~)
CLCOLL_DETAIL_WRITTEN(logical_not, !)

#undef CLCOLL_DETAIL_WRITTEN

/// `Written` on operands that are as const as it allows. An operator that lacks its `const` gets copies.
template <Op op>
struct Native : Written<op> {
    template <class... X>
        requires std::is_invocable_v<Written<op>, const X&...>
    auto operator()(const X&... operands) const {
        return Written<op>{}(operands...);
    }

    template <class A, class... B>
        requires(!std::is_invocable_v<Written<op>, const A&, const B&...> &&
                 std::is_invocable_v<Written<op>, A&, const B&...>)
    auto operator()(A first, const B&... second) const {
        return Written<op>{}(first, second...);
    }

    template <class A, class B>
        requires(!std::is_invocable_v<Written<op>, A&, const B&> && std::is_invocable_v<Written<op>, A&, B&>)
    auto operator()(A first, B second) const {
        return Written<op>{}(first, second);
    }
};

/// Whether the operands have the operator themselves, and not only in their parts.
template <Op op, class... T>
concept DeclaresOwn = ((Struct<T> || ...) && std::is_invocable_v<Native<op>, const T&...>) ||
                      ((std::is_enum_v<T> || ...) && Native<op>::template is_declared<T...>);

template <Op op, class A, class B = void, class... Rest>
consteval bool has_own_in_parts();

/// Whether clcoll's own way, field by field, would miss an operator of the user's.
template <Op op, class... T>
concept HasOwn = !(Number<T> && ...) && (DeclaresOwn<op, T...> || has_own_in_parts<op, T...>());

template <Op op, class A, class B>
concept GoesByParts = (op == Op::add || op == Op::subtract || is_comparison(op)) && !std::is_void_v<B> &&
                      !is_complex<A> && part_count<A> > 0 && part_count<A> == part_count<B>;

/// As in `std::pair`, every ordering of compound values goes by `<` of their parts.
template <Op op, class A, class B, class... Rest>
consteval bool has_own_in_parts() {
    constexpr Op of_parts = is_ordering(op) ? Op::less : op == Op::not_equal ? Op::equal : op;
    if constexpr (!GoesByParts<op, A, B>) {
        return false;
    } else if constexpr (is_array<A>) {
        return HasOwn<of_parts, PartType<0, A>, PartType<0, B>>;
    } else {
        return []<std::size_t... I>(std::index_sequence<I...>) {
            return (HasOwn<of_parts, PartType<I, A>, PartType<I, B>> || ...);
        }(std::make_index_sequence<part_count<A>>{});
    }
}

/// `op` on plain values: a type's own where it has one, and else part by part.
template <Op op>
struct Own {
    template <class... X>
        requires(DeclaresOwn<op, X...> || ((part_count<X> == 0 || is_complex<X>) && ...))
    auto operator()(const X&... operands) const {
        return Native<op>{}(operands...);
    }

    template <class A, class B>
        requires(!DeclaresOwn<op, A, B> && part_count<A> > 0 && !is_complex<A>)
    auto operator()(const A& a, const B& b) const {
        if constexpr (op == Op::add || op == Op::subtract) {
            std::common_type_t<Plain<A>, Plain<B>> result{};
            for_each_part([this](auto& r, const auto& x, const auto& y) { convert_into(r, (*this)(x, y)); }, result, a,
                          b);
            return result;
        } else if constexpr (is_ordering(op)) {
            const int order = compare_parts(a, b);
            return Native<op>{}(order, 0);
        } else {
            bool same = true;
            for_each_part([&](const auto& x, const auto& y) { same = same && Own<Op::equal>{}(x, y); }, a, b);
            return same == (op == Op::equal);
        }
    }

private:
    template <class A, class B>
    static int compare_parts(const A& a, const B& b) {
        int order = 0;
        const auto compare = [&order](const auto& x, const auto& y) {
            if (order == 0) order = Own<Op::less>{}(x, y) ? -1 : Own<Op::less>{}(y, x) ? 1 : 0;
        };
        for_each_part(compare, a, b);
        return order;
    }
};

template <class T, class Count = std::int64_t, class... Others>
consteval auto find_divisor() {
    if constexpr (DeclaresOwn<Op::divide, T, Count>) {
        return Count{};
    } else if constexpr (sizeof...(Others) > 0) {
        return find_divisor<T, Others...>();
    }
}

/// The type in which a type's own `/` takes a count, or void. Among several overloads, only an exact match is certain.
template <class T>
using Divisor = decltype(find_divisor<T, std::int64_t, int, std::uint64_t, unsigned, double, float>());

template <class T>
consteval bool has_own_mean() {
    if constexpr (!std::is_void_v<Divisor<T>>) {
        return true;
    } else if constexpr (part_count<T> == 0 || is_complex<T>) {
        return false;
    } else if constexpr (is_array<T>) {
        return has_own_mean<PartType<0, T>>();
    } else {
        return []<std::size_t... I>(std::index_sequence<I...>) {
            return (has_own_mean<PartType<I, T>>() || ...);
        }(std::make_index_sequence<part_count<T>>{});
    }
}

/// A type's own `+`, for a mean that divides field by field. That means something only if the `+` adds so too.
struct CheckedSumOfFields {
    template <Element T>
    T operator()(const T& a, const T& b) const {
        const T sum = Own<Op::add>{}(a, b);
        const auto check = []<class Leaf>(const Leaf& own, const Leaf& x, const Leaf& y) {
            if constexpr (!std::is_enum_v<Leaf>) {
                const auto plain = static_cast<Leaf>(x + y);
                if (own == plain || std::isnan(static_cast<double>(plain))) return;
            }
            throw_mean_needs_division();
        };
        for_each_leaf(check, sum, a, b);
        return sum;
    }
};

template <class T>
inline constexpr bool prefers_compiling<CheckedSumOfFields, T, T> = true;
template <Op op, class... T>
inline constexpr bool prefers_compiling<Own<op>, T...> = true;
// These are the default operators of reductions and scans.
template <class A, class B>
inline constexpr bool prefers_compiling<std::plus<>, A, B> = DeclaresOwn<Op::add, A, B>;
template <class A, class B>
inline constexpr bool prefers_compiling<std::multiplies<>, A, B> = DeclaresOwn<Op::multiply, A, B>;

} // namespace clcoll::detail
