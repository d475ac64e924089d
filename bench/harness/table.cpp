// The report as text.

#include "harness/report.hpp"

#include <iomanip>
#include <ostream>

namespace bench {
namespace {

constexpr int label_width = 52;
constexpr int figure_width = 12;

std::ostream& start_line(std::ostream& out, const std::string& label) {
    return out << "  " << std::left << std::setw(label_width) << label << std::right << std::setw(figure_width);
}

void print_measurements(std::ostream& out, const std::vector<Measurement>& measurements, DeviceClass device_class) {
    for (const Measurement& measurement : measurements) {
        const Measurement& clcoll = measurements.front();
        start_line(out, measurement.library) << std::setprecision(1) << measurement.median_microseconds << " us";
        if (measurement.first_microseconds > 0)
            out << "   first " << std::setw(7) << measurement.first_microseconds / 1000 << " ms";
        if (&measurement != &clcoll) {
            const double value = ratio(device_class, clcoll.median_microseconds, measurement.median_microseconds);
            out << "   ratio " << std::setprecision(3) << value;
            // So small a ratio of times has too few digits left.
            if (device_class == DeviceClass::gpu && value < 0.1) {
                out << " (" << std::setprecision(1) << 1 / value << " times faster)";
            }
        }
        if (!measurement.fault.empty()) out << "   WRONG: " << measurement.fault;
        out << '\n';
    }
}

void print_finding(std::ostream& out, const Finding& finding) {
    start_line(out, finding.what);
    if (finding.value) {
        out << std::setprecision(3) << *finding.value;
    } else {
        out << '-';
    }
    out << "      target " << symbol_of(finding.bound) << ' ' << std::setprecision(2) << finding.target << "   "
        << verdict_on(finding) << '\n';
}

} // namespace

void print_heading(std::ostream& out, const Report& report) {
    const DeviceDescription& device = report.device;
    out << name_of(device.device_class) << ": " << device.name << " (" << device.platform << ", driver "
        << device.driver_version << ", " << device.compute_units << " compute units)\n";
    if (report.scale < 1) out << "Sizes are scaled by " << report.scale << "; the targets are for full size.\n";
}

void print_row(std::ostream& out, const RowReport& row, DeviceClass device_class) {
    out << '\n' << std::fixed << row.name << ": " << row.work;
    if (row.size > 0) out << ", " << row.size << " elements";
    out << '\n';
    print_measurements(out, row.measurements, device_class);
    for (const Finding& finding : row.findings) print_finding(out, finding);
    if (!row.error.empty()) out << "  FAILED: " << row.error << '\n';
    out << std::defaultfloat << std::flush;
}

} // namespace bench
