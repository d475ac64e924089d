#pragma once
// Joining words and whole numbers, the same in every locale.

#include <concepts>
#include <string>
#include <string_view>

namespace clcoll::detail {

inline void append(std::string& out, std::string_view text) { out += text; }

template <std::integral T>
void append(std::string& out, T number) {
    out += std::to_string(number);
}

template <class... Pieces>
std::string join(const Pieces&... pieces) {
    std::string text;
    (append(text, pieces), ...);
    return text;
}

} // namespace clcoll::detail
