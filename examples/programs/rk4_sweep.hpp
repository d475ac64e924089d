#pragma once
// A parameter sweep: x' = -kx is solved for many k at once, each by its own Runge-Kutta loop.

#include <clcoll/clcoll.hpp>

#include <cmath>
#include <cstddef>
#include <iostream>
#include <vector>

namespace rk4_sweep {

using namespace clcoll;

/// x at `duration`, where x' = slope(x) and x starts as `start`.
auto rk4(const auto& slope, float start, float duration, int steps) {
    const float h = duration / static_cast<float>(steps);
    return loop(steps).fold(start, [&](auto x, auto /*step*/) {
        const auto k1 = slope(x);
        const auto k2 = slope(x + h / 2 * k1);
        const auto k3 = slope(x + h / 2 * k2);
        const auto k4 = slope(x + h * k3);
        return x + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4);
    });
}

inline bool run() {
    const CLArray<float> rates = iota(4096) / 1024.0f;
    const std::vector<float> ends =
        rates.map([](auto k) { return rk4([&](auto x) { return -k * x; }, 1, 1, 64); }).to_vector();

    std::cout << "x(1) for " << ends.size() << " values of k: " << ends.at(1024) << " for k = 1, " << ends.at(2048)
              << " for k = 2\n";
    bool correct = true;
    for (std::size_t i = 0; i < ends.size(); ++i)
        correct &= std::abs(ends[i] - std::exp(-static_cast<double>(i) / 1024)) < 2e-6;
    return correct;
}

} // namespace rk4_sweep
