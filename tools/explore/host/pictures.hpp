#pragma once
// Arrays as picture files. A `uchar` runs from 0 to 255 and a `float` from 0 to 1; one channel is grey, and four are
// red, green, blue and alpha.

#include "array.hpp"

namespace clcoll::explore {

bool is_pixel(const ElementType& type);
Array decode_picture(const std::string& file, std::string_view bytes, ElementType type);
/// Clamps what is out of range, and makes NaN 0.
unsigned char pixel_level(const Array& array, std::size_t position);
std::string encode_png(const Array& array);

} // namespace clcoll::explore
