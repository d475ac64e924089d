#pragma once
// Reads PNG and JPEG files, and writes PNG, with stb.

#include "file.hpp"
#include "picture.hpp"

#include <stb_image.h>
#include <stb_image_write.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace picture {

inline Picture read(const std::string& path) {
    const std::string bytes = file::read(path);
    if (!std::in_range<int>(bytes.size())) throw std::runtime_error("cannot read '" + path + "': it exceeds 2 GiB");
    Picture result;
    const std::unique_ptr<stbi_uc, void (*)(void*)> decoded(
        stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()),
                              &result.width, &result.height, &result.channels, STBI_rgb_alpha),
        stbi_image_free);
    if (!decoded) {
        const char* reason = stbi_failure_reason();
        throw std::runtime_error("cannot read '" + path + "': it is damaged, or no PNG or JPEG (" +
                                 (reason != nullptr ? reason : "") + ")");
    }
    result.pixels.resize(static_cast<std::size_t>(result.height) * result.width);
    std::memcpy(result.pixels.data(), decoded.get(), result.pixels.size() * STBI_rgb_alpha);
    return result;
}

/// Only the channels that the picture has.
inline std::vector<std::uint8_t> samples_of(const Picture& picture) {
    std::vector<std::uint8_t> samples;
    for (const auto& pixel : picture.pixels) {
        samples.insert(samples.end(), pixel.begin(), pixel.begin() + (picture.has_colour() ? 3 : 1));
        if (picture.has_alpha()) samples.push_back(pixel[3]);
    }
    return samples;
}

inline void write_png(const std::string& path, const Picture& picture) {
    // Through memory, since stb would not notice a full disk.
    std::string bytes;
    const auto append = [](void* to, void* data, int size) {
        static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
    };
    if (stbi_write_png_to_func(append, &bytes, picture.width, picture.height, picture.channels,
                               samples_of(picture).data(), 0) == 0)
        throw std::runtime_error("cannot encode '" + path + "': out of memory");
    file::write(path, bytes);
}

} // namespace picture
