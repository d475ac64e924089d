// The rows that work on each line of a matrix.

#include "rows/rows.hpp"
#include "rows/workloads.hpp"

#include <numeric>

namespace bench {
namespace {

void work_on_line(LineProgram::Kind kind, std::vector<double>& line) {
    const auto mean_of = [&](const auto& term) {
        return std::transform_reduce(line.begin(), line.end(), 0.0, std::plus(), term) /
               static_cast<double>(line.size());
    };
    if (kind == LineProgram::Kind::sort) {
        std::ranges::sort(line);
    } else if (kind == LineProgram::Kind::layer_norm) {
        const double mean = mean_of(std::identity());
        const double spread = std::sqrt(mean_of([&](double v) { return (v - mean) * (v - mean); }) + 1e-5);
        for (double& v : line) v = (v - mean) / spread;
    } else {
        for (double& v : line) v = std::exp(v);
        const double total = mean_of(std::identity()) * static_cast<double>(line.size());
        for (double& v : line) v /= total;
    }
}

double tolerance_of(LineProgram program) {
    if (program.kind == LineProgram::Kind::sort) return 0;
    if (program.kind == LineProgram::Kind::layer_norm) return 1e-4;
    // The results of a softmax are about one over the length.
    return (program.kind == LineProgram::Kind::half_softmax ? 1e-2 : 1e-4) / program.length;
}

} // namespace

std::vector<Measurement> race_lines(LineProgram program, const Race& race) {
    const std::uint32_t lines = std::max(race.size / program.length, 2U);
    const std::uint32_t n = lines * program.length;
    const HostArray<float> x(n, [](std::uint32_t i) { return random_fraction(i, 0); });
    HostArray<float> results(n);
    for_each_costly_index(lines, [&](std::uint32_t number) {
        const auto position = [&](std::uint32_t k) {
            return program.axis == 0 ? k * lines + number : number * program.length + k;
        };
        std::vector<double> line(program.length);
        for (std::uint32_t k = 0; k < program.length; ++k) line[k] = x[position(k)];
        work_on_line(program.kind, line);
        for (std::uint32_t k = 0; k < program.length; ++k) results.data()[position(k)] = static_cast<float>(line[k]);
    });
    const auto result = [&](std::uint32_t i, std::int64_t /*runs*/) { return results[i]; };
    return run_race(
        race, [&](Library& library) { return library.line_program(program, x); },
        expect_array(n, result, tolerance_of(program)));
}

} // namespace bench
