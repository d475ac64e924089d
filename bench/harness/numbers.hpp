#pragma once
// Numbers on a command line.

#include <charconv>
#include <optional>
#include <string_view>

namespace bench {

/// Nothing, unless all of `text` is a number above 0 and at most `most`.
template <class Number>
std::optional<Number> positive_number(std::string_view text, Number most) {
    Number number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error == std::errc() && end == text.end() && number > 0 && number <= most) return number;
    return std::nullopt;
}

} // namespace bench
