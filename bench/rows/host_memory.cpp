// The rows that start or end in a std::vector.

#include "rows/cosines.hpp"
#include "rows/rows.hpp"
#include "rows/workloads.hpp"

#include <algorithm>

namespace bench {
namespace {

/// Not a `HostArray`: its huge pages and alignment would make copies quicker than a user's are.
template <class Generate>
auto make_vector(std::uint32_t n, const Generate& element_at) {
    std::vector<decltype(element_at(n))> elements(n);
    for_each_index(n, [&](std::uint32_t i) { elements[i] = element_at(i); });
    return elements;
}

std::vector<float> random_fractions(std::uint32_t n) {
    return make_vector(n, [](std::uint32_t i) { return random_fraction(i, 0); });
}

/// Times `calls` runs in each sample, so that reading the clock does not count, and reports the time of one.
template <class Enter, class... Rules>
std::vector<Measurement> run_race_in_batches(const Race& race, std::uint32_t calls, const Enter& enter,
                                             const Expected<Rules...>& expected) {
    const auto enter_batch = [&](Library& library) {
        auto contender = enter(library);
        if (contender.run) {
            contender.run = [calls, once = std::move(contender.run)] {
                for (std::uint32_t call = 0; call < calls; ++call) once();
            };
        }
        return contender;
    };
    std::vector<Measurement> measurements = run_race(race, enter_batch, expected);
    for (Measurement& measurement : measurements) measurement.median_microseconds /= calls;
    return measurements;
}

std::vector<Measurement> race_copy(const Race& race, Contender<float> (Library::*copy)(const std::vector<float>&)) {
    const std::vector<float> values = random_fractions(race.size);
    const auto same = [&](std::uint32_t i, std::int64_t /*runs*/) { return values[i]; };
    return run_race(race, [&](Library& library) { return (library.*copy)(values); }, expect_array(race.size, same));
}

} // namespace

std::vector<Measurement> race_host_map(const Race& race) {
    const std::vector<float> b = random_fractions(race.size);
    const auto a = [&](std::uint32_t i, std::int64_t /*runs*/) { return b[i] * 2 + 1; };
    return run_race(race, [&](Library& library) { return library.host_map(b); }, expect_array(race.size, a));
}

std::vector<Measurement> race_host_cosine(const Race& race) {
    constexpr std::uint32_t elements_per_sample = 100'000;
    const auto numbers = make_vector(race.size, [](std::uint32_t i) { return static_cast<std::int32_t>(i); });
    return run_race_in_batches(
        race, std::max(1U, elements_per_sample / race.size),
        [&](Library& library) { return library.host_cosine(numbers); }, expect_cosines(race.size));
}

std::vector<Measurement> race_host_reduce(const Race& race) {
    const std::vector<float> values = make_vector(race.size, [](std::uint32_t i) { return random_odd(i, 0); });
    const auto total = sum_over_indices<double>(race.size, [&](std::uint32_t i) { return values[i]; });
    return run_race(race, [&](Library& library) { return library.host_reduce(values); }, expect_value(total));
}

std::vector<Measurement> race_upload(const Race& race) { return race_copy(race, &Library::to_device); }

std::vector<Measurement> race_download(const Race& race) { return race_copy(race, &Library::to_host); }

} // namespace bench
