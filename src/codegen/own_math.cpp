#include "codegen/own_math.hpp"

#include "codegen/spelling.hpp"
#include "kernels/kernels.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <vector>

namespace clcoll::detail::codegen {
namespace {

struct MathPart {
    std::string_view text;
    /// The functions that are in it, or call it.
    std::vector<Op> users;
};

const std::vector<MathPart>& math_parts() {
    using enum Op;
    static const std::vector<MathPart>& parts =
        *new std::vector<MathPart>{// Outlives every static.
                                   {kernels::exponentials, {exp, exp2, expm1, tanh, pow, erf}},
                                   {kernels::logarithms, {log, log2, log10, log1p, pow}},
                                   {kernels::powers, {pow}},
                                   {kernels::remainders, {fmod, remainder}},
                                   {kernels::trigonometry, {sin, cos, tan}},
                                   {kernels::angles, {asin, acos, atan, atan2}},
                                   {kernels::error_function, {erf}},
                                   {kernels::gamma, {tgamma}}};
    return parts;
}

std::string math_in_form(const std::string& generic, Type type, int lanes) {
    const auto spelled = [&](Type of) {
        return lanes > 1 ? fmt::format("{}{}", storage_name(of), lanes) : std::string(storage_name(of));
    };
    const auto redefinition = [](std::string_view name, const auto& replacement) {
        return fmt::format("#undef {}\n{}", name, definition(name, replacement));
    };
    return redefinition("Scalar", storage_name(type)) + redefinition("IS_DOUBLE", type == Type::f64) +
           redefinition("Real", spelled(type)) + redefinition("LANE_COUNT", lanes) +
           redefinition("Signed", spelled(ir::signed_of_size(ir::byte_size(type)))) +
           redefinition("Unsigned", spelled(ir::unsigned_of_size(ir::byte_size(type)))) +
           redefinition("Wide", spelled(Type::f64)) + redefinition("WideUnsigned", spelled(Type::u64)) +
           boost::algorithm::replace_all_copy(generic, "own_", spelled(type) + "_");
}

} // namespace

bool calls_own_math(const Config& config, Op op) {
    return config.has_own_math && std::ranges::any_of(math_parts(), [&](const MathPart& part) {
               return std::ranges::count(part.users, op) > 0;
           });
}

std::string own_math_text(std::span<const ir::Node> nodes, const Config& config) {
    if (!config.has_own_math) return {};
    std::string text;
    for (const Type type : {Type::f32, Type::f64}) {
        std::string generic;
        for (const MathPart& part : math_parts()) {
            const auto uses_it = [&](const ir::Node& node) {
                return node.type == type && std::ranges::count(part.users, node.op) > 0;
            };
            if (std::ranges::any_of(nodes, uses_it)) generic += part.text;
        }
        if (generic.empty()) continue;
        generic.insert(0, kernels::reals);
        text += math_in_form(generic, type, 1);
        if (config.is_cpu() && config.width > 1) text += math_in_form(generic, type, config.width);
    }
    return text.empty() ? text : fmt::format("{}{}#pragma OPENCL FP_CONTRACT ON\n", kernels::real_macros, text);
}

} // namespace clcoll::detail::codegen
