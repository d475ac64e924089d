#pragma once
// The bilateral filter from file to file.

#include "bilateral.hpp"
#include "noisy_step.hpp"
#include "picture_file.hpp"

#include <filesystem>
#include <iostream>
#include <stdexcept>
#include <string>

namespace denoise {

inline void filter_file(const std::string& input, const std::string& output) {
    const picture::Picture result = bilateral::filter(picture::read(input));
    picture::write_png(output, result);
    std::cout << "wrote " << output << ", " << result.width << " by " << result.height << '\n';
}

/// Leaves the noisy step in `folder` in each kind of file, before and after filtering.
inline bool try_formats(const std::filesystem::path& folder) {
    std::filesystem::create_directories(folder);
    const auto filters = [](const std::string& input) {
        const std::string output = input + ".filtered.png";
        filter_file(input, output);
        return noisy_step::equals_plain_loop(picture::read(input), picture::read(output));
    };
    int channels = 0;
    for (const char* name : {"grey.png", "grey_alpha.png", "colour.png", "colour_alpha.png"}) {
        const picture::Picture step = noisy_step::draw(++channels);
        picture::write_png(folder / name, step);
        if (picture::read(folder / name) != step || !filters(folder / name)) return false;
    }
    const std::string jpeg = folder / "colour.jpg";
    const picture::Picture step = noisy_step::draw(3);
    if (stbi_write_jpg(jpeg.c_str(), step.width, step.height, step.channels, samples_of(step).data(), 90) == 0)
        throw std::runtime_error("cannot write '" + jpeg + "'");
    return filters(jpeg);
}

} // namespace denoise
