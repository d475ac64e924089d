#pragma once

#include <vector>

struct Particle {
    float x, v, mass;

    bool operator==(const Particle&) const = default;
};

/// With this step and the particles below nothing is ever rounded, so every device gives the same bits.
inline constexpr float time_step = 1.0f / 16;

inline std::vector<Particle> particles_near_the_wall(int n) {
    std::vector<Particle> particles;
    particles.reserve(n);
    for (int i = 0; i < n; ++i) {
        particles.push_back({.x = static_cast<float>(i % 101 - 10) / 32,
                             .v = static_cast<float>(i % 17 - 8) / 2,
                             .mass = static_cast<float>(i % 5 + 1)});
    }
    return particles;
}
