#pragma once
// The Mandelbrot set as a PNG: each pixel runs a loop whose length depends on the data.

#include <clcoll/clcoll.hpp>

#include <png.h>

#include <complex>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace mandelbrot {

using namespace clcoll;

constexpr int width = 768, height = 640, max_steps = 63;
constexpr float left = -2.25f, top = 1.25f, pixel_size = 1.0f / 256;

/// Black inside the set. Outside, the brighter the longer the point takes to escape.
inline CLArray<std::uint8_t> draw() {
    return iota(width * height).map([](auto i) {
        const auto row = i / width, column = i % width;
        const auto c = make<std::complex<float>>(left + column * pixel_size, top - row * pixel_size);
        const auto is_unfinished = [](auto z, auto steps) { return norm(z) <= 4 && steps < max_steps; };
        const auto step = [&](auto z, auto steps) { return std::pair(z * z + c, steps + 1); };
        const auto steps = while_loop(std::pair(c, 0), is_unfinished, step).second;
        return cast<std::uint8_t>(steps == max_steps ? 0 : 4 * steps + 4);
    });
}

inline int plain_pixel(int row, int column) {
    const std::complex<double> c(left + double{pixel_size} * column, top - double{pixel_size} * row);
    std::complex<double> z = c;
    for (int steps = 0; steps < max_steps; ++steps, z = z * z + c)
        if (std::norm(z) > 4) return 4 * steps + 4;
    return 0;
}

inline void write_png(const std::string& path, const std::vector<std::uint8_t>& pixels) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = width;
    image.height = height;
    image.format = PNG_FORMAT_GRAY;
    if (png_image_write_to_file(&image, path.c_str(), 0, pixels.data(), 0, nullptr) == 0)
        throw std::runtime_error("cannot write '" + path + "': " + image.message);
}

inline std::vector<std::uint8_t> read_png(const std::string& path) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    if (png_image_begin_read_from_file(&image, path.c_str()) != 0) {
        std::vector<std::uint8_t> pixels(PNG_IMAGE_SIZE(image));
        if (png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr) != 0) return pixels;
    }
    throw std::runtime_error("cannot read '" + path + "' back: " + image.message);
}

inline bool run(const std::string& path) {
    write_png(path, draw().to_vector());

    const std::vector<std::uint8_t> pixels = read_png(path);
    int different = 0;
    for (int i = 0; i < width * height; ++i) different += pixels.at(i) != plain_pixel(i / width, i % width);
    std::cout << "wrote " << path << ", " << width << " by " << height << "; " << different
              << " pixels differ from plain C++ in double\n";
    // At the edge of the set, rounding decides when a point escapes.
    return different < width * height / 1000;
}

} // namespace mandelbrot
