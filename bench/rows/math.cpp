// The rows of math functions.

#include "rows/rows.hpp"
#include "rows/workloads.hpp"

namespace bench {
namespace {

/// `enter(library, x)` must give `right` of each element, where all results are below 4 in size.
template <class T, class Enter, class Right>
std::vector<Measurement> race_function(const Race& race, const Enter& enter, const Right& right) {
    const HostArray<T> x(race.size, [](std::uint32_t i) { return T{0.5} + random_fraction(i, 0); });
    return run_race(
        race, [&](Library& library) { return enter(library, x); },
        expect_array(
            race.size, [&](std::uint32_t i, std::int64_t /*runs*/) { return right(double{x[i]}); },
            16 * std::numeric_limits<T>::epsilon()));
}

} // namespace

std::vector<Measurement> race_vector_cos(const Race& race) {
    return race_function<float>(
        race, [](Library& library, Input<float> x) { return library.vector_cos(x); },
        [](double x) { return std::cos(x); });
}

std::vector<Measurement> race_power(const Race& race) {
    static constexpr float exponent = 2.4F;
    return race_function<float>(
        race, [](Library& library, Input<float> x) { return library.power(x, exponent); },
        [](double x) { return std::pow(x, double{exponent}); });
}

std::vector<Measurement> race_exp_log(const Race& race) {
    return race_function<double>(
        race, [](Library& library, Input<double> x) { return library.exp_log(x); },
        [](double x) { return std::exp(x) * std::log(x); });
}

} // namespace bench
