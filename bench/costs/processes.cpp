// The costs that need another process: compiling user_program.cpp, and running it twice.

#include "costs/costs.hpp"
#include "harness/timing.hpp"

#include <clcoll/context.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

namespace bench {
namespace {

namespace fs = std::filesystem;

class TemporaryFolder {
public:
    TemporaryFolder() : path_((fs::temp_directory_path() / "clcoll-costs-XXXXXX").string()) {
        if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot create '" + path_ + "'");
    }
    ~TemporaryFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::string& path() const { return path_; }

private:
    std::string path_;
};

std::string shell_quoted(const std::string& word) {
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return quoted + "'";
}

/// Runs a command and returns what it printed. Throws if it fails.
std::string output_of(const std::vector<std::string>& words) {
    std::string command;
    for (const std::string& word : words) command += shell_quoted(word) + ' ';
    std::FILE* pipe = popen(command.c_str(), "r"); // NOLINT(bugprone-command-processor): each word is quoted.
    if (pipe == nullptr) throw std::runtime_error("cannot start " + command);
    std::string output;
    for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
    if (pclose(pipe) != 0) throw std::runtime_error(command + "failed");
    return output;
}

fs::path beside_this_program(const char* name) { return fs::read_symlink("/proc/self/exe").parent_path() / name; }

} // namespace

void measure_second_process(const Options& /*options*/, RowReport& row) {
    const TemporaryFolder cache;
    const std::vector<std::string> command = {"env", "CLCOLL_CACHE_DIR=" + cache.path(),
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
