// Runs one program on shapes, stencils or sparse matrices. Each is a header of its own.

#include "life.hpp"
#include "linear_system.hpp"
#include "matrix_market.hpp"
#include "noisy_step.hpp"
#include "product.hpp"
#ifdef HAVE_STB
#include "denoise.hpp"
#endif

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <string_view>
#include <vector>

namespace {

struct Program {
    std::string_view name;
    std::vector<std::string_view> parameters;
    bool (*run)(char** arguments);
};

std::vector<Program> all_programs() {
    return {
        {"product", {}, [](char**) { return product::run(); }},
        {"life", {}, [](char**) { return life::run(); }},
        {"poisson", {}, [](char**) { return linear_system::run(csr::poisson(100)); }},
        {"solve", {"MATRIX.mtx"}, [](char** paths) { return linear_system::run(matrix_market::read(paths[0])); }},
        {"noisy_step", {}, [](char**) { return noisy_step::run(); }},
        {"weights",
         {"OUTPUT.html"},
         [](char** paths) {
             bilateral::show_weights(noisy_step::draw(3), paths[0]);
             return true;
         }},
#ifdef HAVE_STB
        {"denoise",
         {"PNG_OR_JPEG", "OUTPUT.png"},
         [](char** paths) {
             denoise::filter_file(paths[0], paths[1]);
             return true;
         }},
        {"picture_formats", {"OUTPUT_FOLDER"}, [](char** paths) { return denoise::try_formats(paths[0]); }},
#endif
    };
}

void print_usage(std::ostream& out, const std::vector<Program>& programs) {
    out << "usage: clcoll_grids PROGRAM, which is one of:\n";
    for (const Program& program : programs) {
        out << "  " << program.name;
        for (const std::string_view parameter : program.parameters) out << ' ' << parameter;
        out << '\n';
    }
#ifndef HAVE_STB
    out << "denoise and picture_formats were left out, as this build did not find stb.\n";
#endif
}

} // namespace

int main(int argc, char** argv) try {
    const std::string_view name = argc > 1 ? argv[1] : "";
    const std::vector<Program> programs = all_programs();
    if (name == "--help" || name == "-h") {
        print_usage(std::cout, programs);
        return EXIT_SUCCESS;
    }
    const auto chosen = std::ranges::find(programs, name, &Program::name);
    if (chosen == programs.end() || argc != 2 + std::ssize(chosen->parameters)) {
        print_usage(std::cerr, programs);
        return EXIT_FAILURE;
    }
    const bool correct = chosen->run(argv + 2);
    std::cout << (correct ? "ok\n" : "WRONG\n");
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
    std::cerr << "clcoll_grids: " << error.what() << '\n';
    return EXIT_FAILURE;
}
