#pragma once

#include <clcoll/detail/core/iteration.hpp>
#include <clcoll/iterate.hpp>

#include <cstdint>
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

template <class State, class Step>
Iteration iteration_of(State& state, std::int64_t max_steps, Step& body) {
    Iteration iteration;
    list_parts(state, iteration);
    iteration.max_steps = max_steps;
    iteration.step = [&](NodePtr number) {
        take_step(body, state, CLScalar<std::int64_t>(FromNode{}, std::move(number)));
    };
    return iteration;
}

} // namespace detail

/// Gives the result of `iterate`, but records one step and repeats that without the host. The number of the step is a
/// `CLScalar<std::int64_t>`. The state must keep its shape, and `body` and `cond` must read nothing on the host.
template <detail::IterationState State, detail::Lambda Step, detail::Lambda Cond>
detail::StoredState<State> iterate_on_device(State first, std::int64_t max_steps, Step body, Cond cond) {
    detail::StoredState<State> state = detail::first_state("iterate_on_device", std::move(first), max_steps);
    detail::Iteration iteration = detail::iteration_of(state, max_steps, body);
    iteration.condition = [&] { return detail::scalar_node<bool>(detail::call_on_state(cond, state)); };
    detail::repeat(iteration);
    return state;
}

/// The same for exactly `steps` steps.
template <detail::IterationState State, detail::Lambda Step>
detail::StoredState<State> iterate_on_device(State first, std::int64_t steps, Step body) {
    detail::StoredState<State> state = detail::first_state("iterate_on_device", std::move(first), steps);
    detail::repeat(detail::iteration_of(state, steps, body));
    return state;
}

} // namespace clcoll
