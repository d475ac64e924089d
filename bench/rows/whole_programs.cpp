// The rows that ask for several results at once.

#include "rows/rows.hpp"
#include "rows/workloads.hpp"

#include <array>
#include <numeric>

namespace bench {
namespace {

constexpr double sum_tolerance = 1e-4;
constexpr double element_tolerance = 1e-5;

HostArray<float> fractions_of_one(std::uint32_t n) {
    return {n, [](std::uint32_t i) { return random_fraction(i, 0); }};
}

template <class Term>
double sum_of(const HostArray<float>& x, std::uint32_t n, const Term& term) {
    return sum_over_indices<double>(n, [&](std::uint32_t i) { return term(static_cast<double>(x[i])); });
}

template <class... Rules>
std::vector<Measurement> race_program(const Race& race, WholeProgram program, const HostArray<float>& x,
                                      const Expected<Rules...>& expected) {
    return run_race(race, [&](Library& library) { return library.whole_program(program, x); }, expected);
}

} // namespace

std::vector<Measurement> race_summary(const Race& race) {
    const HostArray<float> x = fractions_of_one(race.size);
    const auto [least, largest] = std::minmax_element(x.data(), x.data() + race.size);
    const std::array<double, 5> results{sum_of(x, race.size, [](double v) { return v; }), *least, *largest,
                                        sum_of(x, race.size, [](double v) { return v * v; }),
                                        sum_of(x, race.size, [](double v) { return v > 0.5 ? 1 : 0; })};
    return race_program(race, WholeProgram::summary, x,
                        Expected{results.size(), [&](std::uint32_t i, std::int64_t /*runs*/) { return results[i]; },
                                 [&](std::uint32_t i) { return i == 1 || i == 2 ? 0 : sum_tolerance * results[i]; }});
}

std::vector<Measurement> race_standardize(const Race& race) {
    const HostArray<float> x = fractions_of_one(race.size);
    const double mean = sum_of(x, race.size, [](double v) { return v; }) / race.size;
    const double spread =
        std::sqrt(sum_of(x, race.size, [&](double v) { return (v - mean) * (v - mean); }) / race.size);
    const auto score = [&](std::uint32_t i, std::int64_t /*runs*/) { return (x[i] - mean) / spread; };
    return race_program(race, WholeProgram::standardize, x, expect_array(race.size, score, sum_tolerance));
}

std::vector<Measurement> race_store_and_norm(const Race& race) {
    const HostArray<float> x = fractions_of_one(race.size);
    const double norm = sum_of(x, race.size, [](double v) { return (v / 2 + 1) * (v / 2 + 1); });
    const auto result = [&](std::uint32_t i, std::int64_t /*runs*/) { return i < race.size ? x[i] / 2 + 1 : norm; };
    const auto tolerance = [&](std::uint32_t i) { return i < race.size ? 0 : sum_tolerance * norm; };
    return race_program(race, WholeProgram::store_and_norm, x, Expected{race.size + std::size_t{1}, result, tolerance});
}

std::vector<Measurement> race_two_outputs(const Race& race) {
    const HostArray<float> x = fractions_of_one(race.size);
    const auto result = [&](std::uint32_t i, std::int64_t /*runs*/) {
        return i < race.size ? std::sin(x[i]) * x[i] : std::cos(x[i - race.size]) * x[i - race.size];
    };
    return race_program(race, WholeProgram::two_outputs, x,
                        expect_array(2 * std::size_t{race.size}, result, element_tolerance));
}

std::vector<Measurement> race_drawdown(const Race& race) {
    const HostArray<float> x = fractions_of_one(race.size);
    float peak = 0;
    float deepest = 0;
    for (std::uint32_t i = 0; i < race.size; ++i) {
        peak = std::max(peak, x[i]);
        deepest = std::max(deepest, peak - x[i]);
    }
    return race_program(race, WholeProgram::drawdown, x, expect_value(deepest));
}

std::vector<Measurement> race_heat(WholeProgram program, const Race& race) {
    const auto side = static_cast<std::uint32_t>(std::ceil(std::sqrt(race.size)));
    const std::uint32_t n = side * side;
    HostArray<float> grid = fractions_of_one(n);
    HostArray<float> next(n);
    for (int step = 0; step < steps_of(program); ++step) {
        for_each_costly_index(side, [&](std::uint32_t row) {
            const auto line = [&](std::uint32_t k) { return grid.data() + std::size_t{k % side} * side; };
            const std::array lines{line(row), line(row + side - 1), line(row + 1)};
            for (std::uint32_t k = 0; k < side; ++k) {
                next.data()[row * side + k] =
                    0.2F * (lines[0][k] + lines[1][k] + lines[2][k] + lines[0][k == 0 ? side - 1 : k - 1] +
                            lines[0][k + 1 == side ? 0 : k + 1]);
            }
        });
        std::swap(grid, next);
    }
    const auto last = [&](std::uint32_t i, std::int64_t /*runs*/) { return grid[i]; };
    return race_program(race, program, fractions_of_one(n), expect_array(n, last, sum_tolerance));
}

std::vector<Measurement> race_small_cg(const Race& race) {
    // A shorter system would be solved before the last step, which would then divide zero by zero.
    const std::uint32_t n = std::max(race.size, 1024U);
    const HostArray<float> x = fractions_of_one(n);
    std::vector<double> u(n);
    std::vector<double> r(x.data(), x.data() + n);
    std::vector<double> p = r;
    std::vector<double> q(n);
    const auto dot = [](const auto& a, const auto& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    for (int step = 0; step < steps_of(WholeProgram::cg_200_steps); ++step) {
        for (std::uint32_t i = 0; i < n; ++i)
            q[i] = 2.001F * p[i] - (i > 0 ? p[i - 1] : 0) - (i + 1 < n ? p[i + 1] : 0);
        const double rho = dot(r, r);
        const double alpha = rho / dot(p, q);
        for (std::uint32_t i = 0; i < n; ++i) u[i] += alpha * p[i];
        for (std::uint32_t i = 0; i < n; ++i) r[i] -= alpha * q[i];
        const double beta = dot(r, r) / rho;
        for (std::uint32_t i = 0; i < n; ++i) p[i] = r[i] + beta * p[i];
    }
    const auto solution = [&](std::uint32_t i, std::int64_t /*runs*/) { return u[i]; };
    return race_program(race, WholeProgram::cg_200_steps, x, expect_array(n, solution, 1e-3 * std::ranges::max(u)));
}

} // namespace bench
