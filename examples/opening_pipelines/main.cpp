// Runs the pipelines of pipelines.hpp and checks each against plain C++.

#include "pipelines.hpp"
#include "plain.hpp"

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <vector>

namespace {

constexpr int n = 100000;

bool report(bool correct) {
    std::cout << (correct ? ": as in plain C++\n" : ": WRONG\n");
    return correct;
}

bool check_filtered_sum() {
    const std::int64_t total = pipelines::filtered_sum(n);
    std::cout << "filtered sum " << total;
    return report(total == plain::filtered_sum(n));
}

bool check_odd_cosines() {
    const std::vector<float> odd = pipelines::odd_cosines(n);
    std::cout << "odd cosines " << odd.at(0) << ", " << odd.at(1) << ", " << odd.at(2) << ", ...";
    return report(plain::are_odd_cosines(odd, n));
}

bool check_particles() {
    const int steps = 20;
    std::vector<Particle> expected = particles_near_the_wall(n);
    clcoll::CLArray<Particle> particles = expected;
    for (int step = 0; step < steps; ++step) {
        pipelines::advance(particles, time_step);
        plain::advance(expected, time_step);
    }
    std::cout << n << " particles after " << steps << " steps";
    return report(particles.to_vector() == expected);
}

} // namespace

int main() {
    bool correct = check_filtered_sum();
    correct &= check_odd_cosines();
    correct &= check_particles();
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
