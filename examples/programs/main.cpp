// Runs one program, or all. Each is a header of its own, and checks its result against an independent answer.

#include "call_option.hpp"
#include "handwritten_kernel.hpp"
#include "hill_climbers.hpp"
#include "integrator.hpp"
#include "k_means.hpp"
#include "matrix.hpp"
#include "n_body.hpp"
#include "rk4_sweep.hpp"
#include "source_function.hpp"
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
    std::function<bool()> run;
};

std::vector<Program> all_programs([[maybe_unused]] const std::string& png_path) {
    return {
        {"matrix", matrix::run},
        {"integrator", integrator::run},
        {"hill_climbers", hill_climbers::run},
        {"k_means", k_means::run},
        {"n_body", n_body::run},
#ifdef HAVE_LIBPNG
        {"mandelbrot", [png_path] { return mandelbrot::run(png_path); }},
#endif
        {"rk4_sweep", rk4_sweep::run},
        {"call_option", call_option::run},
        {"source_function", source_function::run},
        {"handwritten_kernel", handwritten_kernel::run},
    };
}

void print_usage(std::ostream& out, const std::vector<Program>& programs) {
    out << "usage: clcoll_programs [NAME]\nRuns one program, or else all of them:\n";
    for (const Program& program : programs)
        out << "  " << program.name << (program.name == "mandelbrot" ? " [FILE]    default: mandelbrot.png\n" : "\n");
#ifndef HAVE_LIBPNG
    out << "mandelbrot was left out, as this build did not find libpng.\n";
#endif
}

bool run(const Program& program) try {
    std::cout << std::setprecision(6) << "== " << program.name << '\n';
    const bool correct = program.run();
    std::cout << (correct ? "ok\n" : "WRONG\n");
    return correct;
} catch (const std::exception& error) {
    std::cerr << "clcoll_programs: " << program.name << ": " << error.what() << '\n';
    return false;
}

} // namespace

int main(int argc, char** argv) {
    const std::string_view name = argc > 1 ? argv[1] : "";
    const std::vector<Program> programs = all_programs(argc > 2 ? argv[2] : "mandelbrot.png");

    if (argc == 1) return std::ranges::count_if(programs, std::not_fn(run)) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    if (name == "--help" || name == "-h") {
        print_usage(std::cout, programs);
        return EXIT_SUCCESS;
    }
    const auto chosen = std::ranges::find(programs, name, &Program::name);
    if (chosen == programs.end() || argc > (name == "mandelbrot" ? 3 : 2)) {
        print_usage(std::cerr, programs);
        return EXIT_FAILURE;
    }
    return run(*chosen) ? EXIT_SUCCESS : EXIT_FAILURE;
}
