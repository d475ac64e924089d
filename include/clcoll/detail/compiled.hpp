#pragma once
// Which functions are compiled and not traced, and the thunk through which the core reads or calls one.

#include <clcoll/detail/core/compiled.hpp>
#include <clcoll/detail/host_layout.hpp>
#include <clcoll/detail/plain_call.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace clcoll::detail {

/// Is true of a function that is compiled on these elements although it might be traced.
template <class F, class... T>
inline constexpr bool prefers_compiling = std::is_bind_expression_v<F>;

/// A generic lambda takes traced values, and so is traced. Only what does not is compiled.
template <class F, class... T>
concept IsCompiled = (prefers_compiling<F, T...> || !Takes<F&, Traced<T>&...>) && Takes<F&, T&...>;

/// An element holds no `long double`.
template <class F, class... X>
using CompiledResult =
    std::conditional_t<std::same_as<PlainResult<F, X...>, long double>, double, PlainResult<F, X...>>;

template <class F, class... X>
concept ComputesCompiled = sizeof...(X) > 0 && (TracedValue<X> && ...) &&
                           IsCompiled<F, Plain<X>...>&& Element<CompiledResult<F&, Plain<X>&...>>;

/// The drop-ins take any type that is only its bytes, as a row of words.
template <class T>
concept Storable = Element<T> || (std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T> &&
                                  std::is_default_constructible_v<T> && std::is_copy_assignable_v<T> &&
                                  sizeof(T) <= 256 && alignof(T) <= 64);

template <Storable T>
HostLayout layout_of() {
    if constexpr (Element<T>) {
        return host_layout<T>();
    } else {
        using Word = UnsignedOfSize<std::min<std::size_t>(alignof(T), 8)>;
        return host_layout<std::array<Word, sizeof(T) / sizeof(Word)>>();
    }
}

/// Holds what a `Callback` borrows, for a compiled `F` that is given references of the types `A`.
template <class F, Storable R, class... A>
class CompiledCallback {
public:
    explicit CompiledCallback(F& f) : held_(f), function_(code(), const_cast<void*>(address())) {}
    CompiledCallback(const CompiledCallback&) = delete;
    CompiledCallback& operator=(const CompiledCallback&) = delete;

    Callback callback() const { return {function_.code.site, Body(function_), &function_}; }

private:
    /// As in `std::`, a mutable lambda changes a copy of itself.
    using Held = std::conditional_t<!std::is_function_v<F> && Takes<F&, A...>, F&, std::decay_t<F>>;

    const void* address() const { return static_cast<const void*>(std::addressof(held_)); }

    template <std::size_t... I>
    static void thunk(void* closure, [[maybe_unused]] void* const* arguments, void* result) {
        ::new (result)
            R(plain_as<R>(invoke_plain(*static_cast<std::remove_reference_t<Held>*>(closure),
                                       static_cast<A>(*static_cast<std::remove_reference_t<A>*>(arguments[I]))...)));
    }

    template <std::size_t... I>
    static constexpr Thunk thunk_for(std::index_sequence<I...> /*positions*/) {
        return &thunk<I...>;
    }

    static CompiledCode& code() {
        static const std::array<HostLayout, sizeof...(A)> arguments{layout_of<std::remove_cvref_t<A>>()...};
        static CompiledCode own{thunk_for(std::index_sequence_for<A...>{}), arguments, layout_of<R>()};
        return own;
    }

    Held held_;
    CompiledFunction function_;
};

/// A compiled function inside a traced one. Outside a trace the values are known, and it is simply called.
template <Element R, class F, class... X>
Traced<R> call_compiled(const F& f, const X&... arguments) {
    if (current_tracer() == nullptr) {
        std::conditional_t<Takes<const F&, Plain<X>&...>, const F&, F> callable = f;
        return lift_as<R>(plain_as<R>(invoke_plain(callable, lower<Plain<X>>(arguments)...)));
    }
    std::array<Value, (fiber_count<Plain<X>> + ...)> params;
    Value* next = params.data();
    (write_values(arguments, next), ...);
    std::array<Value, fiber_count<R>> results;
    CompiledCallback<const F, R, Plain<X>&...>(f).callback().body(params.data(), results.data());
    return element_of_values<R>(results.data());
}

} // namespace clcoll::detail
