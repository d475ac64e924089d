#pragma once

#include "journal.hpp"

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace clcoll::explore {

extern const std::string_view usage;

/// A mistake on the command line.
struct BadOption : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Options {
    enum class Action { script, program, help, version };
    Action action = Action::script;
    /// The script or program, and its arguments.
    std::vector<std::string> command;
    std::filesystem::path page;
    bool follow = false;
    Settings settings;
};

Options parse_options(int argc, char** argv);

} // namespace clcoll::explore
