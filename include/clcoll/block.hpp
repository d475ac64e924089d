#pragma once

#include <clcoll/detail/elementwise.hpp>

#include <array>
#include <concepts>
#include <type_traits>

namespace clcoll {

namespace detail {

/// Runs `body`, which returns a `Traced<R>`, with paths of its own if a trace is running.
template <Element R, std::invocable F>
Traced<R> in_own_scope(const F& body) {
    if (current_tracer() == nullptr) return body();
    std::array<Value, fiber_count<R>> results;
    trace_scope(results, Body([&](const Value* /*params*/, Value* out) { write_values(body(), out); }));
    return element_of_values<R>(results.data());
}

template <class T>
struct BlockResultOf : std::type_identity<Traced<T>> {};

template <class T>
using PlainBlockResult = typename BlockResultOf<T>::type;

template <Primitive T>
struct BlockResultOf<T> : std::type_identity<BlockResult<T>> {};
template <Sequence T>
struct BlockResultOf<T> : RebuildParts<PlainBlockResult, T> {};

} // namespace detail

/// `f()`, with its branches explored apart from those around it. It must not change outer variables.
template <std::invocable F>
    requires detail::ValueOperand<std::invoke_result_t<F>>
auto block(const F& f) {
    using Returned = decltype(detail::call(f));
    using R = detail::Plain<std::invoke_result_t<F>>;
    detail::Traced<R> traced = detail::in_own_scope<R>([&] { return detail::call_as<R>(f); });
    if constexpr (detail::is_surely_traced<Returned>) {
        return traced;
    } else {
        detail::PlainBlockResult<R> result{};
        detail::convert_into(result, traced);
        return result;
    }
}

/// The same for a group of stores, in a `parallel_for`.
template <std::invocable F>
    requires std::is_void_v<std::invoke_result_t<F>>
void block(const F& f) {
    if (detail::current_tracer() == nullptr) return detail::call(f);
    detail::trace_scope({}, detail::Body([&](const detail::Value* /*params*/, detail::Value* /*results*/) {
                            detail::call_for_stores(f);
                        }));
}

} // namespace clcoll
