#pragma once
// The pipelines of pipelines.hpp as ordinary loops, to check them against.

#include "particle.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace plain {

inline std::int64_t filtered_sum(int n) {
    std::int64_t total = 0;
    for (int i = 0; i < n; ++i) {
        const int x = i * 3 + 1;
        if (x % 7 < 3) total += x;
    }
    return total;
}

inline float cosine_ramp(int i) { return std::cos(static_cast<float>(i) / 100.0f) * 10 + static_cast<float>(i); }

inline bool is_odd(float v) { return static_cast<int>(v) % 2 == 1; }

inline std::vector<float> odd_cosines(int n) {
    std::vector<float> odd;
    odd.reserve(n);
    for (int i = 0; i < n; ++i) {
        const float v = cosine_ramp(i);
        if (is_odd(v)) odd.push_back(v);
    }
    return odd;
}

/// Devices round `cos` differently, so a value next to a whole number may rightly be kept or dropped.
inline bool are_odd_cosines(const std::vector<float>& values, int n) {
    std::size_t matched = 0;
    for (int i = 0; i < n; ++i) {
        const float expected = cosine_ramp(i);
        const float slack = 2 * std::numeric_limits<float>::epsilon() * (expected + 100);
        if (matched < values.size() && std::abs(values[matched] - expected) <= slack) {
            if (!is_odd(values[matched++])) return false;
        } else if (is_odd(expected - slack) && is_odd(expected + slack)) {
            return false;
        }
    }
    return matched == values.size();
}

inline void advance(std::vector<Particle>& particles, float dt) {
    for (Particle& p : particles) {
        if (p.x < 0 && p.v < 0) p.v = -p.v;
        p.x += p.v * dt;
    }
}

} // namespace plain
