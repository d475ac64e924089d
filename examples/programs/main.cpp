// Runs one program, or all. Each is a header of its own, and checks its result against an independent answer.

#include "call_option.hpp"
#include "common_words.hpp"
#include "handwritten_kernel.hpp"
#include "hill_climbers.hpp"
#include "integrator.hpp"
#include "k_means.hpp"
#include "matrix.hpp"
#include "n_body.hpp"
#include "neighbours.hpp"
#include "rk4_sweep.hpp"
#include "source_function.hpp"
#include "tpch.hpp"
#ifdef HAVE_LIBPNG
#include "mandelbrot.hpp"
#endif

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <functional>
#include <iomanip>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

namespace {

struct Program {
    std::string_view name;
    std::function<bool(const std::string& file)> run;
    /// Empty if the program takes no file.
    std::string_view default_file = {};
};

template <bool (*run)()>
bool without_file(const std::string& /*file*/) {
    return run();
}

std::vector<Program> all_programs() {
    return {
        {"matrix", without_file<matrix::run>},
        {"integrator", without_file<integrator::run>},
        {"hill_climbers", without_file<hill_climbers::run>},
        {"k_means", without_file<k_means::run>},
        {"n_body", without_file<n_body::run>},
#ifdef HAVE_LIBPNG
        {"mandelbrot", mandelbrot::run, "mandelbrot.png"},
#endif
        {"rk4_sweep", without_file<rk4_sweep::run>},
        {"call_option", without_file<call_option::run>},
        {"source_function", without_file<source_function::run>},
        {"handwritten_kernel", without_file<handwritten_kernel::run>},
        {"tpch", without_file<tpch::run>},
        {"common_words", common_words::run, DEFAULT_TEXT_FILE},
        {"neighbours", without_file<neighbours::run>},
    };
}

void print_usage(std::ostream& out, const std::vector<Program>& programs) {
    out << "usage: clcoll_programs [NAME]\nRuns one program, or else all of them:\n";
    for (const Program& program : programs) {
        out << "  " << program.name << (program.default_file.empty() ? "" : " [FILE]    default: ")
            << program.default_file << '\n';
    }
#ifndef HAVE_LIBPNG
    out << "mandelbrot was left out, as this build did not find libpng.\n";
#endif
}

bool run(const Program& program, std::string_view file) try {
    std::cout << std::setprecision(6) << "== " << program.name << '\n';
    const bool correct = program.run(std::string(file));
    std::cout << (correct ? "ok\n" : "WRONG\n");
    return correct;
} catch (const std::exception& error) {
    std::cerr << "clcoll_programs: " << program.name << ": " << error.what() << '\n';
    return false;
}

} // namespace

int main(int argc, char** argv) {
    const std::string_view name = argc > 1 ? argv[1] : "";
    const std::vector<Program> programs = all_programs();

    const auto fails = [](const Program& program) { return !run(program, program.default_file); };
    if (argc == 1) return std::ranges::count_if(programs, fails) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    if (name == "--help" || name == "-h") {
        print_usage(std::cout, programs);
        return EXIT_SUCCESS;
    }
    const auto chosen = std::ranges::find(programs, name, &Program::name);
    if (chosen == programs.end() || argc > (chosen->default_file.empty() ? 2 : 3)) {
        print_usage(std::cerr, programs);
        return EXIT_FAILURE;
    }
    return run(*chosen, argc > 2 ? argv[2] : chosen->default_file) ? EXIT_SUCCESS : EXIT_FAILURE;
}
