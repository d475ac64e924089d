#pragma once
// A European call priced by Monte Carlo. The paths are drawn inside one reduction, and never stored.

#include <clcoll/clcoll.hpp>

#include <cmath>
#include <cstdint>
#include <iostream>
#include <utility>

namespace call_option {

using namespace clcoll;

struct Call {
    float spot, strike, years, volatility, rate;
};

struct Estimate {
    double price, standard_error;
};

inline Estimate estimate(const Call& call, std::int64_t paths, std::uint64_t seed) {
    const float drift = (call.rate - call.volatility * call.volatility / 2) * call.years;
    const float spread = call.volatility * std::sqrt(call.years);
    const float discount = std::exp(-call.rate * call.years);

    const CLView<float> at_expiry = call.spot * exp(drift + spread * random_normal<float>(paths, seed));
    const CLView<float> payoffs = discount * max(at_expiry - call.strike, 0.0f);
    const auto [total, total_of_squares] = payoffs.map([](auto p) { return std::pair(p, p * p); }).sum().get();

    const auto n = static_cast<double>(paths);
    const double mean = total / n, variance = (total_of_squares - n * mean * mean) / (n - 1);
    return {mean, std::sqrt(variance / n)};
}

inline bool run() {
    const Call call{.spot = 100, .strike = 100, .years = 0.5f, .volatility = 0.3f, .rate = 0.01f};
    const double black_scholes = 8.6776;

    const auto [price, standard_error] = estimate(call, 2'000'000, 42);

    std::cout << "price " << price << ", standard error " << standard_error << "; Black-Scholes gives " << black_scholes
              << '\n';
    // The second test keeps a wrong variance from excusing a wrong price.
    return std::abs(price - black_scholes) < 3 * standard_error && standard_error < 0.02;
}

} // namespace call_option
