#include "harness/options.hpp"

#include "harness/numbers.hpp"

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/join.hpp>

#include <algorithm>
#include <ostream>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

/// More would take the axpy row's running totals past the whole numbers that a float holds exactly.
constexpr int most_repeats = 500;
constexpr std::uint32_t smallest_size = 1024;

std::string listed(const std::vector<std::string>& names) { return boost::algorithm::join(names, ", "); }

[[noreturn]] void reject(const std::string& flag, const std::string& allowed, const std::string& given) {
    throw std::invalid_argument(flag + " takes " + allowed + "; got '" + given + "'");
}

std::vector<std::string> parse_names(const std::string& flag, const std::string& list,
                                     const std::vector<std::string>& known) {
    std::vector<std::string> names;
    std::istringstream in(list + ',');
    for (std::string name; std::getline(in, name, ',');) {
        if (std::ranges::count(known, name) == 0) reject(flag, "any of " + listed(known), name);
        names.push_back(name);
    }
    return names;
}

template <class Number>
Number parse_positive(const std::string& flag, const std::string& text, Number most, const std::string& allowed) {
    const std::optional<Number> number = positive_number(text, most);
    if (!number) reject(flag, allowed, text);
    return *number;
}

DeviceClass parse_device_class(const std::string& text) {
    if (text != "gpu" && text != "cpu") reject("--device", "gpu or cpu", text);
    return text == "gpu" ? DeviceClass::gpu : DeviceClass::cpu;
}

} // namespace

bool Options::wants_row(const std::string& name) const { return rows.empty() || std::ranges::count(rows, name) > 0; }

std::uint32_t Options::scaled(std::uint32_t size) const {
    return std::max(std::min(size, smallest_size), static_cast<std::uint32_t>(size * scale));
}

Options parse_options(int argc, char** argv, const Usage& usage) {
    Options options;
    options.peers = usage.peers;
    CLI::App app;
    app.set_help_flag();
    app.option_defaults()->take_last();
    const auto on = [&](const std::string& flag, const std::function<void(const std::string&)>& take) {
        app.add_option_function<std::string>(flag, take);
    };
    on("--rows", [&](const std::string& value) { options.rows = parse_names("--rows", value, usage.rows); });
    if (!usage.peers.empty()) {
        on("--peers", [&](const std::string& value) {
            options.peers = value == "none" ? std::vector<std::string>() : parse_names("--peers", value, usage.peers);
        });
    }
    on("--device", [&](const std::string& value) { options.device_class = parse_device_class(value); });
    on("--repeats", [&](const std::string& value) {
        options.repeats = parse_positive("--repeats", value, most_repeats,
                                         "a whole number from 1 to " + std::to_string(most_repeats));
    });
    on("--scale", [&](const std::string& value) {
        options.scale = parse_positive("--scale", value, 1.0, "a number above 0 and at most 1");
    });
    on("--json", [&](const std::string& value) {
        if (value.empty()) reject("--json", "a file name", value);
        options.json_path = value;
    });
    app.add_flag("-h,--help", options.help);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        throw std::invalid_argument(std::string(error.what()) + "; see --help");
    }
    return options;
}

void print_help(std::ostream& out, const Usage& usage) {
    out << "Usage: " << usage.program << " [OPTION]...\n" << usage.purpose << "\n\n";
    out << "  --rows A,B        only these of: " << listed(usage.rows) << '\n';
    if (!usage.peers.empty()) out << "  --peers A,B       none, or only these of: " << listed(usage.peers) << '\n';
    out << "  --device gpu|cpu  the class of device (default: that of clcoll's default context)\n"
        << "  --repeats N       turns for each contender, each an untimed run and 5 ms of timed ones (default: "
        << Options().repeats << ")\n"
        << "  --scale X         shrink sizes by this factor, at most 1, to no less than " << smallest_size << '\n'
        << "  --json FILE       also write the report there\n"
        << "  --help            show this text\n\n"
        << "Exit status: 0 if every result is right, whatever the speed; 1 if one is wrong or a row fails;\n"
        << "2 if nothing could run.\n";
}

} // namespace bench
