// A CLFunction made in one shared library is fused into a pipeline in another.
// Given a path, the maker is loaded from there as a plug-in instead.

#include "maker.hpp"
#include "pipeline.hpp"

#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iostream>

namespace {

using Maker = decltype(&make_collatz_step);

// The plug-in is never closed: the function's code lives in it.
Maker load_maker(const char* path) {
    void* const plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return plugin != nullptr ? reinterpret_cast<Maker>(dlsym(plugin, "make_collatz_step")) : nullptr;
}

std::int64_t plain_sum(int factor, int n) {
    std::int64_t total = 0;
    for (int x = 0; x < n; ++x) {
        const int next = x % 2 == 0 ? x / 2 : factor * x + 1;
        if (next % 5 != 0) total += next;
    }
    return total;
}

} // namespace

int main(int argc, char** argv) try {
    const Maker make = argc > 1 ? load_maker(argv[1]) : &make_collatz_step;
    if (make == nullptr) {
        std::cerr << dlerror() << '\n';
        return EXIT_FAILURE;
    }

    const int factor = 3;
    const int n = 1 << 22;
    clcoll::CLFunction<int(int)> step;
    make(factor, step);
    const MeasuredSum sum = filtered_sum(step, n);

    const bool correct = sum.total == plain_sum(factor, n) && step(7) == factor * 7 + 1;
    // A reduction may take two launches, and a temporary array would take a byte or more for each element.
    const bool fused = sum.stats.launches <= 2 && sum.stats.peak_bytes < n;
    std::cout << "sum " << sum.total << (correct ? ": as in plain C++\n" : ": WRONG\n") << sum.stats.launches
              << " launches, " << sum.stats.peak_bytes << " bytes on the device"
              << (fused ? ": fused\n" : ": NOT FUSED\n");
    return correct && fused ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
}
