// The rows of maps, filters and sums.

#include "rows/cosines.hpp"
#include "rows/rows.hpp"
#include "rows/workloads.hpp"

namespace bench {
namespace {

HostArray<float> random_odd_floats(std::uint32_t n, std::uint32_t column) {
    return {n, [column](std::uint32_t i) { return random_odd(i, column); }};
}

} // namespace

std::vector<Measurement> race_cosine(const Race& race) {
    // Ascending numbers keep the branches in the host's cosine predictable, which favours the peers.
    const HostArray<std::int32_t> numbers(race.size, [](std::uint32_t i) { return static_cast<std::int32_t>(i); });
    return run_race(race, [&](Library& library) { return library.cosine(numbers); }, expect_cosines(race.size));
}

std::vector<Measurement> race_map(const Race& race) {
    const HostArray<float> b(race.size, [](std::uint32_t i) { return random_fraction(i, 0); });
    // Doubling is exact, so a fused multiply-add gives the same bits.
    const auto a = [&](std::uint32_t i, std::int64_t /*runs*/) { return b[i] * 2 + 1; };
    return run_race(race, [&](Library& library) { return library.map(b); }, expect_array(race.size, a));
}

std::vector<Measurement> race_axpy(const Race& race) {
    const HostArray<float> a = random_odd_floats(race.size, 0);
    const HostArray<float> b = random_odd_floats(race.size, 1);
    const HostArray<float> c = random_odd_floats(race.size, 2);
    const HostArray<float> d = random_odd_floats(race.size, 3);
    const auto updated = [&](std::uint32_t i, std::int64_t runs) {
        return a[i] + static_cast<float>(runs) * (b[i] + c[i] * d[i]);
    };
    return run_race(race, [&](Library& library) { return library.axpy(a, b, c, d); }, expect_array(race.size, updated));
}

std::vector<Measurement> race_dot(const Race& race) {
    const HostArray<float> a = random_odd_floats(race.size, 0);
    const HostArray<float> b = random_odd_floats(race.size, 1);
    const auto total = sum_over_indices<double>(race.size, [&](std::uint32_t i) { return a[i] * b[i]; });
    return run_race(race, [&](Library& library) { return library.dot(a, b); }, expect_value(total));
}

std::vector<Measurement> race_stream(const Race& race) {
    const auto total = sum_over_indices<std::uint64_t>(race.size, [](std::uint32_t i) {
        const std::uint32_t x = mix(i);
        return x % 3 == 0 ? x : 0;
    });
    return run_race(race, [&](Library& library) { return library.stream(race.size); }, expect_value(total));
}

std::vector<Measurement> race_compact(const Race& race) {
    const HostArray<std::uint32_t> values(race.size, [](std::uint32_t i) { return mix(i); });
    HostArray<std::uint32_t> odd(race.size);
    std::size_t kept = 0;
    for (std::uint32_t i = 0; i < race.size; ++i) {
        odd.data()[kept] = values[i];
        kept += values[i] % 2;
    }
    const auto survivor = [&](std::uint32_t i, std::int64_t /*runs*/) { return odd[i]; };
    return run_race(race, [&](Library& library) { return library.compact(values); }, expect_array(kept, survivor));
}

std::vector<Measurement> race_query(const Race& race) {
    const auto total = sum_over_indices<double>(race.size, [](std::uint32_t i) {
        const Record record = random_record(i);
        return in_region(record) ? record.mass * record.speed : 0.0F;
    });
    return run_race(race, [&](Library& library) { return library.query(race.size); }, expect_value(total));
}

} // namespace bench
