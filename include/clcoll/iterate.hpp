#pragma once

#include <clcoll/array.hpp>
#include <clcoll/errors.hpp>
#include <clcoll/fuse.hpp>

#include <cstdint>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

namespace clcoll {

namespace detail {

template <class X>
inline constexpr bool is_iteration_state = HandleOperand<X> || Element<X>;
template <class... X>
inline constexpr bool is_iteration_state<std::tuple<X...>> =
    std::conjunction_v<std::bool_constant<is_iteration_state<std::remove_cvref_t<X>>>...>;
template <class A, class B>
inline constexpr bool is_iteration_state<std::pair<A, B>> = is_iteration_state<std::tuple<A, B>>;

/// A collection, a scalar, a plain value, or a pair or tuple of them.
template <class X>
concept IterationState = is_iteration_state<std::remove_cvref_t<X>>;

template <class X>
struct StoredStateOf : std::type_identity<CLScalar<Plain<X>>> {};

template <class X>
using StoredState = typename StoredStateOf<std::remove_cvref_t<X>>::type;

template <Collection X>
struct StoredStateOf<X> : std::type_identity<CLArray<Plain<X>, rank_of<X>>> {};
template <class X>
    requires is_tuple<X>
struct StoredStateOf<X> : RebuildParts<StoredState, X> {};

/// Stores each part, so that no step's recipe outlives the step.
template <class State, class Next>
void store_state(State& state, Next&& next) {
    if constexpr (is_tuple<State> && part_count<State> != part_count<std::remove_cvref_t<Next>>) {
        static_assert(never<Next>, "clcoll: the body of iterate must return as many parts as the state has");
    } else if constexpr (is_tuple<State>) {
        // All are taken first, since one may refer to another part of the state, as from std::tie.
        const auto take = []<class... X>(X&&... given) { return std::make_tuple(std::forward<X>(given)...); };
        auto parts = std::apply(take, std::forward<Next>(next));
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            (store_state(std::get<I>(state), std::move(std::get<I>(parts))), ...);
        }(std::make_index_sequence<part_count<State>>{});
    } else {
        static_assert(!drops_fractions<Plain<Next>, Plain<State>>(),
                      "clcoll: the body of iterate gives a float where the state has an integer; start it from 0.0f "
                      "instead of 0");
        state = std::forward<Next>(next);
        state = state.eval(); // Stores a scalar, and parts an array from adopted memory.
    }
}

/// Passes the state whole, or else part by part.
template <class F, class State, class... Step>
auto call_on_state(F& f, State& state, Step... step) {
    if constexpr (std::is_invocable_v<F&, State&, Step&...>) {
        return f(state, step...);
    } else {
        return std::apply(f, std::tuple_cat(spread(state), std::tie(step...)));
    }
}

/// Offers argument `I` as an rvalue, if `f` takes it so.
template <std::size_t I, class F, class Number, class... X>
decltype(auto) as_rvalue_if_taken(const std::tuple<X&...>& arguments) {
    constexpr bool is_taken = []<std::size_t... K>(std::index_sequence<K...>) {
        return std::is_invocable_v<F&, std::conditional_t<K == I, X&&, X&>..., Number&>;
    }(std::index_sequence_for<X...>{});
    using Argument = std::tuple_element_t<I, std::tuple<X...>>;
    return static_cast<std::conditional_t<is_taken, Argument&&, Argument&>>(std::get<I>(arguments));
}

template <class State>
bool was_moved_from(const State& state) {
    if constexpr (is_tuple<State>) {
        return std::apply([](const auto&... parts) { return (was_moved_from(parts) || ...); }, state);
    } else {
        return *clcoll_through(state).handle == nullptr;
    }
}

/// Calls a body that returns nothing. No trait tells `auto` from `auto&&`, but only the first empties an rvalue.
template <class F, class State, class Number>
void change_state(F& f, State& state, Number step) {
    const auto call_on = [&]<class... X>(const std::tuple<X&...>& arguments) {
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            f(as_rvalue_if_taken<I, F, Number>(arguments)..., step);
        }(std::index_sequence_for<X...>{});
    };
    if constexpr (std::is_invocable_v<F&, State&, Number&>) {
        call_on(std::tie(state));
    } else {
        call_on(spread(state));
    }
    if (was_moved_from(state)) {
        throw UsageError("iterate: the body returns nothing and takes the state by value, so its changes would be "
                         "lost; take each part as auto& or const auto&, or return the new state");
    }
}

template <class F, class State, class Number>
void take_step(F& body, State& state, const Number& step) {
    if constexpr (std::is_void_v<decltype(call_on_state(body, state, step))>) {
        change_state(body, state, step);
        store_state(state, state);
    } else {
        store_state(state, call_on_state(body, state, step));
    }
}

template <class State>
StoredState<State> first_state(const char* operation, State first, std::int64_t steps) {
    if (steps < 0) {
        throw UsageError(std::string(operation) + ": the number of steps must not be negative, but is " +
                         std::to_string(steps));
    }
    StoredState<State> state;
    store_state(state, std::move(first));
    return state;
}

} // namespace detail

/// Repeats `state = body(state, step)` while `cond(state)` holds, at most `max_steps` times, and gives the last state.
/// The host waits for `cond` before each step. A body that returns nothing changes the state in place. Each step is
/// one `fuse`.
template <detail::IterationState State, detail::Lambda Step, detail::Lambda Cond>
detail::StoredState<State> iterate(State first, std::int64_t max_steps, Step body, Cond cond) {
    detail::StoredState<State> state = detail::first_state("iterate", std::move(first), max_steps);
    for (std::int64_t step = 0; step < max_steps && static_cast<bool>(detail::call_on_state(cond, state)); ++step)
        fuse([&] { detail::take_step(body, state, step); });
    return state;
}

/// The same for exactly `steps` steps, which are all enqueued with no wait.
template <detail::IterationState State, detail::Lambda Step>
detail::StoredState<State> iterate(State first, std::int64_t steps, Step body) {
    return iterate(std::move(first), steps, std::move(body), [](const auto& /*state*/) { return true; });
}

} // namespace clcoll
