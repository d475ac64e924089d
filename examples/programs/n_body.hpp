#pragma once
// Gravity in a plane: each body sums the pull of all the others, in a loop inside one map.

#include <clcoll/clcoll.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <random>
#include <utility>
#include <vector>

namespace n_body {

using namespace clcoll;

struct Body {
    float x, y, vx, vy, mass;
};
CLCOLL_STRUCT(Body, x, y, vx, vy, mass);

constexpr float dt = 0.02f;
constexpr float softening = 0.01f; // Keeps close pairs finite, and a body's pull on itself zero.

inline CLArray<Body> simulate(const CLArray<Body>& start, int steps) {
    return iterate(start, steps, [](const CLArray<Body>& bodies, auto /*step*/) {
        return bodies.map([&](auto b) {
            const auto pull = [&](auto other) {
                const auto dx = other.x - b.x, dy = other.y - b.y;
                const auto r2 = dx * dx + dy * dy + softening;
                const auto strength = other.mass / (r2 * sqrt(r2));
                return std::pair(dx * strength, dy * strength);
            };
            const auto [ax, ay] = loop(bodies).map(pull).sum();
            const auto vx = b.vx + ax * dt, vy = b.vy + ay * dt;
            return make<Body>(b.x + vx * dt, b.y + vy * dt, vx, vy, b.mass);
        });
    });
}

inline void plain_step(std::vector<Body>& bodies) {
    for (Body& b : bodies) {
        for (const Body& other : bodies) {
            const float dx = other.x - b.x, dy = other.y - b.y;
            const float kick = dt * other.mass * std::pow(dx * dx + dy * dy + softening, -1.5f);
            b.vx += dx * kick;
            b.vy += dy * kick;
        }
    }
    for (Body& b : bodies) b = {b.x + b.vx * dt, b.y + b.vy * dt, b.vx, b.vy, b.mass};
}

inline bool run() {
    const int n = 500, steps = 5;
    std::mt19937 generator(1);
    std::uniform_real_distribution<float> unit(0, 1);
    std::vector<Body> expected(n);
    for (Body& b : expected) b = {unit(generator), unit(generator), 0, 0, unit(generator) / n};

    const std::vector<Body> bodies = simulate(expected, steps).to_vector();
    std::cout << "after " << steps << " steps, the first of " << n << " bodies is at (" << bodies.at(0).x << ", "
              << bodies.at(0).y << ")\n";

    for (int step = 0; step < steps; ++step) plain_step(expected);
    const auto is_close = [](const Body& a, const Body& b) {
        return std::hypot(a.x - b.x, a.y - b.y) < 1e-5f && std::hypot(a.vx - b.vx, a.vy - b.vy) < 1e-5f;
    };
    return std::ranges::equal(bodies, expected, is_close);
}

} // namespace n_body
