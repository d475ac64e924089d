#pragma once
// What the two programs share: options in, a device chosen, rows run, a report and an exit status out.

#include "harness/options.hpp"
#include "harness/report.hpp"

#include <functional>
#include <vector>

namespace bench {

struct PlannedRow {
    RowReport heading;
    /// Adds measurements and findings to a copy of the heading.
    std::function<void(RowReport&)> measure;
};

/// Chooses the rows. It, and they, run with the chosen device's context current.
using Planner = std::function<std::vector<PlannedRow>(const Options&, const DeviceDescription&)>;

/// The whole of `main`.
int run_program(int argc, char** argv, const Usage& usage, const Planner& plan);

} // namespace bench
