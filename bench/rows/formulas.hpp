#pragma once
// The parameters and formulas of the rows that are whole programs. The templates take plain and traced values, so that
// every library does the same arithmetic. C++17, because CUDA source includes it.

#include "rows/philox.hpp"
#include "rows/workloads.hpp"

#include <cstddef>
#include <cstdint>

// Not <cmath>: the calls below are unqualified, and need the float overloads in the global namespace.
#include <math.h>

namespace bench {

struct Point {
    float x, y, z;
};

template <class A, class B>
BENCH_HOST_DEVICE auto squared_distance(const A& a, const B& b) {
    const auto dx = b.x - a.x;
    const auto dy = b.y - a.y;
    const auto dz = b.z - a.z;
    return dx * dx + dy * dy + dz * dz;
}

struct Body {
    float x, y, z, mass;
};

/// Times the offset to a body of that mass, the acceleration towards it. `softening` is a squared length.
template <class Real>
BENCH_HOST_DEVICE Real attraction(Real mass, Real dx, Real dy, Real dz, float softening) {
    const Real inverse = 1.0F / sqrt(dx * dx + dy * dy + dz * dz + softening);
    return mass * inverse * inverse * inverse;
}

/// Square pixels in the complex plane, row by row from the corner (`left`, `bottom`).
struct Image {
    int rows, columns;
    float left, bottom, pixel;
    int most_iterations;
};

inline std::size_t pixels_of(const Image& image) {
    return static_cast<std::size_t>(image.rows) * static_cast<std::size_t>(image.columns);
}

// An orbit is chaotic, so one different rounding can change its count. These leave the compilers no multiply-add to
// contract, and so every library gives the same counts.

template <class Real>
BENCH_HOST_DEVICE Real pixel_position(Real index, float pixel, float edge) {
    return fma(index, pixel, edge);
}

template <class Real>
BENCH_HOST_DEVICE auto is_bounded(Real x, Real y) {
    return fma(x, x, y * y) <= 4.0F;
}

template <class Real>
BENCH_HOST_DEVICE Real next_real(Real x, Real y, Real c_real) {
    return fma(x, x, fma(-y, y, c_real));
}

template <class Real>
BENCH_HOST_DEVICE Real next_imaginary(Real x, Real y, Real c_imaginary) {
    return fma(x + x, y, c_imaginary);
}

/// The peers' loop over one pixel's orbit.
BENCH_HOST_DEVICE inline int escape_count(const Image& image, int row, int column) {
    const float c_real = pixel_position(static_cast<float>(column), image.pixel, image.left);
    const float c_imaginary = pixel_position(static_cast<float>(row), image.pixel, image.bottom);
    float x = 0;
    float y = 0;
    int count = 0;
    for (; count < image.most_iterations && is_bounded(x, y); ++count) {
        const float next_x = next_real(x, y, c_real);
        y = next_imaginary(x, y, c_imaginary);
        x = next_x;
    }
    return count;
}

/// A European call on a price whose logarithm gains `drift + volatility * z` at each step, for a normal draw `z`.
struct CallOption {
    float spot, strike, drift, volatility, discount;
    int steps;
    std::uint64_t seed;
};

/// The bits behind `normal_at<float>(option.seed, path, step)`.
BENCH_HOST_DEVICE inline PhiloxWords step_bits(const CallOption& option, int path, int step) {
    return philox(option.seed, static_cast<std::uint32_t>(path), static_cast<std::uint32_t>(step));
}

template <class Real>
BENCH_HOST_DEVICE Real step_gain(const CallOption& option, Real z) {
    return option.drift + option.volatility * z;
}

template <class Real>
BENCH_HOST_DEVICE Real discounted_payoff(const CallOption& option, Real log_return) {
    return option.discount * fmax(option.spot * exp(log_return) - option.strike, 0.0F);
}

} // namespace bench
