#pragma once

#include <clcoll/detail/element.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <ostream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace clcoll::detail {

/// With `BytesAreNumbers`, `std::int8_t` and `std::uint8_t` do not print as characters.
template <bool BytesAreNumbers = false, class T>
void print_element(std::ostream& out, const T& value) {
    constexpr bool is_number = BytesAreNumbers && (std::same_as<T, signed char> || std::same_as<T, unsigned char>);
    if constexpr (requires { out << value; } && !std::is_array_v<T> && !is_number) {
        out << value;
    } else if constexpr (std::is_enum_v<T>) {
        out << +static_cast<std::underlying_type_t<T>>(value);
    } else if constexpr (part_count<T> == 0) {
        out << +value; // A byte, or a wide character.
    } else {
        const char* separator = "(";
        for_each_part(
            [&](const auto& part) { print_element<BytesAreNumbers>(out << std::exchange(separator, ", "), part); },
            value);
        out << ')';
    }
}

/// Of a long collection, only the ends are computed. All is read before anything is printed, since reading may throw.
template <class Collection>
void print_collection(std::ostream& out, const Collection& collection) {
    constexpr std::int64_t longest_in_full = 32;
    constexpr std::int64_t edge = 3;
    const std::int64_t n = collection.size();
    const bool is_long = n > longest_in_full;
    const auto whole = collection.slice(0, n); // Compacts a filter once for both ends.
    const auto front = is_long ? whole.slice(0, edge).host() : collection.host();
    const auto back = is_long ? whole.slice(n - edge, n).host() : decltype(front){};
    const std::streamsize width = out.width(0);
    const char* separator = "";
    const auto print = [&](const auto& elements) {
        for (const auto& element : elements) {
            (out << std::exchange(separator, ", ")).width(width);
            print_element<true>(out, element);
        }
    };
    out << '[';
    print(front);
    if (is_long) out << ", ...";
    print(back);
    out << ']';
    if (is_long) out << " (" << std::to_string(n) << " elements)";
}

/// A row to a line, in nested brackets. Of a large collection, only the ends of each long axis are computed.
template <class Collection>
void print_shaped(std::ostream& out, const Collection& collection) {
    constexpr std::int64_t largest_in_full = 256;
    constexpr std::int64_t edge = 3;
    const auto shape = collection.shape();
    auto shown = shape;
    for (std::int64_t& extent : shown)
        extent = collection.size() > largest_in_full ? std::min(extent, 2 * edge) : extent;
    const auto flat = collection.flatten();
    // Slices, since an index transform would copy the whole array to each of several devices.
    std::vector<typename Collection::value_type> elements;
    const auto read = [&](std::int64_t first, std::int64_t n) {
        for (const auto& element : flat.slice(first, first + n).host()) elements.push_back(element);
    };
    const auto read_ends = [&](const auto& read_inner, std::size_t axis, std::int64_t first, std::int64_t n) -> void {
        if (std::equal(shown.begin() + axis, shown.end(), shape.begin() + axis)) return read(first, n);
        const std::int64_t step = n / shape[axis];
        const std::int64_t run = axis + 1 == shape.size() ? edge : 1;
        for (std::int64_t i = 0; i < shown[axis]; i += run)
            read_inner(read_inner, axis + 1, first + (i < edge ? i : i + shape[axis] - shown[axis]) * step, run * step);
    };
    read_ends(read_ends, 0, 0, collection.size());
    const std::streamsize width = out.width(0);
    auto next = elements.cbegin();
    const auto print_axis = [&](const auto& print_inner, std::size_t axis) -> void {
        const bool is_last = axis + 1 == shape.size();
        const std::string separator = is_last ? ", " : ",\n" + std::string(axis + 1, ' ');
        out << '[';
        for (std::int64_t i = 0; i < shown[axis]; ++i) {
            if (i > 0) out << separator;
            if (i == edge && shown[axis] < shape[axis]) out << "..." << separator;
            if (is_last) out.width(width);
            is_last ? print_element<true>(out, *next++) : print_inner(print_inner, axis + 1);
        }
        out << ']';
    };
    print_axis(print_axis, 0);
    if (shown != shape) out << " shape " << shape;
}

} // namespace clcoll::detail
