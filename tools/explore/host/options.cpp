#include "options.hpp"

#include <getopt.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <limits>

namespace clcoll::explore {

const std::string_view usage = R"(usage: clcoll-explore [OPTIONS] SCRIPT.lua [ARGS]
       clcoll-explore [OPTIONS] -- PROGRAM [ARGS]

Runs OpenCL kernels in a simulator, and draws their memory accesses, branches and watched values on one HTML page.
A Lua script launches kernels from .cl files. A program is run as it is, with the simulator as its only device.

  -o, --output FILE       the page (default: the script's or program's name with .html, in the current folder)
  -f, --follow            run again whenever the script, a file that it reads, or the program is saved
  --groups N              record N evenly spread work-groups of each launch (default: 8)
  --group I               record work-group I too, and show it first; may be repeated
  --launches N            record the first N launches of each kernel and size (default: 2)
  --simulate N|all        simulate about N work-items of each launch of a script (default: 65536)
  --warp N                the work-items in a warp (default: 32)
  --banks N               the banks of local memory (default: 32)
  --max-instructions N    give up on a work-group after N instructions (default: 100000000)
  -h, --help              print this text
  --version               print clcoll's version

CLCOLL_DEVICE (gpu, cpu or part of a name) chooses the device that times a script's kernels and gives their results.
The exit status is 1 if a kernel, the script or the program fails, and 2 for a bad argument. A race is a warning.
)";

namespace {

constexpr std::array<option, 12> long_options{{{"output", required_argument, nullptr, 'o'},
                                               {"follow", no_argument, nullptr, 'f'},
                                               {"groups", required_argument, nullptr, 'G'},
                                               {"group", required_argument, nullptr, 'g'},
                                               {"launches", required_argument, nullptr, 'l'},
                                               {"simulate", required_argument, nullptr, 's'},
                                               {"warp", required_argument, nullptr, 'w'},
                                               {"banks", required_argument, nullptr, 'b'},
                                               {"max-instructions", required_argument, nullptr, 'm'},
                                               {"help", no_argument, nullptr, 'h'},
                                               {"version", no_argument, nullptr, 'v'},
                                               {}}};

/// The argument of the option just read.
std::uint64_t whole_number(const std::string& name, std::uint64_t least,
                           std::uint64_t most = std::numeric_limits<std::uint64_t>::max()) {
    const std::string_view text = optarg;
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error == std::errc() && end == text.end() && value >= least && value <= most) return value;
    const std::string upto = most < std::numeric_limits<std::uint64_t>::max() ? " to " + std::to_string(most) : " up";
    throw BadOption(name + " needs a whole number from " + std::to_string(least) + upto + ", not '" + optarg + "'");
}

} // namespace

Options parse_options(int argc, char** argv) {
    Options options;
    Settings& settings = options.settings;
    bool limits_simulation = false;
    int next = optind;
    for (int key = 0; (key = getopt_long(argc, argv, "+:o:fh", long_options.data(), nullptr)) != -1; next = optind) {
        switch (key) {
        case 'o': options.page = optarg; break;
        case 'f': options.follow = true; break;
        case 'G': settings.groups = whole_number("--groups", 1, 256); break;
        case 'g': settings.chosen_groups.push_back(whole_number("--group", 0)); break;
        case 'l': settings.launches = whole_number("--launches", 1, 64); break;
        case 'w': settings.warp = whole_number("--warp", 1, 1024); break;
        case 'b': settings.banks = whole_number("--banks", 1, 1024); break;
        case 'm': settings.max_instructions = whole_number("--max-instructions", 1); break;
        case 's':
            limits_simulation = std::string_view(optarg) != "all";
            settings.simulated_items = limits_simulation ? whole_number("--simulate", 1) : 0;
            break;
        case 'h': options.action = Options::Action::help; return options;
        case 'v': options.action = Options::Action::version; return options;
        case ':': throw BadOption("'" + std::string(argv[next]) + "' needs a value");
        default: throw BadOption("unknown option '" + std::string(argv[next]) + "'");
        }
    }
    options.command.assign(argv + optind, argv + argc);
    if (options.command.empty()) throw BadOption("expected a script, or -- and a program");

    // getopt steps over the `--` that ends the options, but not over a script.
    if (optind > next) {
        if (limits_simulation) throw BadOption("--simulate is for scripts: a program needs all its kernels' results");
        options.action = Options::Action::program;
        settings.simulated_items = 0;
    } else if (options.command.front().ends_with(".cl")) {
        throw BadOption("'" + options.command.front() + "' is a kernel; give a Lua script that launches it");
    } else if (const std::filesystem::path name = options.command.front();
               name.extension() != ".lua" && is_regular_file(name) && access(name.c_str(), X_OK) == 0) {
        throw BadOption("'" + name.string() + "' is a program; put -- before it");
    }
    if (options.page.empty()) options.page = std::filesystem::path(options.command.front()).stem() += ".html";
    return options;
}

} // namespace clcoll::explore
