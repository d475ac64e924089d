#pragma once
// Calling a user's lambda on traced values, and saying what is wrong with one that cannot be traced.

#include <clcoll/detail/compiled.hpp>
#include <clcoll/detail/handle.hpp>

#include <algorithm>
#include <concepts>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

namespace clcoll::detail {

/// Anything that might be called. Whether it can be is for `call` to say, in clcoll's words.
template <class F>
concept Lambda = std::is_class_v<F> || std::is_function_v<std::remove_pointer_t<F>> || std::is_member_pointer_v<F>;

/// Stands in for the result of a lambda that has been rejected, so that no second error follows.
struct Rejected {};

/// Calls `f` on traced values: each whole, or else one argument for each part of a pair or tuple.
template <class F, class... X>
auto call(const F& f, X&... arguments) {
    if constexpr (ComputesCompiled<F, X...>) {
        return call_compiled<CompiledResult<F&, Plain<X>&...>>(f, arguments...);
    } else if constexpr (std::is_invocable_v<const F&, X&...>) {
        return f(arguments...);
    } else if constexpr (TakesParts<const F&, X&...>) {
        return std::apply(f, std::tuple_cat(spread(arguments)...));
    } else if constexpr (Takes<F&, X&...>) {
        static_assert(never<F>, "clcoll: a mutable lambda cannot be traced; give its parameters their types, and it "
                                "runs on the host, or remove `mutable`");
        return Rejected{};
    } else if constexpr (!std::is_class_v<F> || requires { &F::operator(); }) {
        static_assert(never<F>, "clcoll: the function's parameters must fit the element, and it must return one; a "
                                "function that stores into arrays or reads neighbours must take `auto` parameters");
        return Rejected{};
    } else {
        static_assert(never<F>,
                      "clcoll: the function cannot be called with this element; mend any error in its body, and "
                      "give it parameters: one for the element or one for each of its parts. An operator or "
                      "comparator takes two elements; to sort by a key, use sort_by");
        return Rejected{};
    }
}

template <class R, class Fallback>
consteval auto find_result() {
    if constexpr (ValueOperand<R>) {
        return std::type_identity<Plain<R>>{};
    } else if constexpr (std::same_as<R, long double>) {
        // What `std::cos(x)` gives. If that is not the cause, narrowing to `double` is the nearest thing.
        return std::type_identity<double>{};
    } else {
        static_assert(std::same_as<R, Rejected>, "clcoll: the function must return one element: a number, an enum, a "
                                                 "pair, tuple, array or complex, or a CLCOLL_STRUCT type");
        return std::type_identity<Fallback>{};
    }
}

/// The element type that `f` makes of elements of types `T`.
template <class F, class... T>
using ResultOf = typename decltype(find_result<decltype(call(std::declval<const F&>(), std::declval<Traced<T>&>()...)),
                                               std::tuple_element_t<0, std::tuple<T...>>>())::type;

/// Runs `work`, which calls `f`, and refuses an `f` that changes what it captures.
template <class F, std::invocable Work>
void guarding_captures(const F& f, const Work& work) {
    if constexpr (std::is_class_v<F> && !std::is_empty_v<F>) {
        call_without_side_effects(std::as_bytes(std::span(std::addressof(f), 1)),
                                  Body([&work](const Value* /*params*/, Value* /*results*/) { work(); }));
    } else {
        work();
    }
}

/// `f(arguments...)`, for the stores that it makes.
template <class F, class... X>
void call_for_stores(const F& f, X&... arguments) {
    guarding_captures(f, [&] { call(f, arguments...); });
}

/// `f(arguments...)`, converted to `R`.
template <Element R, class F, class... X>
Traced<R> call_as(const F& f, X&... arguments) {
    using Returned = decltype(call(f, arguments...));
    Traced<R> result{};
    if constexpr (std::same_as<Returned, long double>) {
        result = lift_as<R>(static_cast<double>(call(f, arguments...)));
    } else if constexpr (ValueOperand<Returned>) {
        guarding_captures(f, [&] { result = lift_as<R>(call(f, arguments...)); });
    } else {
        find_result<Returned, R>(); // Says what is wrong with it.
    }
    return result;
}

template <class... Key>
inline LambdaSite site_for;

template <class F>
LambdaSite& site_of(const F& f) {
    if constexpr (requires { clcoll_site(f); }) {
        return clcoll_site(f);
    } else {
        return site_for<F>;
    }
}

/// The body of a trace: `f` from elements of types `A` to one of type `R`.
template <Element R, Element... A, class F>
auto body_of(const F& f) {
    return [&f]([[maybe_unused]] const Value* in, Value* out) {
        std::tuple<Traced<A>...> arguments{read_values<A>(in)...};
        write_values(std::apply([&](auto&... x) { return call_as<R>(f, x...); }, arguments), out);
    };
}

template <Element R, Element... A, class F>
FunctionPtr trace(const F& f) {
    return trace_function(site_of(f), fiber_types<A...>, fiber_count<R>, Body(body_of<R, A...>(f)));
}

template <Element R, Element T, class F>
NodePtr map_node(NodePtr input, const F& f) {
    return make_map({&input, 1}, trace<R, T>(f));
}

/// The node of `source`, with elements converted to `T`.
template <Element T, HandleOperand X>
NodePtr node_as(X&& source) {
    if constexpr (std::same_as<Plain<X>, T>) {
        return clcoll_node(std::forward<X>(source));
    } else {
        return map_node<T, Plain<X>>(clcoll_node(std::forward<X>(source)), [](const auto& x) { return x; });
    }
}

/// A plain value or a device scalar, as a scalar node of type `T`.
template <Element T, ValueOperand X>
NodePtr scalar_node(X&& value) {
    if constexpr (DeviceScalar<X>) {
        return node_as<T>(std::forward<X>(value));
    } else {
        return constant_node(lower<T>(value));
    }
}

template <class From, class To>
consteval bool find_convertible() {
    if constexpr (Primitive<From>) {
        return std::is_convertible_v<From, To> && (Primitive<To> || is_complex<To>);
    } else {
        return std::is_constructible_v<To, From> && part_count<From> == part_count<To>;
    }
}

/// Whether converting would cut a float down to an integer.
template <Element From, Element To>
consteval bool drops_fractions() {
    const auto is_float = [](Type type) { return type == Type::f32 || type == Type::f64 || is_short_float(type); };
    const auto keeps = [&](Type from, Type to) { return !is_float(from) || is_float(to); };
    return fiber_count<From> == fiber_count<To> && !std::ranges::equal(fiber_types<From>, fiber_types<To>, keeps);
}

/// Elements that C++ assignment would convert.
template <class From, class To>
concept ConvertsTo = find_convertible<From, To>();

template <class X, class T, int Rank = 1>
concept CollectionOf = Collection<X> && rank_of<X> == Rank && ConvertsTo<Plain<X>, T>;

template <class X, class T>
concept ValueOf = ValueOperand<X> && ConvertsTo<Plain<X>, T>;

} // namespace clcoll::detail
