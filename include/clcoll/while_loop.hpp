#pragma once

#include <clcoll/detail/lambda.hpp>

namespace clcoll {

/// Runs `state = body(state)` for as long as `cond(state)` holds, and gives the last state as `Expr`s.
template <detail::ValueOperand State, detail::Lambda Cond, detail::Lambda Step>
auto while_loop(const State& state, const Cond& cond, const Step& body) {
    using T = detail::Plain<State>;
    static_assert(!detail::drops_fractions<detail::ResultOf<Step, T>, T>(),
                  "clcoll: the body of while_loop gives a float where the state has an integer; start it from 0.0f "
                  "instead of 0");
    const auto test = [&](const detail::Value* in, detail::Value* out) { detail::body_of<bool, T>(cond)(in + 1, out); };
    const auto step = [&](const detail::Value* in, detail::Value* out) { detail::body_of<T, T>(body)(in + 1, out); };
    const detail::Body test_body(test);
    auto values = detail::values_of_element<T>(state);
    detail::run_loop(nullptr, values, &test_body, detail::Body(step));
    return detail::element_of_values<T>(values.data());
}

} // namespace clcoll
