// Names the device, counts a text file as wc does, and times three pipelines beside plain C++.

#include "races.hpp"
#include "stopwatch.hpp"
#include "text_file.hpp"
#include "word_count.hpp"

#include <clcoll/clcoll.hpp>

#include <cstdlib>
#include <exception>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <new>
#include <span>
#include <string_view>

namespace {

using namespace demo;

constexpr std::string_view usage =
    "usage: clcoll_demo [--count-only] [FILE]\n"
    "Counts the lines, words and bytes of FILE (default: the README), then times three pipelines.\n"
    "Only ASCII white space separates words.\n";

void print_counts(const std::filesystem::path& path) {
    clcoll::CLArray<unsigned char> text;
    const double load_ms = milliseconds([&] {
        text = load_after_a_space(path);
        text.wait();
    });
    Counts counts{};
    const double first_ms = milliseconds([&] { counts = count_like_wc(text); });
    const double again_ms = milliseconds([&] { counts = count_like_wc(text); });

    std::cout << '\n' << path.string() << '\n';
    std::cout << "  " << counts.lines << " lines, " << counts.words << " words, " << counts.bytes << " bytes\n";
    std::cout << "  loaded in " << load_ms << " ms; counted in one fused pass in " << again_ms << " ms (" << first_ms
              << " ms the first time, with kernel set-up)\n";
    if (counts.control_characters > 0) {
        std::cout << "  that includes recounting the words without " << counts.control_characters
                  << " control characters, which wc skips\n";
    }
}

bool print_race(const Race& race) {
    std::cout << "  " << std::left << std::setw(30) << race.name << std::right << std::setw(10) << race.elements
              << std::setw(11) << race.clcoll_ms << std::setw(11) << race.plain_ms << std::setw(9)
              << race.plain_ms / race.clcoll_ms << "x  " << (race.results_agree ? "agree" : "DIFFER") << '\n';
    return race.results_agree;
}

bool print_races() {
    std::cout << "\nPipelines beside plain C++ on one thread (median of " << timed_runs << " warm runs)\n"
              << "  pipeline                        elements  clcoll ms   plain ms  speed-up  results\n";
    bool agree = print_race(race_filtered_sum(50'000'000));
    agree &= print_race(race_odd_cosines(100'000));
    agree &= print_race(race_particles(4'000'000));
    return agree;
}

} // namespace

int main(int argc, char** argv) try {
    std::span<char*> arguments(argv + 1, argv + argc);
    const bool count_only = !arguments.empty() && std::string_view(arguments[0]) == "--count-only";
    if (count_only) arguments = arguments.subspan(1);

    const std::string_view file = arguments.empty() ? DEMO_DEFAULT_FILE : arguments[0];
    if (file == "--help" || file == "-h") {
        std::cout << usage;
        return EXIT_SUCCESS;
    }
    if (arguments.size() > 1 || file.starts_with("--")) {
        std::cerr << usage;
        return EXIT_FAILURE;
    }

    const clcoll::Context context = clcoll::Context::best();
    std::cout << "Device: " << context << '\n' << std::fixed << std::setprecision(2);
    print_counts(file);
    return count_only || print_races() ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const clcoll::OutOfMemory& error) {
    std::cerr << "clcoll_demo: " << error.what() << "\nThe file must fit in one device buffer. Try a smaller one.\n";
    return EXIT_FAILURE;
} catch (const std::bad_alloc&) {
    std::cerr << "clcoll_demo: out of memory. The file is read whole; try a smaller one.\n";
    return EXIT_FAILURE;
} catch (const std::exception& error) {
    std::cerr << "clcoll_demo: " << error.what() << '\n';
    return EXIT_FAILURE;
}
