#pragma once
// A picture on the host.

#include <array>
#include <cstdint>
#include <vector>

namespace picture {

/// Red, green, blue and alpha.
using Pixel = std::array<std::uint8_t, 4>;

struct Picture {
    int height = 0;
    int width = 0;
    /// Those of its file: 1 is grey, 2 grey and alpha, 3 colour, and 4 colour and alpha.
    int channels = 0;
    /// Row by row, whatever the channels.
    std::vector<Pixel> pixels = {};

    bool has_colour() const { return channels >= 3; }
    bool has_alpha() const { return channels % 2 == 0; }

    friend bool operator==(const Picture&, const Picture&) = default;
};

} // namespace picture
