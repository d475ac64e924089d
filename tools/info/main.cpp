#include "cache_report.hpp"
#include "device_report.hpp"

#include <cstdlib>
#include <exception>
#include <iostream>
#include <string>
#include <string_view>

namespace {

constexpr std::string_view version = "clcoll " CLCOLL_VERSION "\n";
constexpr std::string_view usage = R"(usage: clcoll-info [--check | --clear-cache | --help | --version]

Lists the OpenCL devices, says which one clcoll would choose and why, and shows the cache of compiled kernels.

  --check         test and time each device, and print a report that you can send in
  --clear-cache   remove clcoll's entries from the cache, and nothing else
  --help          print this text
  --version       print clcoll's version

CLCOLL_DEVICE (gpu, cpu or part of a name) narrows the choice, and CLCOLL_CACHE_DIR moves the cache.
The exit status is 1 if no device would be chosen, a check fails, or the cache cannot be read or cleared.
It is 2 for a bad argument.
)";

int refuse(const std::string& mistake) {
    std::cerr << "clcoll-info: " << mistake << "; see clcoll-info --help\n";
    return 2;
}

int report() {
    std::cout << version << '\n';
    clcoll::info::report_devices(std::cout);
    std::cout << '\n';
    const bool has_device = clcoll::info::report_choice(std::cout);
    std::cout << '\n';
    clcoll::info::report_cache(std::cout);
    return has_device ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run_option(const std::string& option) {
    if (option == "--check") {
        std::cout << version << '\n';
        return clcoll::info::check_devices(std::cout) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    if (option == "--clear-cache") {
        clcoll::info::clear_cache(std::cout);
    } else if (option == "--help" || option == "-h") {
        std::cout << usage;
    } else if (option == "--version") {
        std::cout << version;
    } else {
        return refuse("unknown option '" + option + "'");
    }
    return EXIT_SUCCESS;
}

} // namespace

int main(int argc, char** argv) {
    try {
        if (argc > 2) return refuse("expected at most one option, but got " + std::to_string(argc - 1));
        return argc == 2 ? run_option(argv[1]) : report();
    } catch (const std::exception& error) {
        std::cerr << "clcoll-info: " << error.what() << '\n';
        return EXIT_FAILURE;
    }
}
