// The report as JSON.

#include "harness/report.hpp"

#include <nlohmann/json.hpp>

#include <ostream>

namespace bench {

using Json = nlohmann::ordered_json;

// nlohmann finds these by argument-dependent lookup, which skips an unnamed namespace.

static void to_json(Json& json, const Measurement& measurement) {
    json = {{"library", measurement.library},
            {"median_us", measurement.median_microseconds},
            {"samples", measurement.samples},
            {"correct", measurement.fault.empty()}};
    if (measurement.first_microseconds > 0) json["first_us"] = measurement.first_microseconds;
    if (!measurement.fault.empty()) json["fault"] = measurement.fault;
}

static void to_json(Json& json, const Finding& finding) {
    json = {{"what", finding.what},
            {"value", finding.value ? Json(*finding.value) : Json()},
            {"bound", symbol_of(finding.bound)},
            {"target", finding.target},
            {"verdict", verdict_on(finding)}};
}

static void to_json(Json& json, const RowReport& row) {
    json = {{"name", row.name}, {"work", row.work}};
    if (row.size > 0) json["size"] = row.size;
    json["times"] = row.measurements;
    json["targets"] = row.findings;
    if (!row.error.empty()) json["error"] = row.error;
}

void write_json(std::ostream& out, const Report& report) {
    const Json device = {{"name", report.device.name},
                         {"class", name_of(report.device.device_class)},
                         {"platform", report.device.platform},
                         {"driver_version", report.device.driver_version},
                         {"compute_units", report.device.compute_units}};
    const Json json = {{"device", device}, {"repeats", report.repeats}, {"scale", report.scale}, {"rows", report.rows}};
    out << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

} // namespace bench
