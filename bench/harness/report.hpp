#pragma once
// What the programs find, and its two forms: a table and JSON.

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace bench {

enum class DeviceClass : std::uint8_t { gpu, cpu };

inline const char* name_of(DeviceClass device_class) { return device_class == DeviceClass::gpu ? "GPU" : "CPU"; }

struct DeviceDescription {
    std::string name;
    std::string platform;
    std::string driver_version;
    int compute_units;
    DeviceClass device_class;
};

struct Measurement {
    std::string library;
    double median_microseconds = 0;
    std::size_t samples = 0;
    /// 0 if it was not timed.
    double first_microseconds = 0;
    /// Empty if the result was right.
    std::string fault = {};
};

enum class Bound : std::uint8_t { at_most, at_least, under };

/// A figure beside its target.
struct Finding {
    std::string what;
    /// Empty if it could not be measured.
    std::optional<double> value;
    Bound bound;
    double target;
};

struct RowReport {
    std::string name;
    std::string work;
    /// Elements, or 0 if the row has no one size.
    std::int64_t size = 0;
    /// clcoll's comes first.
    std::vector<Measurement> measurements = {};
    std::vector<Finding> findings = {};
    /// Why the row stopped, if it did.
    std::string error = {};
};

struct Report {
    DeviceDescription device;
    int repeats;
    double scale;
    std::vector<RowReport> rows = {};
};

/// "met", "missed" or "not measured".
inline const char* verdict_on(const Finding& finding) {
    if (!finding.value) return "not measured";
    const double value = *finding.value;
    const bool met = finding.bound == Bound::at_most    ? value <= finding.target
                     : finding.bound == Bound::at_least ? value >= finding.target
                                                        : value < finding.target;
    return met ? "met" : "missed";
}

inline const char* symbol_of(Bound bound) {
    return bound == Bound::at_most ? "<=" : bound == Bound::at_least ? ">=" : "<";
}

/// GPU rows compare times, so lower is better. CPU rows compare speeds, so higher is.
inline double ratio(DeviceClass device_class, double clcoll_time, double peer_time) {
    return device_class == DeviceClass::gpu ? clcoll_time / peer_time : peer_time / clcoll_time;
}

void print_heading(std::ostream& out, const Report& report);
void print_row(std::ostream& out, const RowReport& row, DeviceClass device_class);
void write_json(std::ostream& out, const Report& report);

} // namespace bench
