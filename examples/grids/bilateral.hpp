#pragma once
// A bilateral filter: each pixel becomes a mean of its neighbours, in which those that are far away or of another
// colour count for little. So noise is smoothed, and edges are not.

#include "picture.hpp"

#include <clcoll/clcoll.hpp>

#include <array>
#include <string>

namespace bilateral {

using namespace clcoll;
using picture::Pixel;

struct Settings {
    int radius = 4;
    /// In pixels.
    float spatial_sigma = 2;
    /// In levels, of which there are 256.
    float range_sigma = 25;
};

/// Alpha stays as it is. The offsets are traced, so one kernel serves every radius.
inline CLView<Pixel, 2> filter(const CLView<Pixel, 2>& image, const Settings& settings) {
    const int radius = settings.radius;
    const float spatial_falloff = -0.5f / (settings.spatial_sigma * settings.spatial_sigma);
    const float range_falloff = -0.5f / (settings.range_sigma * settings.range_sigma);

    return image.stencil(radius, Boundary::clamp, [&](auto at) {
        const auto centre = at(0, 0);
        const auto weighted_colour = [&](auto dy, auto dx) {
            const auto other = at(dy, dx);
            const auto square_difference = [&](int c) { return (other[c] - centre[c]) * (other[c] - centre[c]); };
            const auto contrast = (square_difference(0) + square_difference(1) + square_difference(2)) / 3.0f;

            const auto spatial_weight = watch("spatial weight", exp(spatial_falloff * (dy * dy + dx * dx)));
            const auto range_weight = watch("range weight", exp(range_falloff * contrast));
            // The colour of a transparent pixel is not seen, so it must not spread.
            const auto weight = spatial_weight * range_weight * other[3];
            return make<std::array<float, 4>>(weight * other[0], weight * other[1], weight * other[2], weight);
        };
        const auto offsets = loop(-radius, radius + 1);
        const auto row_total = [&](auto dy) {
            return offsets.map([&](auto dx) { return weighted_colour(dy, dx); }).sum();
        };
        const auto total = offsets.map(row_total).sum();

        const auto mean = [&](int c) { return select(centre[3] == 0, centre[c], total[c] / total[3] + 0.5f); };
        return make<Pixel>(mean(0), mean(1), mean(2), centre[3]);
    });
}

inline picture::Picture filter(picture::Picture picture, const Settings& settings = {}) {
    const CLArray<Pixel, 2> pixels({picture.height, picture.width}, picture.pixels);
    filter(pixels, settings).copy_to(picture.pixels);
    return picture;
}

/// Writes a page with the picture before and after, and the two weights that each pixel gives to each neighbour.
inline void show_weights(const picture::Picture& picture, const std::string& path) {
    Report report("Bilateral filter");
    const CLArray<Pixel, 2> before({picture.height, picture.width}, picture.pixels);
    const CLArray<Pixel, 2> after = filter(before, {});
    report.image(before, "before");
    report.image(after, "after");
    report.plot(after.at(0, picture.height / 2).get<0>(), "red along the middle row, after");
    report.save(path);
}

} // namespace bilateral
