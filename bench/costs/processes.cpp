// The costs that need another process: compiling user_program.cpp, and running it twice.

#include "costs/costs.hpp"
#include "harness/temporary_folder.hpp"
#include "harness/timing.hpp"

#include <clcoll/context.hpp>

#include <boost/algorithm/string/join.hpp>
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/io.hpp>
#include <boost/process/pipe.hpp>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

namespace bench {
namespace {

namespace fs = std::filesystem;

/// Runs a command and returns what it printed. Throws if it fails.
std::string output_of(const std::vector<std::string>& words) {
    boost::process::ipstream printed;
    boost::process::child child("/usr/bin/env", boost::process::args(words), boost::process::std_out > printed);
    std::string output;
    std::getline(printed, output, '\0');
    child.wait();
    if (child.exit_code() != 0) throw std::runtime_error(boost::algorithm::join(words, " ") + " failed");
    return output;
}

fs::path beside_this_program(const char* name) { return fs::read_symlink("/proc/self/exe").parent_path() / name; }

} // namespace

void measure_second_process(const Options& /*options*/, RowReport& row) {
    const TemporaryFolder cache;
    const std::vector<std::string> command = {"CLCOLL_CACHE_DIR=" + cache.path(),
                                              "CLCOLL_DEVICE=" + clcoll::Context::current().devices().front().name(),
                                              beside_this_program(BENCH_USER_PROGRAM_NAME).string()};
    const double first = std::stod(output_of(command));
    const double second = std::stod(output_of(command));
    // The first figure shows that the second is not 0 for want of anything to build.
    row.findings = {{"builds in the first process", first, Bound::at_least, 1},
                    {"builds in the second process", second, Bound::at_most, 0}};
}

void measure_compile_time(const Options& options, RowReport& row) {
    constexpr int most_compilations = 3;
    Finding finding{"seconds", std::nullopt, Bound::at_most, 3};
    // All three are absent when the program was built on another machine.
    if (fs::exists(BENCH_COMPILER) && fs::exists(BENCH_INCLUDE_FLAGS_FILE) && fs::exists(BENCH_USER_PROGRAM_SOURCE)) {
        const TemporaryFolder folder;
        std::vector<double> seconds(static_cast<std::size_t>(std::min(options.repeats, most_compilations)));
        for (double& sample : seconds) {
            const Clock::time_point start = Clock::now();
            output_of({BENCH_COMPILER, "-std=c++20", "-O2", std::string("@") + BENCH_INCLUDE_FLAGS_FILE, "-c",
                       BENCH_USER_PROGRAM_SOURCE, "-o", folder.path() + "/user_program.o"});
            sample = microseconds_since(start) / 1e6;
        }
        finding.value = median(seconds);
    }
    row.findings = {finding};
}

} // namespace bench
