// The rows that ask for several results at once.

#include "rows/rows.hpp"
#include "rows/workloads.hpp"

#include <array>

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

} // namespace bench
