#pragma once

#include <array>
#include <concepts>
#include <iomanip>
#include <sstream>
#include <string>

namespace clcoll::info {

/// Such as "512 B" or "1.5 GiB".
std::string byte_size(std::integral auto bytes) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
    auto amount = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
    std::ostringstream text;
    text << std::fixed << std::setprecision(unit == 0 ? 0 : 1) << amount << ' ' << units[unit];
    return text.str();
}

} // namespace clcoll::info
