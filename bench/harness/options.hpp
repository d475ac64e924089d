#pragma once

#include "harness/report.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// What `--help` says of a program, and the names that its filters take.
struct Usage {
    std::string program;
    std::string purpose;
    std::vector<std::string> rows;
    /// Empty if it has no `--peers`.
    std::vector<std::string> peers = {};
};

struct Options {
    /// Empty means every row of the device's class.
    std::vector<std::string> rows;
    std::vector<std::string> peers;
    std::optional<DeviceClass> device_class;
    int repeats = 11;
    double scale = 1;
    std::string json_path;
    bool help = false;

    bool wants_row(const std::string& name) const;
    std::uint32_t scaled(std::uint32_t size) const;
};

/// Throws `std::invalid_argument`, with a message for the user.
Options parse_options(int argc, char** argv, const Usage& usage);

void print_help(std::ostream& out, const Usage& usage);

} // namespace bench
