#pragma once
// Many hill climbers search for the inverse of a 2 by 2 matrix. One kernel takes every step of every climber, with
// random numbers made on the device, and stores only the last matrices.

#include <clcoll/clcoll.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <iostream>
#include <vector>

namespace hill_climbers {

using namespace clcoll;

using Matrix = std::array<float, 4>;

/// The squared distance of `a * x` from the identity. Plain `for` loops are unrolled.
auto cost(const Matrix& a, const auto& x) {
    Expr<float> total = 0;
    for (std::size_t i = 0; i < 2; ++i) {
        for (std::size_t j = 0; j < 2; ++j) {
            const auto error = a[2 * i] * x[j] + a[2 * i + 1] * x[2 + j] - (i == j);
            total += error * error;
        }
    }
    return total;
}

inline CLArray<Matrix> climb(const Matrix& a, int climbers, int steps, int seed) {
    return iota(climbers).map([&](auto climber) {
        return loop(steps).fold(Matrix{}, [&](auto x, auto step) {
            // Nudge one entry, by less as time passes. Each draw has a number of its own.
            const auto entry = cast<int>(4 * uniform_at<float>(seed, climber, 2 * step));
            const auto nudge = normal_at<float>(seed, climber, 2 * step + 1) * exp(-8.0f * step / steps);
            auto nudged = x;
            for (int k = 0; k < 4; ++k) nudged[k] += select(entry == k, nudge, 0.0f);
            return cost(a, nudged) < cost(a, x) ? nudged : x;
        });
    });
}

inline bool run() {
    const Matrix a{3, -1, 2, 1};
    const Matrix inverse{0.2f, 0.2f, -0.4f, 0.6f};
    const int climbers = 1000, steps = 2000;

    const std::vector<Matrix> found = climb(a, climbers, steps, 42).to_vector();

    std::cout << "the first of " << climbers << " climbers after " << steps << " steps:";
    for (const float entry : found.at(0)) std::cout << ' ' << entry;
    std::cout << '\n';

    // All reach the inverse, each by a way of its own.
    bool correct = found.size() == climbers && found.front() != found.back();
    for (const Matrix& x : found)
        for (std::size_t k = 0; k < 4; ++k) correct &= std::abs(x[k] - inverse[k]) < 1e-3f;
    return correct;
}

} // namespace hill_climbers
