#include "pictures.hpp"

#include <stb_image.h>
#include <stb_image_write.h>

#include <cmath>
#include <memory>
#include <stdexcept>

namespace clcoll::explore {
namespace {

void require_pixel(const ElementType& type) {
    if (!is_pixel(type))
        throw std::runtime_error("a picture's pixels are float, float4, uchar or uchar4, not " + type.name());
}

} // namespace

bool is_pixel(const ElementType& type) {
    return (type.scalar == "float" || type.scalar == "uchar") && (type.channels == 1 || type.channels == 4);
}

Array decode_picture(const std::string& file, std::string_view bytes, ElementType type) {
    require_pixel(type);
    int width = 0, height = 0, stored_channels = 0;
    const std::unique_ptr<stbi_us, void (*)(void*)> levels(
        stbi_load_16_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()), &width,
                                 &height, &stored_channels, static_cast<int>(type.channels)),
        stbi_image_free);
    if (!levels || width == 0 || height == 0) {
        const char* reason = stbi_failure_reason();
        throw std::runtime_error("cannot read " + file + " as a picture: " + (reason != nullptr ? reason : "damaged"));
    }
    Array array(type, static_cast<std::size_t>(width), static_cast<std::size_t>(height));
    for (std::size_t k = 0; k < array.size(); ++k)
        array.set(k, type.is_float ? levels.get()[k] / 65535.0 : levels.get()[k] >> 8);
    return array;
}

unsigned char pixel_level(const Array& array, std::size_t position) {
    const double level = as_double(array.get(position)) * (array.type().is_float ? 255 : 1);
    return static_cast<unsigned char>(std::lround(std::fmin(std::fmax(level, 0), 255)));
}

std::string encode_png(const Array& array) {
    require_pixel(array.type());
    std::vector<unsigned char> levels(array.size());
    for (std::size_t k = 0; k < levels.size(); ++k) levels[k] = pixel_level(array, k);
    std::string bytes;
    const auto append = [](void* text, void* data, int size) {
        static_cast<std::string*>(text)->append(static_cast<const char*>(data), static_cast<std::size_t>(size));
    };
    if (stbi_write_png_to_func(append, &bytes, static_cast<int>(array.width()), static_cast<int>(array.height()),
                               static_cast<int>(array.type().channels), levels.data(), 0) == 0)
        throw std::runtime_error("cannot encode the picture as PNG");
    return bytes;
}

} // namespace clcoll::explore
