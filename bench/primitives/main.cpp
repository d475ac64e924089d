// Times each primitive beside CUB or Thrust at several sizes. Without them, it checks clcoll's results against std.

#include "harness/timing.hpp"
#include "primitives/primitives.hpp"

#include <clcoll/clcoll.hpp>

#include <CLI/CLI.hpp>

#include <cmath>
#include <cstdio>
#include <iostream>
#include <numeric>

namespace bench {
namespace {

PrimitiveInputs inputs_of(std::size_t n) {
    PrimitiveInputs in;
    const auto fill = [n]<class T>(std::vector<T>& column, const auto& value_at) {
        column.resize(n);
        for_each_index(n, [&](std::uint32_t i) { column[i] = static_cast<T>(value_at(i)); });
    };
    fill(in.words, [](std::uint32_t i) { return mix(i); });
    fill(in.bytes, [](std::uint32_t i) { return mix(i); });
    fill(in.fractions, [](std::uint32_t i) { return random_fraction(i, 0); });
    fill(in.odds, [](std::uint32_t i) { return random_odd(i, 1); });
    fill(in.other_odds, [](std::uint32_t i) { return random_odd(i, 2); });
    fill(in.wide,
         [](std::uint32_t i) { return std::ldexp(random_bits(i, 3), 21) + (random_bits(i, 4) >> 11U) - 4e15; });
    in.sorted = (clcoll::borrow(in.words) >> sorted_shift).sort().to_vector();
    return in;
}

Primitives peers_for([[maybe_unused]] const PrimitiveInputs& inputs) {
#ifdef BENCH_HAS_CUDA
    return cuda_primitives(inputs, clcoll::Context::current().devices().front().name());
#else
    return {};
#endif
}

/// Says whether all results were right.
bool race_at(int power, const std::vector<std::string>& wanted, int turns) {
    const PrimitiveInputs inputs = inputs_of(std::size_t{1} << power);
    const Primitives peers = peers_for(inputs);
    const auto expected = expected_digests(inputs);
    bool are_right = true;
    std::vector<double> logarithms;
    for (const auto& [name, own] : clcoll_primitives(inputs)) {
        if (!wanted.empty() && std::ranges::count(wanted, name) == 0) continue;
        std::vector runs{own.run};
        if (!peers.empty()) runs.push_back(peers.at(name).run);
        const std::vector<Timing> timings = time_in_turns(runs, turns);
        const bool is_right = own.digest() == (peers.empty() ? expected.at(name)() : peers.at(name).digest());
        are_right = are_right && is_right;
        const double ours = median(timings.front().microseconds);
        std::printf("%-14s 2^%d %10.1f us", name.c_str(), power, ours);
        if (!peers.empty()) {
            const double theirs = median(timings.back().microseconds);
            std::printf(" %10.1f us %6.2f", theirs, ours / theirs);
            logarithms.push_back(std::log(ours / theirs));
        }
        std::puts(is_right ? "" : "  WRONG");
    }
    if (!logarithms.empty()) {
        const double mean =
            std::accumulate(logarithms.begin(), logarithms.end(), 0.0) / static_cast<double>(logarithms.size());
        std::printf("geometric mean 2^%d %34.2f\n", power, std::exp(mean));
    }
    return are_right;
}

} // namespace
} // namespace bench

int main(int argc, char** argv) try {
    std::vector<int> powers{12, 16, 20, 24, 28};
    std::vector<std::string> rows;
    int turns = 5;
    bool is_portable = false;
    const bench::PrimitiveInputs none;
    CLI::App app("Each row has clcoll's time, and on NVIDIA that of CUB or Thrust and the first over the second.");
    app.add_option("--sizes", powers, "Powers of two")->delimiter(',')->check(CLI::Range(0, 28));
    app.add_option("--rows", rows, "Only these")->delimiter(',')->check(CLI::IsMember(bench::expected_digests(none)));
    app.add_option("--repeats", turns, "Turns for each contender")->check(CLI::Range(1, 500));
    app.add_flag("--portable", is_portable, "The kernels that GPUs other than NVIDIA's get");
    CLI11_PARSE(app, argc, argv);

    const clcoll::ScopedContext use(clcoll::Context::best({.portable_kernels = is_portable}));
    std::cout << clcoll::Context::current() << '\n';
    bool are_right = true;
    for (const int power : powers) are_right = bench::race_at(power, rows, turns) && are_right;
    return are_right ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
