// How time and device memory grow with size, measured on the benchmark's own rows.

#include "costs/costs.hpp"
#include "rows/rows.hpp"

#include <clcoll/clcoll.hpp>

#include <stdexcept>

namespace bench {
namespace {

struct Footprint {
    double microseconds;
    double peak_bytes;
};

/// Runs clcoll alone, in a new context so that the peak is this row's.
Footprint footprint_of(RowFunction race, std::uint32_t size, int turns) {
    const clcoll::Context context(clcoll::Context::current().devices());
    const clcoll::ScopedContext use(context);
    Libraries libraries;
    libraries.push_back(make_clcoll());
    const Measurement measurement = race({libraries, size, turns}).front();
    if (!measurement.fault.empty()) throw std::runtime_error("wrong result: " + measurement.fault);
    return {measurement.median_microseconds, static_cast<double>(context.stats().peak_bytes)};
}

/// Each round is four statements, which depend on each other in every way that the schedule tells apart.
Footprint footprint_of_scope(std::uint32_t statements) {
    const clcoll::Context context(clcoll::Context::current().devices());
    const clcoll::ScopedContext use(context);
    const auto run = [](std::uint32_t count) {
        clcoll::CLArray<unsigned> a(1000, 1U);
        clcoll::CLArray<unsigned> b = a;
        clcoll::fuse([&] {
            for (std::uint32_t k = 0; k < count; k += 4) {
                a += b;
                const clcoll::CLScalar<unsigned> top = a.max();
                b ^= top;
                a += b.reverse();
            }
        });
        a.wait();
    };
    run(256); // Builds the kernels.
    const Clock::time_point start = Clock::now();
    run(statements);
    return {microseconds_since(start), static_cast<double>(context.stats().peak_bytes)};
}

} // namespace

void measure_long_scopes(const Options& options, RowReport& row) {
    // Ten times the statements, and the growth of their logarithm.
    constexpr double n_log_n = 12.5;
    const Footprint shorter = footprint_of_scope(options.scaled(10'000));
    const Footprint longer = footprint_of_scope(options.scaled(100'000));
    row.findings = {{"growth of the time", longer.microseconds / shorter.microseconds, Bound::at_most, n_log_n},
                    {"growth of the device's memory", longer.peak_bytes / shorter.peak_bytes, Bound::at_most, 1}};
}

void measure_stream_memory(const Options& options, RowReport& row) {
    for (const std::uint32_t full_size : {1U << 10, 1U << 20, 1U << 25, 1U << 30}) {
        const std::uint32_t size = options.scaled(full_size);
        const double kibibytes = footprint_of(race_stream, size, 1).peak_bytes / 1024;
        row.findings.push_back({"KiB at " + std::to_string(size) + " elements", kibibytes, Bound::under, 1024});
    }
}

void measure_ten_times(const Options& options, RowReport& row) {
    constexpr double most_growth = 11;
    constexpr std::uint32_t past_the_cache = 1U << 25;
    const std::pair<std::string, RowFunction> races[] = {
        {"map", race_map}, {"dot", race_dot}, {"stream", race_stream}, {"compact", race_compact}};

    const std::uint32_t size = options.scaled(past_the_cache);
    row.size = size;
    for (const auto& [name, race] : races) {
        const Footprint base = footprint_of(race, size, options.repeats);
        const Footprint tenfold = footprint_of(race, 10 * size, options.repeats);
        const double memory_growth = std::max(tenfold.peak_bytes, 1.0) / std::max(base.peak_bytes, 1.0);
        row.findings.push_back(
            {name + ": growth in time", tenfold.microseconds / base.microseconds, Bound::at_most, most_growth});
        row.findings.push_back({name + ": growth in memory", memory_growth, Bound::at_most, most_growth});
    }
}

} // namespace bench
