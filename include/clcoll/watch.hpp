#pragma once

#include <clcoll/detail/handle.hpp>

#include <concepts>
#include <span>
#include <string_view>

namespace clcoll {

namespace detail {

/// A name, and the line that gave it. Clang 14 has no `std::source_location`.
struct Label {
    template <std::convertible_to<std::string_view> Text>
    Label(const Text& text, const char* in_file = __builtin_FILE(), int at_line = __builtin_LINE())
        : name(text), file(in_file), line(at_line) {}

    std::string_view name;
    const char* file;
    int line;
};

/// Whether a trace is running, or a report is open.
bool wants_watched_values();
void watch_values(const Label& label, std::span<const Value> fibers);

} // namespace detail

/// Gives `value`. While a `Report` is open it also records it, wherever the function reaches this call.
template <detail::ValueOperand X>
    requires(!std::is_array_v<X>)
X watch(const detail::Label& name, const X& value) {
    if (detail::wants_watched_values()) detail::watch_values(name, detail::values_of_element<detail::Plain<X>>(value));
    return value;
}

} // namespace clcoll
