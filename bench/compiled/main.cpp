// usage: clcoll_compiled [twins | drop-ins | --check]

#include "compiled/pairs.hpp"
#include "harness/timing.hpp"

#include <clcoll/context.hpp>

#include <iomanip>
#include <iostream>

namespace bench {

void Pairs::race(const std::string& name, const std::function<void()>& reference, const std::function<void()>& own,
                 const std::function<bool()>& agree, int calls) {
    const auto repeated = [calls](const std::function<void()>& once) {
        return [calls, &once] {
            for (int call = 0; call < calls; ++call) once();
        };
    };
    const std::vector<Timing> timings = time_in_turns({repeated(reference), repeated(own)}, only_checks ? 1 : 11);
    const double theirs = median(timings[0].microseconds) / calls;
    const double ours = median(timings[1].microseconds) / calls;
    const bool is_right = agree();
    have_agreed = have_agreed && is_right;
    std::cout << std::left << std::setw(32) << name << std::right << std::fixed << std::setprecision(3) << std::setw(14)
              << theirs << std::setw(14) << ours << std::setw(9) << ours / theirs << (is_right ? "\n" : "  WRONG\n")
              << std::flush;
}

} // namespace bench

int main(int argc, char** argv) try {
    const std::string wanted = argc > 1 ? argv[1] : "";
    bench::Pairs pairs{.only_checks = wanted == "--check"};
    if (argc > 2 || !(wanted.empty() || pairs.only_checks || wanted == "twins" || wanted == "drop-ins")) {
        std::cerr << "usage: clcoll_compiled [twins | drop-ins | --check]\n";
        return 2;
    }
    std::cout << clcoll::Context::current()
              << "\nEach row has the reference's time in microseconds, clcoll's, and the second over the first.\n";
    if (wanted != "drop-ins") race_twins(pairs);
    if (wanted != "twins") race_drop_ins(pairs);
    return pairs.have_agreed ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
