#include "corpus.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace {

struct OptionContract {
    double spot, strike, years, volatility;
    bool is_call;
};

struct Bond {
    double coupon;
    double price;
    int years;
};

struct TaxBracket {
    double ceiling, rate;
};

constexpr TaxBracket tax_brackets[] = {
    {12'000.0, 0.0}, {50'000.0, 0.2}, {125'000.0, 0.4}, {std::numeric_limits<double>::infinity(), 0.45}};

template <class T>
constexpr T squared(T value) {
    return value * value;
}

double normal_cdf(double x) { return 0.5 * std::erfc(-x / std::numbers::sqrt2); }

double black_scholes(const OptionContract& option, double rate) {
    const double deviation = option.volatility * std::sqrt(option.years);
    const double d1 = (std::log(option.spot / option.strike) + rate * option.years) / deviation + deviation / 2;
    const double d2 = d1 - deviation;
    const double discounted_strike = option.strike * std::exp(-rate * option.years);
    return option.is_call ? option.spot * normal_cdf(d1) - discounted_strike * normal_cdf(d2)
                          : discounted_strike * normal_cdf(-d2) - option.spot * normal_cdf(-d1);
}

double bond_value(const Bond& bond, double yield) {
    double value = 0.0;
    double discount = 1.0;
    for (int year = 0; year < bond.years; ++year) {
        discount /= 1.0 + yield;
        value += bond.coupon * discount;
    }
    return value + 100.0 * discount;
}

double legendre_polynomial(int degree, double x) {
    if (degree == 0) {
        return 1.0;
    }
    double previous = 1.0;
    double current = x;
    for (int n = 2; n <= degree; ++n) {
        previous = std::exchange(current, ((2 * n - 1) * x * current - (n - 1) * previous) / n);
    }
    return current;
}

template <class Integrand>
double simpson(Integrand integrand, double from, double to, int intervals) {
    const double step = (to - from) / intervals;
    double sum = integrand(from) + integrand(to);
    for (int i = 1; i < intervals; ++i) {
        sum += (i % 2 == 1 ? 4.0 : 2.0) * integrand(from + i * step);
    }
    return sum * step / 3.0;
}

} // namespace

void corpus::numerics(Corpus& corpus) {
    const double mean = 4.2;
    const double deviation = 1.7;
    corpus.check("z-score", between(-5.0, 15.0), [=](double x) { return (x - mean) / deviation; });

    corpus.check("normal density", between(-2.0, 10.0), [&](double x) {
        return std::exp(-0.5 * std::pow((x - mean) / deviation, 2)) / (deviation * std::sqrt(2 * std::numbers::pi));
    });

    corpus.check("Poisson log-likelihood", between(0, 40), between(0.5, 30.0),
                 [](int count, double rate) { return count * std::log(rate) - rate - std::lgamma(count + 1); });

    corpus.check("Box-Muller", between(1e-9, 1.0), between(0.0, 1.0), [](double first, double second) {
        const double radius = std::sqrt(-2.0 * std::log(first));
        const double angle = 2.0 * std::numbers::pi * second;
        return std::make_pair(radius * std::cos(angle), radius * std::sin(angle));
    });

    const double lambda = 0.3;
    corpus.check("Box-Cox", between(0.01, 100.0), [lambda](double x) {
        if (x <= 0.0) {
            throw std::domain_error("Box-Cox needs positive data");
        }
        return lambda == 0.0 ? std::log(x) : (std::pow(x, lambda) - 1.0) / lambda;
    });

    const auto readings_with_gaps = made_by(
        [](auto&& draw) { return draw(0, 9) == 0 ? std::numeric_limits<double>::quiet_NaN() : draw(-5.0, 15.0); });
    corpus.check("fill in missing values", readings_with_gaps, [mean](double x) { return std::isnan(x) ? mean : x; });

    corpus.check("log-add-exp", between(-30.0, 5.0), between(-30.0, 5.0),
                 [](double a, double b) { return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b))); });

    corpus.check("residuals", between(-10.0, 10.0), between(-10.0, 10.0), std::minus<double>());

    corpus.check("ReLU", between(-4.0f, 4.0f), [](float x) { return std::max(x, 0.0f); });

    corpus.check("sigmoid", between(-10.0f, 10.0f), [](float x) { return 1.0f / (1.0f + std::exp(-x)); });

    corpus.check("GELU", between(-5.0f, 5.0f),
                 [](float x) { return 0.5f * x * (1.0f + std::erf(x / std::numbers::sqrt2_v<float>)); });

    corpus.check("Huber loss", between(-3.0f, 3.0f), between(-3.0f, 3.0f), [delta = 1.0f](float guess, float truth) {
        const float error = std::fabs(guess - truth);
        return error <= delta ? 0.5f * squared(error) : delta * (error - 0.5f * delta);
    });

    corpus.check("binary cross-entropy", between(0.0f, 1.0f), between(0, 1), [](float probability, int label) {
        assert(label == 0 || label == 1);
        const float clipped = std::clamp(probability, 1e-6f, 1.0f - 1e-6f);
        return -std::log(label == 1 ? clipped : 1.0f - clipped);
    });

    const auto logit_rows = made_by([](auto&& draw) {
        return std::array{draw(-6.0f, 6.0f), draw(-6.0f, 6.0f), draw(-6.0f, 6.0f), draw(-6.0f, 6.0f)};
    });
    corpus.check("softmax", logit_rows, [](std::array<float, 4> row) {
        const float largest = *std::max_element(row.begin(), row.end());
        for (float& value : row) {
            value = std::exp(value - largest);
        }
        const float total = std::accumulate(row.begin(), row.end(), 0.0f);
        for (float& value : row) {
            value /= total;
        }
        return row;
    });

    const float scale = 0.02f;
    const float zero_point = -5.0f;
    corpus.check("int8 quantization", between(-3.0f, 3.0f), [=](float weight) {
        return static_cast<std::int8_t>(std::clamp(std::round(weight / scale) + zero_point, -128.0f, 127.0f));
    });

    const auto options = made_by([](auto&& draw) {
        return OptionContract{draw(50.0, 150.0), draw(50.0, 150.0), draw(0.1, 3.0), draw(0.1, 0.6), draw(0, 1) == 1};
    });
    const double risk_free_rate = 0.03;
    corpus.check("Black-Scholes", options,
                 [risk_free_rate](const OptionContract& option) { return black_scholes(option, risk_free_rate); });

    corpus.check("log return", between(90.0, 110.0), between(90.0, 110.0),
                 [](double today, double yesterday) { return std::log(today / yesterday); });

    corpus.check("mortgage payment", between(0.005, 0.12), between(12, 360), [](double annual_rate, int months) {
        const double principal = 250'000.0;
        const double monthly_rate = annual_rate / 12;
        return principal * monthly_rate / (1.0 - std::pow(1.0 + monthly_rate, -months));
    });

    const auto bonds = made_by([](auto&& draw) { return Bond{draw(2.0, 8.0), draw(85.0, 110.0), draw(2, 30)}; });
    corpus.check("yield to maturity", bonds, [](const Bond& bond) {
        double low = -0.1;
        double high = 0.5;
        while (high - low > 1e-8) {
            const double middle = std::midpoint(low, high);
            if (bond_value(bond, middle) > bond.price) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return low;
    });

    corpus.check("progressive tax", between(0.0, 200'000.0), [](double income) {
        double tax = 0.0;
        double already_taxed = 0.0;
        for (const auto& [ceiling, rate] : tax_brackets) {
            if (income <= already_taxed) {
                break;
            }
            tax += (std::min(income, ceiling) - already_taxed) * rate;
            already_taxed = ceiling;
        }
        return tax;
    });

    corpus.check("digamma", between(0.1, 20.0), [](double x) {
        double shift = 0.0;
        while (x < 6.0) {
            shift -= 1.0 / x;
            x += 1.0;
        }
        const double r = 1.0 / (x * x);
        return shift + std::log(x) - 0.5 / x - r * (1.0 / 12 - r * (1.0 / 120 - r / 252));
    });

    corpus.check("Legendre polynomial", between(0, 12), between(-1.0, 1.0), legendre_polynomial);

    corpus.check("Airy diffraction pattern", between(0.01, 15.0),
                 [](double x) { return squared(2.0 * std::cyl_bessel_j(1.0, x) / x); });

    corpus.check("beta function", between(0.5, 6.0), between(0.5, 6.0),
                 [](double a, double b) { return std::tgamma(a) * std::tgamma(b) / std::tgamma(a + b); });

    corpus.check("comoving distance", between(0.0, 5.0), [matter = 0.31](double redshift) {
        const auto inverse_expansion = [matter](double z) {
            return 1.0 / std::sqrt(matter * std::pow(1.0 + z, 3) + 1.0 - matter);
        };
        return 4430.0 * simpson(inverse_expansion, 0.0, redshift, 32);
    });

    corpus.check("Lennard-Jones potential", between(0.9f, 3.0f), [well_depth = 0.25f, sigma = 1.0f](float distance) {
        const float ratio_squared = squared(sigma / distance);
        const float attraction = ratio_squared * ratio_squared * ratio_squared;
        return 4.0f * well_depth * (attraction * attraction - attraction);
    });

    corpus.check("Planck's law", between(300e-9, 3000e-9), [kelvin = 5772.0](double wavelength) {
        constexpr double planck = 6.62607015e-34;
        constexpr double light_speed = 299'792'458.0;
        constexpr double boltzmann = 1.380649e-23;
        const double exponent = planck * light_speed / (wavelength * boltzmann * kelvin);
        return 2.0 * planck * squared(light_speed) / (std::pow(wavelength, 5) * std::expm1(exponent));
    });

    corpus.check("Kepler's equation", between(0.0, 6.28), between(0.0, 0.8), [](double mean_anomaly, double e) {
        double anomaly = mean_anomaly;
        for (int iteration = 0; iteration < 50; ++iteration) {
            const double step = (anomaly - e * std::sin(anomaly) - mean_anomaly) / (1.0 - e * std::cos(anomaly));
            anomaly -= step;
            if (std::abs(step) < 1e-10) {
                break;
            }
        }
        return anomaly;
    });

    corpus.check("dew point", between(-10.0f, 40.0f), between(10.0f, 100.0f), [](float celsius, float humidity) {
        const float magnus = std::log(humidity / 100.0f) + 17.62f * celsius / (243.12f + celsius);
        return 243.12f * magnus / (17.62f - magnus);
    });

    const double time_step = 0.01;
    corpus.check("damped pendulum", between(-1.5, 1.5), between(-1.0, 1.0), [time_step](double angle, double speed) {
        for (std::size_t step = 0; step < 100; ++step) {
            speed -= (9.81 * std::sin(angle) + 0.2 * speed) * time_step;
            angle += speed * time_step;
        }
        return std::tuple(angle, speed);
    });
}
