#pragma once
// Times the libraries' forms of one row against each other, then checks every element that each produced.

#include "harness/host_array.hpp"
#include "harness/report.hpp"
#include "harness/timing.hpp"
#include "libraries/library.hpp"

#include <cmath>
#include <limits>
#include <sstream>

namespace bench {

struct Race {
    /// clcoll comes first.
    const Libraries& libraries;
    std::uint32_t size;
    int turns;
};

/// The right result: `size` elements, where `at(i, runs)` is element `i` after that many runs. A float may be
/// off by `tolerance_at(i)`.
template <class ElementAt, class ToleranceAt>
struct Expected {
    std::size_t size;
    ElementAt at;
    ToleranceAt tolerance_at;
};

template <class ElementAt, class ToleranceAt>
Expected(std::size_t, ElementAt, ToleranceAt) -> Expected<ElementAt, ToleranceAt>;

template <class ElementAt>
auto expect_array(std::size_t size, ElementAt at, double tolerance = 0) {
    return Expected{size, at, [tolerance](std::uint32_t /*i*/) { return tolerance; }};
}

template <class T>
auto expect_value(T value, double tolerance = 0) {
    return expect_array(1, [value](std::uint32_t /*i*/, std::int64_t /*runs*/) { return value; }, tolerance);
}

/// Empty if the result is right, else its first fault.
template <class T, class... Rules>
std::string find_fault(const Contender<T>& contender, std::int64_t runs, const Expected<Rules...>& expected) {
    HostArray<T> actual(expected.size);
    const std::size_t size = contender.fetch(actual.data(), expected.size);
    if (size != expected.size) return std::to_string(size) + " elements, not " + std::to_string(expected.size);

    const std::size_t wrong = find_index(size, [&](std::uint32_t i) {
        if constexpr (std::is_floating_point_v<T>) {
            return !(std::abs(actual[i] - expected.at(i, runs)) <= expected.tolerance_at(i)); // NaN is wrong too.
        } else {
            return actual[i] != expected.at(i, runs);
        }
    });
    if (wrong == size) return {};

    std::ostringstream fault;
    fault.precision(std::numeric_limits<T>::max_digits10);
    fault << "element " << wrong << " is " << actual[wrong] << ", not "
          << expected.at(static_cast<std::uint32_t>(wrong), runs);
    return fault.str();
}

/// A contender with its own check, so that those timed together need not compute the same thing.
struct Entry {
    std::string name;
    std::function<void()> run;
    std::function<double()> own_time;
    std::function<std::string(std::int64_t runs)> find_fault;
};

template <class T, class... Rules>
Entry make_entry(std::string name, Contender<T> contender, const Expected<Rules...>& expected) {
    std::function<void()> run = std::exchange(contender.run, nullptr);
    std::function<double()> own_time = contender.own_time;
    return {std::move(name), std::move(run), std::move(own_time),
            [contender = std::move(contender), expected](std::int64_t runs) {
                return find_fault(contender, runs, expected);
            }};
}

inline std::vector<Measurement> measure(const std::vector<Entry>& entries, int turns) {
    std::vector<std::function<void()>> runs;
    std::vector<std::function<double()>> own_times;
    for (const Entry& entry : entries) {
        runs.emplace_back(std::cref(entry.run));
        own_times.push_back(entry.own_time);
    }
    const std::vector<Timing> timings = time_in_turns(runs, turns, own_times);

    std::vector<Measurement> measurements;
    measurements.reserve(entries.size());
    for (std::size_t i = 0; i < entries.size(); ++i) {
        measurements.push_back({.library = entries[i].name,
                                .median_microseconds = median(timings[i].microseconds),
                                .samples = timings[i].microseconds.size(),
                                .first_microseconds = timings[i].first_microseconds,
                                .fault = entries[i].find_fault(timings[i].runs)});
    }
    return measurements;
}

/// `enter(library)` gives that library's contender.
template <class Enter, class... Rules>
std::vector<Entry> enter_libraries(const Race& race, const Enter& enter, const Expected<Rules...>& expected) {
    std::vector<Entry> entries;
    for (const std::unique_ptr<Library>& library : race.libraries) {
        auto contender = enter(*library);
        if (contender.run) entries.push_back(make_entry(library->name(), std::move(contender), expected));
    }
    return entries;
}

template <class Enter, class... Rules>
std::vector<Measurement> run_race(const Race& race, const Enter& enter, const Expected<Rules...>& expected) {
    return measure(enter_libraries(race, enter, expected), race.turns);
}

} // namespace bench
