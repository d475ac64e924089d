#pragma once
// Tries the bilateral filter on a picture that is dark on the left and bright on the right, with noise.

#include "bilateral.hpp"
#include "picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <random>

namespace noisy_step {

using picture::Picture;

constexpr int height = 45, width = 70, edge = 33;

inline int clean_level(int x, int channel) { return (x < edge ? 50 : 180) + 10 * channel; }

inline Picture draw(int channels) {
    Picture step{height, width, channels};
    std::mt19937 random(1);
    const auto noisy = [&](int level) { return static_cast<std::uint8_t>(level - 15 + random() % 31); };
    for (int i = 0; i < height * width; ++i) {
        picture::Pixel pixel{};
        for (int c = 0; c < 3; ++c)
            pixel[c] = c == 0 || step.has_colour() ? noisy(clean_level(i % width, c)) : pixel[0];
        pixel[3] = step.has_alpha() ? std::clamp(8 * (i / width) - 60, 0, 255) : 255;
        step.pixels.push_back(pixel);
    }
    return step;
}

inline std::array<double, 4> plain_pixel(const Picture& in, int y, int x) {
    const auto [radius, spatial_sigma, range_sigma] = bilateral::Settings{};
    const auto at = [&](int dy, int dx) {
        const auto& p =
            in.pixels[std::clamp(y + dy, 0, in.height - 1) * in.width + std::clamp(x + dx, 0, in.width - 1)];
        return std::array{1.0 * p[0], 1.0 * p[1], 1.0 * p[2], 1.0 * p[3]};
    };
    const auto gauss = [](double distance, double sigma) { return std::exp(-std::pow(distance / sigma, 2) / 2); };
    const auto centre = at(0, 0);
    if (centre[3] == 0) return centre;

    std::array<double, 3> total{};
    double weights = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
            const auto other = at(dy, dx);
            const double contrast = std::hypot(other[0] - centre[0], other[1] - centre[1], other[2] - centre[2]);
            const double weight =
                gauss(std::hypot(dy, dx), spatial_sigma) * gauss(contrast / std::sqrt(3.0), range_sigma) * other[3];
            for (int c = 0; c < 3; ++c) total[c] += weight * other[c];
            weights += weight;
        }
    }
    return {total[0] / weights, total[1] / weights, total[2] / weights, centre[3]};
}

/// Each level must be the plain loop's, rounded. A near tie may go either way.
inline bool equals_plain_loop(const Picture& in, const Picture& out) {
    if (out.height != in.height || out.width != in.width || out.channels != in.channels) return false;
    for (int i = 0; i < in.height * in.width; ++i) {
        const auto is_close = [](double exact, int level) { return std::abs(exact - level) < 0.51; };
        if (!std::ranges::equal(plain_pixel(in, i / in.width, i % in.width), out.pixels[i], is_close)) return false;
    }
    return true;
}

/// The root mean square distance from the clean step, over some columns.
inline double noise(const Picture& step, int from, int to) {
    double squares = 0;
    for (int y = 0; y < height; ++y)
        for (int x = from; x < to; ++x)
            for (int c = 0; c < 3; ++c) squares += std::pow(step.pixels[y * width + x][c] - clean_level(x, c), 2);
    return std::sqrt(squares / (3 * height * (to - from)));
}

inline bool run() {
    const Picture before = draw(3), after = bilateral::filter(before);
    const auto noise_halves = [&](const char* where, int from, int to) {
        const double was = noise(before, from, to), is = noise(after, from, to);
        std::cout << "noise " << where << ": " << was << " before, " << is << " after\n";
        return is < was / 2;
    };
    // A blur would leave the two columns at the edge far from either level.
    return noise_halves("overall", 0, width) && noise_halves("at the edge", edge - 1, edge + 1) &&
           equals_plain_loop(before, after);
}

} // namespace noisy_step
