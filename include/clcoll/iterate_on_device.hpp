#pragma once

#include <clcoll/detail/core/iteration.hpp>
#include <clcoll/iterate.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <tuple>
#include <utility>

namespace clcoll {

namespace detail {

template <class State>
void list_parts(State& state, Iteration& iteration) {
    if constexpr (is_tuple<State>) {
        std::apply([&](auto&... parts) { (list_parts(parts, iteration), ...); }, state);
    } else if constexpr (DeviceScalar<State>) {
        iteration.state.push_back({&clcoll_storage(state), nullptr});
    } else {
        iteration.state.push_back({&clcoll_storage(state), [&state] { return Extents(state.shape()); }});
    }
}

/// `cond` is one function, or none.
template <class State, class Step, class... Cond>
StoredState<State> repeat_steps(State first, std::int64_t max_steps, Step& body, Cond&... cond) {
    // Away from the stack, where its changes would be taken for those of a captured variable.
    const auto state =
        std::make_unique<StoredState<State>>(first_state("iterate_on_device", std::move(first), max_steps));
    Iteration iteration;
    list_parts(*state, iteration);
    iteration.max_steps = max_steps;
    iteration.step = [&](NodePtr number) {
        take_step(body, *state, CLScalar<std::int64_t>(FromNode{}, std::move(number)));
    };
    if constexpr (sizeof...(Cond) > 0)
        iteration.condition = [&] { return scalar_node<bool>(call_on_state(cond..., *state)); };
    iteration.closures = {std::as_bytes(std::span(&body, 1)), std::as_bytes(std::span(&cond, 1))...};
    repeat(iteration);
    return std::move(*state);
}

} // namespace detail

/// Gives the result of `iterate`, but records one step and repeats that without the host. The number of the step is a
/// `CLScalar<std::int64_t>`. The state must keep its shape, and `body` and `cond` must read nothing on the host.
template <detail::IterationState State, detail::Lambda Step, detail::Lambda Cond>
detail::StoredState<State> iterate_on_device(State first, std::int64_t max_steps, Step body, Cond cond) {
    return detail::repeat_steps(std::move(first), max_steps, body, cond);
}

/// The same for exactly `steps` steps.
template <detail::IterationState State, detail::Lambda Step>
detail::StoredState<State> iterate_on_device(State first, std::int64_t steps, Step body) {
    return detail::repeat_steps(std::move(first), steps, body);
}

} // namespace clcoll
