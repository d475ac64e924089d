#include "codegen/emit.hpp"

#include "base/text.hpp"
#include "codegen/body.hpp"
#include "codegen/environment.hpp"
#include "codegen/functions.hpp"
#include "codegen/handwritten.hpp"
#include "codegen/macros.hpp"
#include "codegen/own_math.hpp"
#include "codegen/spelling.hpp"
#include "codegen/updates.hpp"
#include "kernels/kernels.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/join.hpp>

#include <algorithm>
#include <vector>

namespace clcoll::detail::codegen {
namespace {

bool goes_by_lane(const ir::Node& node) { return node.op == Op::load || node.op == Op::fail || node.touches_output(); }

} // namespace

std::string kernel_source(const ir::Kernel& kernel, const Config& config, std::string_view skeleton) {
    const Signature signature(kernel);
    const bool has_lanes = config.is_cpu() && config.width > 1;
    std::string text = signature.uses_doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "";
    // First, where none of the macros can reach them.
    text += boost::algorithm::join(handwritten_functions(as_span(kernel.nodes)), "");
    text += concatenated({macros_text(kernel, signature, config), kernels::common, kernels::prelude});
    if (has_lanes) text += kernels::lanes;
    text += concatenated({own_math_text(as_span(kernel.nodes), config), kernels::contraction});
    if (has_lanes && std::ranges::any_of(kernel.nodes, goes_by_lane)) text += kernels::access_lanes;
    if (std::ranges::any_of(kernel.nodes, is_short_float, &ir::Node::type))
        text += concatenated({definition("HAS_DOUBLES", signature.uses_doubles), kernels::short_floats});
    if (kernel.has_coordinates()) text += kernels::grid;
    text += kernel.has<ir::output::Tally>() ? kernels::tally_types : kernels::no_tally;
    text += fmt::format("\n// The stage.\n\n{}", environment_text(kernel, signature, config));
    if (kernel.has<ir::output::Updates>()) text += updates_text(kernel, signature, config);
    text += functions_text(kernel, signature, config, 1);
    if (has_lanes) text += functions_text(kernel, signature, config, config.width);
    if (kernel.monoid() != nullptr || kernel.has<ir::output::Tally>()) text += kernels::absorb;
    if (kernel.has<ir::output::Tally>()) text += kernels::tally;
    if (!config.is_cpu()) return concatenated({text, "\n", kernels::element, kernels::tile, skeleton});
    // Another kernel may follow in the same program.
    return concatenated({text, "\n", kernels::element, kernels::chunk, skeleton, "#pragma OPENCL FP_CONTRACT ON\n"});
}

std::string function_source(const ir::Kernel& kernel, std::span<const Type> params,
                            std::span<const std::uint64_t> constants) {
    const Expressions expressions(as_span(kernel.nodes), 1, {}, [&](const ir::Node& node) {
        if (node.op == Op::constant) return literal_text(node.type, constants[node.slot()]);
        return node.op == Op::param ? fmt::format("prm{}", node.slot() + 1)
                                    : fmt::format("captured{}{}", node.slot(), node.op == Op::load ? "" : "[0]");
    });
    const Signature signature(kernel);
    std::vector<std::string> declarations;
    declarations.reserve(params.size() + signature.argument_count());
    for (std::size_t k = 0; k < params.size(); ++k)
        declarations.push_back(fmt::format("{} prm{}", storage_name(params[k]), k + 1));
    for (const ir::Node& input : signature.inputs) {
        declarations.push_back(fmt::format("global const {}* captured{}", storage_name(input.type), input.slot()));
    }
    if (signature.status_count > 0) declarations.emplace_back("const Env* env");

    BodyWriter body(as_span(kernel.nodes), expressions);
    body.compute(as_span(kernel.values()));
    const bool returns = kernel.values().size() == 1;
    for (std::size_t k = 0; k < kernel.values().size(); ++k) {
        const ir::Id value = kernel.values()[k];
        body.line(
            fmt::format("{}{};", returns ? "return " : fmt::format("*result{} = ", k + 1), expressions.use(value)));
        if (!returns)
            declarations.push_back(fmt::format("{}* result{}", storage_name(kernel.nodes[value].type), k + 1));
    }
    return fmt::format("{}{} function({}) {{\n{}}}\n",
                       boost::algorithm::join(handwritten_functions(as_span(kernel.nodes)), ""),
                       returns ? expressions.type(kernel.nodes[kernel.values()[0]].type) : "void",
                       boost::algorithm::join(declarations, ", "), body.text());
}

} // namespace clcoll::detail::codegen
