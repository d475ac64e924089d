#pragma once
// A function that takes a function and returns another, which runs on the host or as a kernel.

#include <clcoll/clcoll.hpp>

#include <iomanip>
#include <iostream>

namespace integrator {

using namespace clcoll;

/// The integral of `f` between two bounds, by the midpoint rule, in strips no wider than `step`.
inline CLFunction<double(double, double)> make_integrator(double step, const CLFunction<double(double)>& f) {
    // Captured by value, as the result outlives this call.
    return [step, f](auto from, auto to) {
        const auto strips = max(cast<int>(ceil(abs(to - from) / step)), 1);
        const auto width = (to - from) / strips;
        return loop(strips).map([&](auto k) { return f(from + (k + 0.5) * width); }).sum() * width;
    };
}

inline bool run() {
    if (!Context::current().devices().front().has_fp64()) {
        std::cout << "skipped: this device has no double\n";
        return true;
    }
    const CLFunction<double(double)> cubic = [](auto x) { return 1 + 2 * x + 3 * x * x + 2 * x * x * x; };
    const double exact = 6109.09375;

    bool correct = true;
    for (const double step : {0.5, 0.05, 0.005, 0.0005}) {
        const auto integrate = make_integrator(step, cubic);
        const double on_host = integrate(0.5, 10.0);
        const double on_device = integrate.compile()(0.5, 10.0);
        std::cout << std::setprecision(10) << "step " << step << ": " << on_host << " called directly, " << on_device
                  << " compiled\n";

        // For a cubic, the rule falls short by step^2 (f'(to) - f'(from)) / 24, which here is 27.3 step^2.
        const double tolerance = 28 * step * step;
        correct &= abs(on_host - exact) < tolerance && abs(on_device - exact) < tolerance;
    }
    std::cout << "exact: " << exact << '\n';
    return correct;
}

} // namespace integrator
