#include "harness/program.hpp"

#include <clcoll/context.hpp>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <stdexcept>

namespace bench {
namespace {

clcoll::Context choose_context(std::optional<DeviceClass> device_class) {
    if (!device_class) return clcoll::Context::best();
    const clcoll::DeviceFilter filter = device_class == DeviceClass::gpu ? clcoll::device::gpu : clcoll::device::cpu;
    return clcoll::Context::best(filter);
}

DeviceDescription describe(const clcoll::Device& device, std::optional<DeviceClass> asked_for) {
    // A simulator can be both a GPU and a CPU.
    const DeviceClass device_class = asked_for.value_or(device.is_gpu() ? DeviceClass::gpu : DeviceClass::cpu);
    return {device.name(), device.platform(), device.driver_version(), device.compute_units(), device_class};
}

/// A row that fails does not cost the others their results.
RowReport run_row(const PlannedRow& planned) {
    RowReport row = planned.heading;
    try {
        planned.measure(row);
    } catch (const std::exception& error) {
        row.error = error.what();
    }
    return row;
}

bool is_right(const RowReport& row) {
    return row.error.empty() &&
           std::ranges::all_of(row.measurements, [](const Measurement& each) { return each.fault.empty(); });
}

void save_json(const std::string& path, const Report& report) {
    if (path.empty()) return;
    std::ofstream file(path);
    write_json(file, report);
    if (!file.flush()) throw std::runtime_error("cannot write '" + path + "'");
}

bool run_rows(const Options& options, const Planner& plan) {
    const clcoll::Context context = choose_context(options.device_class);
    const clcoll::ScopedContext use(context);
    Report report{describe(context.devices().front(), options.device_class), options.repeats, options.scale};
    print_heading(std::cout, report);
#ifndef __OPTIMIZE__
    std::cout << "This build is not optimised, so its times mean nothing. Use ./dev bench.\n";
#endif

    const std::vector<PlannedRow> rows = plan(options, report.device);
    // Saved before and after each row: a bad path shows at once, and an interrupted run keeps what it measured.
    save_json(options.json_path, report);
    for (const PlannedRow& row : rows) {
        report.rows.push_back(run_row(row));
        print_row(std::cout, report.rows.back(), report.device.device_class);
        save_json(options.json_path, report);
    }
    return std::ranges::all_of(report.rows, is_right);
}

} // namespace

int run_program(int argc, char** argv, const Usage& usage, const Planner& plan) {
    try {
        const Options options = parse_options(argc, argv, usage);
        if (options.help) {
            print_help(std::cout, usage);
            return 0;
        }
        return run_rows(options, plan) ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << usage.program << ": " << error.what() << '\n';
        return 2;
    }
}

} // namespace bench
