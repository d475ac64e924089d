// The host's time for a pipeline whose kernel is already built: tracing, planning, look-up and bookkeeping.

#include "costs/costs.hpp"
#include "costs/driver_clock.hpp"

#include <clcoll/clcoll.hpp>

#include <stdexcept>

namespace bench {
namespace {

constexpr double target_microseconds = 1.5;
constexpr int runs_per_repeat = 200;
constexpr int length = 1024;

constexpr auto scale = [](auto x) { return x * 3 + 1; };
constexpr auto is_even = [](auto x) { return (x & 1) == 0; };
constexpr auto square = [](auto x) { return x * x; };

std::int64_t expected_total() {
    std::int64_t total = 0;
    for (int i = 0; i < length; ++i) total += is_even(scale(i)) ? square(scale(i)) : 0;
    return total;
}

clcoll::CLScalar<std::int64_t> pipeline(const clcoll::CLArray<int>& a) {
    return a.map(scale).filter(is_even).map(square).sum();
}

void check_total(std::int64_t total) {
    static const std::int64_t expected = expected_total();
    if (total != expected)
        throw std::runtime_error("the sum is " + std::to_string(total) + ", not " + std::to_string(expected));
}

/// With no wait between pipelines, as when the host's time is what limits a program.
double back_to_back(const clcoll::CLArray<int>& a, const DriverClock& clock, int repeats) {
    std::vector<double> samples;
    std::vector<clcoll::CLScalar<std::int64_t>> sums(runs_per_repeat);
    for (int repeat = 0; repeat < repeats; ++repeat) {
        for (clcoll::CLScalar<std::int64_t>& sum : sums) {
            const HostTime start = HostTime::now();
            sum = pipeline(a);
            samples.push_back(clock.microseconds_between(start, HostTime::now()));
        }
        for (const clcoll::CLScalar<std::int64_t>& sum : sums) check_total(sum.get());
    }
    return median(std::move(samples));
}

} // namespace

void measure_host_time(const Options& options, RowReport& row) {
    const clcoll::CLArray<int> a = clcoll::iota(0, length);
    const DriverClock clock;

    std::vector<double> until_enqueued;
    std::vector<double> until_read;
    // The first runs build the kernel and fill the pool; the median ignores them.
    for (int run = 0; run < options.repeats * runs_per_repeat; ++run) {
        HostTime enqueued{};
        std::int64_t total = 0;
        const HostTime start = HostTime::now();
        {
            const clcoll::CLScalar<std::int64_t> sum = pipeline(a);
            enqueued = HostTime::now();
            total = sum.get();
        }
        const HostTime end = HostTime::now();

        check_total(total);
        if (end.driver_calls == start.driver_calls) throw std::runtime_error("no OpenCL call was intercepted");
        until_enqueued.push_back(clock.microseconds_between(start, enqueued));
        until_read.push_back(until_enqueued.back() + clock.microseconds_between(enqueued, end));
    }
    row.findings = {
        {"microseconds each, back to back", back_to_back(a, clock, options.repeats), Bound::at_most,
         target_microseconds},
        {"microseconds until enqueued, after a wait", median(until_enqueued), Bound::at_most, target_microseconds},
        {"microseconds until read and released", median(until_read), Bound::at_most, target_microseconds}};
}

} // namespace bench
