// The rows that are whole programs, with a loop for each element. Their answers are worked out here,
// without the formulas that the libraries share.

#include "rows/formulas.hpp"
#include "rows/rows.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace bench {
namespace {

constexpr std::uint32_t axes = 3;

template <class AnyPoint>
std::array<float, axes> coordinates(const AnyPoint& point) {
    return {point.x, point.y, point.z};
}

/// The same contender, with each point of its result checked as three elements.
Contender<float> by_coordinate(Contender<Point> contender) {
    return {std::move(contender.run), [fetch = std::move(contender.fetch)](float* out, std::size_t capacity) {
                std::vector<Point> points(capacity / axes);
                const std::size_t size = fetch(points.data(), points.size());
                for (const Point& point : points) out = std::ranges::copy(coordinates(point), out).out;
                return size * axes;
            }};
}

/// Small whole coordinates: distances are exact, and so are the sums of clusters of up to a million, in any order.
HostArray<Point> random_points(std::uint32_t n, std::uint32_t column) {
    return {n, [column](std::uint32_t i) {
                return Point{random_odd(i, column), random_odd(i, column + 1), random_odd(i, column + 2)};
            }};
}

std::vector<float> moved_centres(Input<Point> points, Input<Point> centres) {
    HostArray<std::uint32_t> nearest(points.size);
    for_each_costly_index(points.size, [&](std::uint32_t i) {
        const Point& point = points.data[i];
        const auto square = [](float x) { return x * x; };
        const auto distance = [&](const Point& centre) {
            return square(point.x - centre.x) + square(point.y - centre.y) + square(point.z - centre.z);
        };
        const Point* centre = std::ranges::min_element(centres.data, centres.data + centres.size, {}, distance);
        nearest.data()[i] = static_cast<std::uint32_t>(centre - centres.data);
    });

    std::vector<std::array<double, axes>> sums(centres.size);
    std::vector<double> counts(centres.size);
    for (std::size_t i = 0; i < points.size; ++i) {
        for (std::uint32_t axis = 0; axis < axes; ++axis) sums[nearest[i]][axis] += coordinates(points.data[i])[axis];
        ++counts[nearest[i]];
    }

    std::vector<float> moved;
    for (std::size_t c = 0; c < centres.size; ++c) {
        for (std::uint32_t axis = 0; axis < axes; ++axis) {
            moved.push_back(counts[c] == 0 ? coordinates(centres.data[c])[axis]
                                           : static_cast<float>(sums[c][axis] / counts[c]));
        }
    }
    return moved;
}

/// One body's acceleration along each axis, and the sum of the magnitudes of its terms.
struct Acceleration {
    std::array<double, axes> total, magnitudes;
};

Acceleration acceleration_of(const Body& a, Input<Body> bodies, double softening) {
    Acceleration result{};
    for (std::size_t j = 0; j < bodies.size; ++j) {
        const Body& b = bodies.data[j];
        const double dx = double{b.x} - a.x;
        const double dy = double{b.y} - a.y;
        const double dz = double{b.z} - a.z;
        const double squared = dx * dx + dy * dy + dz * dz + softening;
        const double strength = b.mass / (squared * std::sqrt(squared));
        const auto add = [&](std::uint32_t axis, double term) {
            result.total[axis] += term;
            result.magnitudes[axis] += std::abs(term);
        };
        add(0, strength * dx);
        add(1, strength * dy);
        add(2, strength * dz);
    }
    return result;
}

/// In floats, with the roundings that formulas.hpp prescribes.
std::int32_t iterations_at(const Image& image, std::uint32_t pixel) {
    const auto columns = static_cast<std::uint32_t>(image.columns);
    const std::uint32_t row = pixel / columns;
    const float a = std::fma(static_cast<float>(pixel % columns), image.pixel, image.left);
    const float b = std::fma(static_cast<float>(row), image.pixel, image.bottom);
    float x = 0;
    float y = 0;
    for (std::int32_t done = 0; done < image.most_iterations; ++done) {
        if (std::fma(x, x, y * y) > 4) return done;
        std::tie(x, y) = std::pair(std::fma(x, x, std::fma(y, -y, a)), std::fma(2 * x, y, b));
    }
    return image.most_iterations;
}

double price_of(const CallOption& option, std::uint32_t paths) {
    HostArray<double> payoffs(paths);
    for_each_costly_index(paths, [&](std::uint32_t path) {
        double draws = 0;
        for (int step = 0; step < option.steps; ++step) {
            draws += normal_of<double>(philox(option.seed, path, static_cast<std::uint64_t>(step)));
        }
        const double price = option.spot * std::exp(option.steps * double{option.drift} + option.volatility * draws);
        payoffs.data()[path] = std::max(price - option.strike, 0.0);
    });
    return option.discount * sum_over_indices<double>(paths, [&](std::uint32_t path) { return payoffs[path]; }) / paths;
}

} // namespace

