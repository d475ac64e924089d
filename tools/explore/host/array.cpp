#include "array.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <sstream>
#include <stdexcept>

namespace clcoll::explore {
namespace {

constexpr std::array<ElementType, 10> scalar_types{{{"char", 1, false, true},
                                                    {"uchar", 1, false, false},
                                                    {"short", 2, false, true},
                                                    {"ushort", 2, false, false},
                                                    {"int", 4, false, true},
                                                    {"uint", 4, false, false},
                                                    {"long", 8, false, true},
                                                    {"ulong", 8, false, false},
                                                    {"float", 4, true, true},
                                                    {"double", 8, true, true}}};

/// The simulator holds a copy of each array, and counts its memory in 32 bits.
constexpr std::size_t max_array_bytes = std::size_t{1} << 30;

std::uint64_t integer_bits(const ElementType& type, Number number) {
    const std::size_t bits = 8 * type.scalar_bytes;
    const double value = as_double(number), end = std::ldexp(1.0, static_cast<int>(bits) - (type.is_signed ? 1 : 0));
    // Lua has no unsigned integers, so a `ulong` takes any one's bits.
    if (const auto* integer = std::get_if<std::int64_t>(&number); integer != nullptr && bits == 64)
        return static_cast<std::uint64_t>(*integer);
    if (value == std::floor(value) && value >= (type.is_signed ? -end : 0) && value < end)
        return value < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
                         : static_cast<std::uint64_t>(value);
    std::ostringstream message;
    message.precision(15);
    message << "the type " << type.scalar << " cannot hold " << value;
    throw std::runtime_error(message.str());
}

} // namespace

std::optional<ElementType> ElementType::find(std::string_view name) {
    for (ElementType type : scalar_types) {
        for (const std::size_t channels : {1U, 2U, 3U, 4U, 8U, 16U}) {
            type.channels = channels;
            if (type.name() != name) continue;
            if (channels == 3) type.channels = 4;
            return type;
        }
    }
    return std::nullopt;
}

ElementType ElementType::named(std::string_view name) {
    if (const std::optional<ElementType> type = find(name)) return *type;
    throw std::runtime_error("unknown type '" + std::string(name) +
                             "'; there are char, short, int, long, those with a u before them, float, double, and "
                             "vectors such as float4");
}

Array::Array(ElementType type, std::size_t width, std::size_t height) : type_(type), width_(width), height_(height) {
    if (width > max_array_bytes / (type.scalar_bytes * type.channels) / height)
        throw std::runtime_error("an array may take up at most 1 GiB");
    bytes_.resize(width * height * type.channels * type.scalar_bytes);
}

Number Array::get(std::size_t position) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes_[position * type_.scalar_bytes], type_.scalar_bytes);
    if (type_.is_float) {
        return type_.scalar_bytes == 8 ? std::bit_cast<double>(bits)
                                       : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    }
    const std::size_t spare = type_.is_signed ? 64 - 8 * type_.scalar_bytes : 0;
    return static_cast<std::int64_t>(bits << spare) >> spare;
}

void Array::set(std::size_t position, Number number) {
    const std::uint64_t bits = !type_.is_float ? integer_bits(type_, number)
                               : type_.scalar_bytes == 8
                                   ? std::bit_cast<std::uint64_t>(as_double(number))
                                   : std::bit_cast<std::uint32_t>(static_cast<float>(as_double(number)));
    std::memcpy(&bytes_[position * type_.scalar_bytes], &bits, type_.scalar_bytes);
}

} // namespace clcoll::explore
