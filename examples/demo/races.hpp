#pragma once
// Each opening pipeline against its plain loop.

#include "opening_pipelines/pipelines.hpp"
#include "opening_pipelines/plain.hpp"
#include "stopwatch.hpp"

#include <cstdint>
#include <string_view>
#include <vector>

namespace demo {

struct Race {
    std::string_view name;
    int elements;
    double clcoll_ms;
    double plain_ms;
    bool results_agree;
};

inline Race race_filtered_sum(int n) {
    // Every run's result is kept, or the compiler could skip the plain loop.
    std::vector<std::int64_t> totals;
    std::vector<std::int64_t> expected;
    const double clcoll_ms = warm_milliseconds([&] { totals.push_back(pipelines::filtered_sum(n)); });
    const double plain_ms = warm_milliseconds([&] { expected.push_back(plain::filtered_sum(n)); });
    return {"iota, map, filter, sum", n, clcoll_ms, plain_ms, totals == expected};
}

inline Race race_odd_cosines(int n) {
    std::vector<float> odd;
    std::vector<float> plain_odd;
    const double clcoll_ms = warm_milliseconds([&] { odd = pipelines::odd_cosines(n); });
    const double plain_ms = warm_milliseconds([&] { plain_odd = plain::odd_cosines(n); });
    const bool agree = plain::are_odd_cosines(odd, n) && plain::are_odd_cosines(plain_odd, n);
    return {"cos, index, filter, to_vector", n, clcoll_ms, plain_ms, agree};
}

inline Race race_particles(int n) {
    std::vector<Particle> expected = particles_near_the_wall(n);
    clcoll::CLArray<Particle> particles = expected;
    const double clcoll_ms = warm_milliseconds([&] {
        pipelines::advance(particles, time_step);
        particles.wait();
    });
    const double plain_ms = warm_milliseconds([&] { plain::advance(expected, time_step); });
    return {"particle step, on the device", n, clcoll_ms, plain_ms, particles.to_vector() == expected};
}

} // namespace demo
