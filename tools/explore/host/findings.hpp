#pragma once
// What a run's journal amounts to.

#include "child.hpp"
#include "files.hpp"

#include <string>
#include <vector>

namespace clcoll::explore {

/// The launches of one kernel at one size.
struct Tally {
    std::string kernel, global, local;
    std::size_t launches = 0, recorded = 0;
    std::vector<double> milliseconds;
};

struct Findings {
    /// Why the run failed, or empty.
    std::string failure;
    /// If a kernel faulted, a section that shows where.
    Json fault;
    Stamps inputs;
    /// Those that were recorded, as the plugin described them, with a title and the user's own source.
    std::vector<Json> launches;
    std::vector<Tally> tallies;
    /// The script's plots.
    std::vector<Json> sections;
    /// The one that timed a script's kernels.
    std::string device;
};

Findings read_findings(const Options& options, const Ending& ending);

} // namespace clcoll::explore
