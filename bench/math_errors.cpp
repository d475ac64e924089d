// clcoll_math_errors: the largest error of each math function on the default device, against the host's in a wider
// type.

#include "harness/parallel.hpp"

#include <clcoll/clcoll.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <limits>
#include <random>
#include <string>
#include <vector>

namespace bench {
namespace {

template <class T>
using Wider = std::conditional_t<std::same_as<T, float>, double, long double>;

/// In units of the last place. A wrong special value, or a zero of the wrong sign, is an infinite error.
template <class T>
double error_of(T actual, Wider<T> right) {
    using Limits = std::numeric_limits<T>;
    constexpr double wrong = std::numeric_limits<double>::infinity();
    if (std::isnan(right) || std::isnan(actual)) return std::isnan(right) && std::isnan(actual) ? 0 : wrong;
    if (std::signbit(actual) != std::signbit(right)) return wrong;
    const auto rounded = static_cast<T>(right);
    if (std::isinf(actual) && actual == rounded) return 0;
    const T size = std::min(std::abs(rounded), Limits::max());
    using Bits = std::conditional_t<std::same_as<T, float>, std::uint32_t, std::uint64_t>;
    const T below = std::bit_cast<T>(std::bit_cast<Bits>(size) - (size >= std::abs(right) && size > 0 ? 1 : 0));
    const T power = std::bit_cast<T>(std::bit_cast<Bits>(below) & std::bit_cast<Bits>(Limits::infinity()));
    const Wider<T> unit = Wider<T>{std::max(power, Limits::min())} * Limits::epsilon();
    // Infinity stands for the number after the largest.
    const Wider<T> got = std::isinf(actual) ? Wider<T>{Limits::max()} + unit : std::abs(actual);
    return static_cast<double>(std::abs(got - std::abs(right)) / unit);
}

template <class T, class Function>
double largest_error(const Function& function, const std::vector<T>& x, const std::vector<T>& y) {
    std::vector<T> actual(x.size());
    zip(clcoll::borrow(x), clcoll::borrow(y)).map(function).copy_to(actual);
    double largest = 0;
    const auto in_piece = [&](std::uint32_t from, std::uint32_t to) {
        double error = 0;
        for (std::uint32_t i = from; i < to; ++i)
            error = std::max(error, error_of<T>(actual[i], function(Wider<T>{x[i]}, Wider<T>{y[i]})));
        return error;
    };
    for (auto& piece : start_pieces(x.size(), in_piece)) largest = std::max(largest, piece.get());
    return largest;
}

/// A quarter have any bits at all. The others lie near 0, near 1, or where exponentials are finite.
template <class T>
std::vector<T> random_arguments(std::size_t n, std::uint64_t seed) {
    using Bits = std::conditional_t<std::same_as<T, float>, std::uint32_t, std::uint64_t>;
    std::mt19937_64 random(seed);
    std::uniform_real_distribution<T> fraction(-1, 1);
    std::vector<T> arguments(n);
    for (T& x : arguments) {
        switch (random() % 4) {
        case 0: x = std::bit_cast<T>(static_cast<Bits>(random())); break;
        case 1: x = std::ldexp(fraction(random), static_cast<int>(random() % 60) - 16); break;
        case 2: x = 1 + std::ldexp(fraction(random), -static_cast<int>(random() % 12)); break;
        default: x = fraction(random) * std::numeric_limits<T>::max_exponent * (random() % 2 == 0 ? 3 : T{0.005});
        }
    }
    return arguments;
}

struct Survey {
    std::uint32_t step = 1;
    std::size_t samples = std::size_t{1} << 24;
    bool is_within_bounds = true;

    template <class Function>
    double over_every_float(const Function& function) const {
        constexpr std::uint64_t block = 1 << 22;
        double largest = 0;
        std::vector<float> x;
        for (std::uint64_t bits = 0; bits >> 32 == 0; x.clear()) {
            for (; bits >> 32 == 0 && x.size() < block; bits += step)
                x.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
            largest = std::max(largest, largest_error(function, x, x));
        }
        return largest;
    }

    template <class T, class Function>
    double over_samples(const Function& function) const {
        return largest_error(function, random_arguments<T>(samples, 1), random_arguments<T>(samples, 2));
    }

    template <class Function>
    void row(const char* name, int arity, double bound, const Function& function) {
        const double of_floats = arity == 1 ? over_every_float(function) : over_samples<float>(function);
        const double of_doubles = over_samples<double>(function);
        std::printf("%-10s %8.2f %8.2f %8.0f\n", name, of_floats, of_doubles, bound);
        std::fflush(stdout);
        is_within_bounds = is_within_bounds && std::max(of_floats, of_doubles) <= bound;
    }
};

} // namespace
} // namespace bench

#define UNARY(name, bound) survey.row(#name, 1, bound, [](auto x, auto) { return clcoll::name(x); })
#define BINARY(name, bound) survey.row(#name, 2, bound, [](auto x, auto y) { return clcoll::name(x, y); })

int main(int argc, char** argv) try {
    bench::Survey survey;
    CLI::App app("Prints the largest error of each math function, and fails if one is past OpenCL's bound.");
    app.add_option("--step", survey.step, "The distance between the bits of the floats that are tried")
        ->check(CLI::PositiveNumber);
    app.add_option("--samples", survey.samples, "Random arguments for doubles, and for pairs of floats")
        ->check(CLI::Range(1, 1 << 28));
    CLI11_PARSE(app, argc, argv);
    std::printf("%s\nulp           float   double    bound\n",
                clcoll::Context::current().devices().front().name().c_str());
    UNARY(exp, 3);
    UNARY(exp2, 3);
    UNARY(expm1, 3);
    UNARY(log, 3);
    UNARY(log2, 3);
    UNARY(log10, 3);
    UNARY(log1p, 2);
    UNARY(sin, 4);
    UNARY(cos, 4);
    UNARY(tan, 5);
    UNARY(asin, 4);
    UNARY(acos, 4);
    UNARY(atan, 5);
    UNARY(tanh, 5);
    UNARY(erf, 16);
    BINARY(pow, 16);
    BINARY(atan2, 6);
    BINARY(fmod, 0);
    BINARY(remainder, 0);
    return survey.is_within_bounds ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