std::vector<Measurement> race_kmeans(const Race& race) {
    const HostArray<Point> points = random_points(race.size, 0);
    const HostArray<Point> centres = random_points(256, axes);
    const std::vector<float> moved = moved_centres(points, centres);
    const auto coordinate = [&](std::uint32_t i, std::int64_t /*runs*/) { return moved[i]; };
    return run_race(
        race, [&](Library& library) { return by_coordinate(library.kmeans(points, centres)); },
        expect_array(moved.size(), coordinate));
}

std::vector<Measurement> race_nbody(const Race& race) {
    constexpr float softening = 1e-4F;
    const std::uint32_t n = side_of(race.size);
    const HostArray<Body> bodies(n, [](std::uint32_t i) {
        return Body{random_fraction(i, 0), random_fraction(i, 1), random_fraction(i, 2), 1 + random_fraction(i, 3)};
    });
    std::vector<Acceleration> right(n);
    for_each_costly_index(n, [&](std::uint32_t i) { right[i] = acceleration_of(bodies[i], bodies, softening); });

    // A few roundings in each term, then a random walk of n more in a plain float sum.
    const double relative_error = (8 + std::sqrt(n)) * std::numeric_limits<float>::epsilon();
    const auto component = [&](std::uint32_t i, std::int64_t /*runs*/) { return right[i / axes].total[i % axes]; };
    const auto tolerance = [&](std::uint32_t i) { return relative_error * right[i / axes].magnitudes[i % axes]; };
    return run_race(
        race, [&](Library& library) { return by_coordinate(library.nbody(bodies, softening)); },
        Expected{std::size_t{n} * axes, component, tolerance});
}

std::vector<Measurement> race_mandelbrot(const Race& race) {
    const auto side = static_cast<int>(side_of(race.size));
    const Image image{.rows = side,
                      .columns = side,
                      .left = -2,
                      .bottom = -1.25F,
                      .pixel = 2.5F / static_cast<float>(side),
                      .most_iterations = 1024};
    std::vector<std::int32_t> counts(pixels_of(image));
    for_each_costly_index(counts.size(), [&](std::uint32_t pixel) { counts[pixel] = iterations_at(image, pixel); });
    const auto count = [&](std::uint32_t pixel, std::int64_t /*runs*/) { return counts[pixel]; };
    return run_race(
        race, [&](Library& library) { return library.mandelbrot(image); }, expect_array(counts.size(), count));
}

std::vector<Measurement> race_monte_carlo(const Race& race) {
    // One year to expiry.
    constexpr int steps = 64;
    constexpr float rate = 0.05F;
    constexpr float variance = 0.04F;
    const CallOption option{.spot = 100,
                            .strike = 100,
                            .drift = (rate - variance / 2) / steps,
                            .volatility = std::sqrt(variance / steps),
                            .discount = std::exp(-rate),
                            .steps = steps,
                            .seed = 0x01234567'89abcdef};
    const double price = price_of(option, race.size);
    // Room for float rounding, yet a fiftieth of the sampling error at the largest size: other draws would not pass.
    const double tolerance = 1e-5 * price;
    return run_race(
        race, [&](Library& library) { return library.monte_carlo(option, race.size); }, expect_value(price, tolerance));
}

} // namespace bench
