#include "support/checks.hpp"

#include <clcoll/interop/odeint.hpp>

#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/integrate/integrate_const.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

TEST_CASE("odeint's steppers take an array as their state", "[odeint]") {
    namespace odeint = boost::numeric::odeint;
    using State = clcoll::CLArray<double>;
    const State rates{0.5, 1, 4};
    const auto decay = [&](const State& x, State& slope, double /*time*/) { slope = -rates * x; };
    const auto error_of = [&](const State& x) { return abs(x - exp(-rates)).max().get(); };

    State x(3, 1.0);
    const test::Meter meter;
    odeint::integrate_const(odeint::runge_kutta4<State>(), decay, x, 0.0, 1.0, 1.0 / 64);
    CHECK(meter(&clcoll::Stats::bytes_downloaded) == 0);
    CHECK(error_of(x) < 1e-7);

    x = 1.0;
    odeint::integrate_adaptive(odeint::make_controlled<odeint::runge_kutta_dopri5<State>>(1e-10, 1e-10), decay, x, 0.0,
                               1.0, 0.5);
    CHECK(error_of(x) < 1e-9);

    x = 1.0;
    odeint::integrate_adaptive(odeint::make_dense_output<odeint::runge_kutta_dopri5<State>>(1e-10, 1e-10), decay, x,
                               0.0, 1.0, 0.5);
    CHECK(error_of(x) < 1e-9);
}

TEST_CASE("a state may be a matrix of floats", "[odeint]") {
    namespace odeint = boost::numeric::odeint;
    using State = clcoll::CLArray<float, 2>;
    State x({2, 3}, 1);
    const auto grow = [](const State& now, State& slope, float /*time*/) { slope = now; };
    odeint::integrate_adaptive(odeint::make_controlled<odeint::runge_kutta_dopri5<State, float>>(1e-6F, 1e-6F), grow, x,
                               0.0F, 1.0F, 0.1F);
    CHECK(test::is_close(x(1, 2).get(), std::exp(1.0), 1e-5));
}

TEST_CASE("a slope of another shape is refused", "[odeint]") {
    using State = clcoll::CLArray<float, 2>;
    State x({1, 2}, 1);
    const auto too_tall = [](const State& /*now*/, State& slope, float /*time*/) { slope = State({2, 2}, 1); };
    boost::numeric::odeint::runge_kutta4<State, float> stepper;
    CHECK_ERROR(clcoll::UsageError, "slope (1, 2) (2, 2)", stepper.do_step(too_tall, x, 0.0F, 1.0F));
    CHECK_RESULT(x, {1, 1});
}
