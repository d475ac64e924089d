#pragma once
// Types, numbers and operators as OpenCL C spells them.

#include "ir/node.hpp"

#include <fmt/core.h>

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace clcoll::detail::codegen {

/// The type in buffers, arguments and structs, where `bool` is not allowed and is a `uchar`.
std::string_view storage_name(Type type);
/// The type of a scalar variable.
std::string_view scalar_name(Type type);
/// Exact, and the same in every locale.
std::string literal_text(Type type, std::uint64_t bits);
/// The infix symbol or function name.
std::string_view op_text(Op op);

// A loop's counter and state as its body sees them, and its state as it stands between steps and after the last.
std::string counter_name(std::size_t level);
std::string state_name(std::size_t level, std::size_t part);
std::string result_name(ir::Id loop, std::size_t part);
/// The function behind an atomic statement.
std::string update_name(const ir::Node& statement);

/// A line that defines a macro.
template <class Replacement>
std::string definition(std::string_view name, const Replacement& replacement) {
    if constexpr (std::same_as<Replacement, bool>) {
        return definition(name, replacement ? 1 : 0);
    } else {
        return fmt::format("#define {} {}\n", name, replacement);
    }
}

/// The unsigned type that moves `width` elements in one access.
inline std::string carrier_name(Type type, std::int64_t width) {
    const std::int64_t bytes = ir::byte_size(type) * width;
    return bytes == 1 ? "uchar" : bytes == 2 ? "ushort" : bytes == 4 ? "uint" : fmt::format("uint{}", bytes / 4);
}

} // namespace clcoll::detail::codegen
