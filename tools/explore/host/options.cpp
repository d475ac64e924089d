#include "options.hpp"

#include <CLI/CLI.hpp>

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <span>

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

std::uint64_t whole_number(const std::string& name, std::string_view text, std::uint64_t least,
                           std::uint64_t most = std::numeric_limits<std::uint64_t>::max()) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error == std::errc() && end == text.end() && value >= least && value <= most) return value;
    const std::string upto = most < std::numeric_limits<std::uint64_t>::max() ? " to " + std::to_string(most) : " up";
    throw BadOption(name + " needs a whole number from " + std::to_string(least) + upto + ", not '" +
                    std::string(text) + "'");
}

} // namespace

Options parse_options(int argc, char** argv) {
    Options options;
    Settings& settings = options.settings;
    bool limits_simulation = false;
    bool wants_help = false;
    bool wants_version = false;
    CLI::App app;
    app.set_help_flag();
    app.option_defaults()->take_last();
    const auto add_number = [&](const std::string& name, auto& value, auto... range) {
        app.add_option_function<std::string>(
            name, [=, &value](const std::string& text) { value = whole_number(name, text, range...); });
    };
    app.add_option_function<std::string>("-o,--output", [&](const std::string& path) {
        if (path.empty() || path.starts_with('-') || std::filesystem::is_directory(path))
            throw BadOption("--output needs the name of a file, not '" + path + "'");
        options.page = path;
    });
    app.add_flag("-f,--follow", options.follow);
    add_number("--groups", settings.groups, 1U, 256U);
    add_number("--launches", settings.launches, 1U, 64U);
    add_number("--warp", settings.warp, 1U, 1024U);
    add_number("--banks", settings.banks, 1U, 1024U);
    add_number("--max-instructions", settings.max_instructions, 1U);
    app.add_option("--group")->take_all()->each(
        [&](const std::string& text) { settings.chosen_groups.push_back(whole_number("--group", text, 0)); });
    app.add_option_function<std::string>("--simulate", [&](const std::string& text) {
        limits_simulation = text != "all";
        settings.simulated_items = limits_simulation ? whole_number("--simulate, unless it is all,", text, 1) : 0;
    });
    app.add_flag("-h,--help", wants_help);
    app.add_flag("--version", wants_version);
    app.allow_extras()->prefix_command();
    // What follows is a program's, and is passed on as it is.
    char** const end = argv + argc;
    char** const dashes = std::find(argv, end, std::string_view("--"));
    try {
        app.parse(static_cast<int>(dashes - argv), argv);
    } catch (const CLI::ArgumentMismatch&) {
        throw BadOption("'" + std::string(dashes[-1]) + "' needs a value");
    } catch (const CLI::ParseError& error) {
        throw BadOption(error.what());
    }
    // CLI11 takes the next word for the value of these, so `--output= a.lua` would overwrite a.lua.
    for (const std::string_view word : std::span(argv + 1, dashes - app.remaining_size())) {
        if (word.starts_with("--") && word.find('=') == word.size() - 1)
            throw BadOption("'" + std::string(word) + "' needs a value");
    }
    if (wants_help || wants_version) {
        options.action = wants_help ? Options::Action::help : Options::Action::version;
        return options;
    }
    options.command = app.remaining();
    const bool is_program = options.command.empty();
    if (!is_program && options.command.front().starts_with('-'))
        throw BadOption("unknown option '" + options.command.front() + "'");
    options.command.insert(options.command.end(), is_program && dashes != end ? dashes + 1 : dashes, end);
    if (options.command.empty()) throw BadOption("expected a script, or -- and a program");

    if (is_program) {
        if (limits_simulation) throw BadOption("--simulate is for scripts: a program needs all its kernels' results");
        if (options.command.front().ends_with(".lua"))
            throw BadOption("'" + options.command.front() + "' is a script; leave out the --");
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
