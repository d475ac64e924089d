#include "harness/timing.hpp"

#include <algorithm>

namespace bench {
namespace {

constexpr double turn_microseconds = 5000;
constexpr int most_samples_per_turn = 100;

void take_turn(const std::function<void()>& function, const std::function<double()>& own_time, Timing& timing) {
    const auto run = [&] {
        const Clock::time_point start = Clock::now();
        function();
        ++timing.runs;
        return own_time ? own_time() : microseconds_since(start);
    };
    // No sample: it builds kernels, refills caches, and pays for the GPU's switch from the last library's context.
    const double warming = run();
    if (timing.runs == 1) timing.first_microseconds = warming;

    double elapsed = 0;
    for (int sample = 0; sample < most_samples_per_turn && elapsed < turn_microseconds; ++sample) {
        elapsed += timing.microseconds.emplace_back(run());
    }
}

} // namespace

double median(std::vector<double> samples) {
    std::ranges::sort(samples);
    return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

std::vector<Timing> time_in_turns(const std::vector<std::function<void()>>& functions, int turns,
                                  const std::vector<std::function<double()>>& own_times) {
    std::vector<Timing> timings(functions.size());
    for (int turn = 0; turn < turns; ++turn) {
        for (std::size_t i = 0; i < functions.size(); ++i)
            take_turn(functions[i], i < own_times.size() ? own_times[i] : nullptr, timings[i]);
    }
    return timings;
}

} // namespace bench
