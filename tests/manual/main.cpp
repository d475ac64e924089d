// Runs the manual's snippets that belong in one place, on the default device.

#include "manual.hpp"
#include "runtime/devices/device_info.hpp"

#include <clcoll/context.hpp>

#include <cstddef>
#include <iostream>
#include <memory>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace manual {
namespace {

struct Registered {
    std::string_view place;
    const char* page;
    int checks;
    void (*run)();
};

std::vector<Registered>& units() {
    static std::vector<Registered> all;
    return all;
}

std::stringbuf printed;
int checks_made = 0;
int failures = 0;

void fail(const char* where, const std::string& problem) {
    std::cerr << where << ": " << problem << '\n';
    ++failures;
}

std::string with_single_spaces(const std::string& text) {
    std::istringstream words(text);
    std::string joined;
    for (std::string word; words >> word;) joined += (joined.empty() ? "" : " ") + word;
    return joined;
}

/// In `pattern`, three dots stand for any text.
bool matches(std::string_view text, std::string_view pattern) {
    const std::size_t dots = pattern.find("...");
    if (dots == std::string_view::npos) return text == pattern;
    if (!text.starts_with(pattern.substr(0, dots))) return false;
    for (std::size_t rest = dots; rest <= text.size(); ++rest) {
        if (matches(text.substr(rest), pattern.substr(dots + 3))) return true;
    }
    return false;
}

void run(const Registered& unit) {
    checks_made = 0;
    try {
        unit.run();
        if (checks_made != unit.checks)
            fail(unit.page, "made " + std::to_string(checks_made) + " checks, not " + std::to_string(unit.checks));
    } catch (const std::exception& error) {
        fail(unit.page, "after " + std::to_string(checks_made) + " checks, threw: " + error.what());
    }
    std::cerr << unit.page << ": " << checks_made << " checks\n";
}

} // namespace

Unit::Unit(const char* place, const char* page, int checks, void (*run)()) {
    units().push_back({place, page, checks, run});
}

void forget_printed() { printed.str(""); }

void check_printed(const char* where, const char* expected) {
    ++checks_made;
    if (!matches(with_single_spaces(printed.str()), with_single_spaces(expected)))
        fail(where, std::string("says '") + expected + "', but printed '" + printed.str().substr(0, 1000) + "'");
}

void check_status(int status) {
    if (status != 0) fail("main", "returned " + std::to_string(status));
}

void check_thrown(const char* where, const std::exception* error, bool has_type, const char* type, const char* words) {
    ++checks_made;
    if (has_type && matches(with_single_spaces(error->what()), std::string("...") + words + "...")) return;
    const std::string thrown = error == nullptr ? "nothing" : std::string("'") + error->what() + "'";
    fail(where, std::string("says ") + type + " '" + words + "', but the wrong example threw " + thrown +
                    (error != nullptr && !has_type ? ", of another type" : ""));
}

void check_not_thrown(const char* where, const std::exception* error) {
    ++checks_made;
    if (error != nullptr) fail(where, std::string("the right example threw: ") + error->what());
}

clcoll::Context context_without_double() {
    const clcoll::Device device = clcoll::Context::best().devices().front();
    const auto info = std::make_shared<clcoll::detail::runtime::DeviceInfo>(clcoll_info(device));
    info->has_fp64 = false;
    return clcoll::Context(std::vector{clcoll::Device(info)});
}

} // namespace manual

int main(int argc, char** argv) {
    if (argc != 2 && argc != 3) {
        std::cerr << "usage: clcoll_manual simulator|device|two_ranks|no_platform [PAGE.md]\n";
        return 2;
    }
    manual::argc = 1;
    manual::argv = argv;
    std::streambuf* const console = std::cout.rdbuf(&manual::printed);
    bool has_run = false;
    for (const manual::Registered& unit : manual::units()) {
        if (unit.place != argv[1] || (argc == 3 && std::string_view(unit.page) != argv[2])) continue;
        manual::run(unit);
        has_run = true;
    }
    std::cout.rdbuf(console);
    if (!has_run) manual::fail(argv[argc - 1], "has no snippets");
    return manual::failures == 0 ? 0 : 1;
}
