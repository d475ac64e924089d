#include "api/arrow/formats.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace clcoll::detail {
namespace api {
namespace {

struct NumberFormat {
    Type type;
    std::string_view format;
    std::string_view name;
};

constexpr std::array<NumberFormat, 13> number_formats{{{Type::boolean, "b", "bool"},
                                                       {Type::i8, "c", "int8_t"},
                                                       {Type::u8, "C", "uint8_t"},
                                                       {Type::i16, "s", "int16_t"},
                                                       {Type::u16, "S", "uint16_t"},
                                                       {Type::i32, "i", "int32_t"},
                                                       {Type::u32, "I", "uint32_t"},
                                                       {Type::i64, "l", "int64_t"},
                                                       {Type::u64, "L", "uint64_t"},
                                                       {Type::f32, "f", "float"},
                                                       {Type::f64, "g", "double"},
                                                       {Type::f16, "e", "half"},
                                                       {Type::bf16, "", "bfloat16"}}};

} // namespace

std::optional<Type> type_of_format(std::string_view format) {
    if (format == "tdD" || format == "tts" || format == "ttm" || format == "tiM") return Type::i32;
    if (format.starts_with('t') && !format.starts_with("ti")) return Type::i64;
    const auto* found = std::ranges::find(number_formats, format, &NumberFormat::format);
    return found != number_formats.end() && !format.empty() ? std::optional(found->type) : std::nullopt;
}

std::string_view format_of(Type type) { return std::ranges::find(number_formats, type, &NumberFormat::type)->format; }
std::string_view name_of(Type type) { return std::ranges::find(number_formats, type, &NumberFormat::type)->name; }

std::string describe_format(std::string_view format) {
    if (const std::optional<Type> type = type_of_format(format)) return std::string(name_of(*type));
    if (format == "u" || format == "U" || format == "vu")
        return "strings (encode them as a dictionary, and take their codes)";
    if (format.starts_with("d:")) return "decimals (cast them to double, or to an integer)";
    return format == "+s" ? "structs" : fmt::format("Arrow's format '{}'", format);
}

} // namespace api

void Column::rename(const char* operation, const std::vector<std::string>& names) {
    if (names.empty()) return;
    if (kind == Kind::number || kind == Kind::list) *this = {Kind::by_name, Type::none, {*this}};
    if (names.size() != parts.size())
        throw UsageError(fmt::format("{}: the element has {} columns, but there are {} names", operation, parts.size(),
                                     names.size()));
    kind = Kind::by_name;
    for (std::size_t k = 0; k < parts.size(); ++k) parts[k].name = names[k];
}

} // namespace clcoll::detail
