#pragma once
// Three first pipelines. plain.hpp has the same three as ordinary loops.

#include "particle.hpp"

#include <clcoll/clcoll.hpp>

#include <cstdint>
#include <vector>

// Three buffers; a kernel touches only those it uses.
CLCOLL_STRUCT(Particle, x, v, mass);

namespace pipelines {

using namespace clcoll;

/// One pass, and no temporary array.
inline std::int64_t filtered_sum(int n) {
    const auto f = [](auto x) { return x * 3 + 1; };
    const auto g = [](auto x) { return x % 7 < 3; };
    return iota(n).map(f).filter(g).sum();
}

inline std::vector<float> odd_cosines(int n) {
    // Enqueued: the host does not wait until it asks for the values.
    const CLArray<float> odd = iota(n)
                                   .map([](auto x) { return cos(x / 100.0f); })
                                   .zip_with_index()
                                   .map([](auto c, auto i) { return c * 10 + i; })
                                   .filter([](auto v) { return cast<int>(v) % 2 == 1; });
    return odd.to_vector();
}

inline void advance(CLArray<Particle>& particles, float dt) {
    particles = particles.map([dt](auto p) {
        if (p.x < 0 && p.v < 0) p.v = -p.v; // A plain C++ if.
        p.x += p.v * dt;
        return p;
    });
}

} // namespace pipelines
