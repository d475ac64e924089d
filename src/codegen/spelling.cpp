#include "codegen/spelling.hpp"

#include "base/text.hpp"
#include "ir/types.hpp"

#include <fmt/core.h>

#include <array>
#include <stdexcept>

namespace clcoll::detail::codegen {

std::string_view storage_name(Type type) {
    constexpr std::array<std::string_view, 13> names{"uchar", "char",  "uchar", "short",  "ushort", "int",   "uint",
                                                     "long",  "ulong", "float", "double", "ushort", "ushort"};
    return names[static_cast<std::size_t>(type)];
}

std::string_view scalar_name(Type type) { return type == Type::boolean ? "bool" : storage_name(type); }

std::string counter_name(std::size_t level) { return fmt::format("k{}", level); }
std::string state_name(std::size_t level, std::size_t part) { return fmt::format("s{}_{}", level, part); }
std::string result_name(ir::Id loop, std::size_t part) { return fmt::format("r{}_{}", loop, part); }
std::string update_name(const ir::Node& statement) {
    return fmt::format("{}_to_out{}", op_text(statement.op), statement.tag);
}

std::string literal_text(Type type, std::uint64_t bits) {
    const std::string digits = fmt::format("{}{}", bits, ir::byte_size(type) == 8 ? "UL" : "U");
    if (ir::is_float(type) && !is_short_float(type)) return fmt::format("as_{}({})", storage_name(type), digits);
    return type == Type::u32 || type == Type::u64 ? digits : fmt::format("({}){}", storage_name(type), digits);
}

std::string_view op_text(Op op) {
#define NAMED(name)                                                                                                    \
    case Op::name: return #name;
    switch (op) {
        CLCOLL_DETAIL_UNARY_MATH(NAMED)
        CLCOLL_DETAIL_BINARY_MATH(NAMED)
        CLCOLL_DETAIL_MATH_TESTS(NAMED)
        NAMED(ldexp)
        NAMED(fma)
        NAMED(popcount)
    case Op::leading_zeros: return "clz";
    case Op::multiply_high: return "mul_hi";
    case Op::atomic_add: return "add";
    case Op::atomic_and: return "and";
    case Op::atomic_or: return "or";
    case Op::atomic_xor: return "xor";
    case Op::atomic_min: return "min";
    case Op::atomic_max: return "max";
    case Op::add: return "+";
    case Op::subtract: return "-";
    case Op::multiply: return "*";
    case Op::divide: return "/";
    case Op::modulo: return "%";
    case Op::shift_left: return "<<";
    case Op::shift_right: return ">>";
    case Op::bit_and: return "&";
    case Op::bit_or: return "|";
    case Op::bit_xor: return "^";
    case Op::equal: return "==";
    case Op::not_equal: return "!=";
    case Op::less: return "<";
    case Op::less_equal: return "<=";
    case Op::greater: return ">";
    case Op::greater_equal: return ">=";
    default: throw std::logic_error("clcoll: an operation with no spelling");
    }
#undef NAMED
}

} // namespace clcoll::detail::codegen
