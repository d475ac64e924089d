#pragma once
// A script's arrays, which live on the host between launches.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace clcoll::explore {

/// As Lua has them, so that a `long` keeps all its bits.
using Number = std::variant<std::int64_t, double>;

inline double as_double(Number number) {
    return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

/// One of OpenCL C's number or vector types.
struct ElementType {
    std::string_view scalar;
    std::size_t scalar_bytes = 4;
    bool is_float = false, is_signed = false;
    std::size_t channels = 1;

    /// A vector of three is one of four, as in memory.
    static std::optional<ElementType> find(std::string_view name);
    /// Throws if there is none.
    static ElementType named(std::string_view name);
    std::string name() const { return std::string(scalar) + (channels > 1 ? std::to_string(channels) : ""); }
};

/// Row-major, with an element's channels side by side. Positions count numbers, from 0.
class Array {
public:
    /// Of zeros.
    Array(ElementType type, std::size_t width, std::size_t height);

    const ElementType& type() const { return type_; }
    std::size_t width() const { return width_; }
    std::size_t height() const { return height_; }
    std::size_t size() const { return bytes_.size() / type_.scalar_bytes; }
    std::vector<unsigned char>& bytes() { return bytes_; }

    Number get(std::size_t position) const;
    /// Throws if the type is an integer that cannot hold it.
    void set(std::size_t position, Number number);

private:
    ElementType type_;
    std::size_t width_, height_;
    std::vector<unsigned char> bytes_;
};

} // namespace clcoll::explore
