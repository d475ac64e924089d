#include "codegen/handwritten.hpp"

#include "codegen/spelling.hpp"
#include "ir/external.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clcoll::detail::codegen {
namespace {

const ir::Node& first_call(std::span<const ir::Node> nodes, const ir::Node& call) {
    return *std::ranges::find_if(
        nodes, [&](const ir::Node& node) { return node.op == call.op && node.bits() == call.bits(); });
}

} // namespace

std::string handwritten_name(std::span<const ir::Node> nodes, const ir::Node& call) {
    return fmt::format("handwritten{}", &first_call(nodes, call) - nodes.data());
}

std::vector<std::string> handwritten_functions(std::span<const ir::Node> nodes) {
    std::vector<std::string> functions;
    for (const ir::Node& node : nodes) {
        if (node.op != Op::external || &first_call(nodes, node) != &node) continue;
        const ir::External& function = ir::external_of(node);
        std::string params;
        for (std::size_t k = 0; k < function.params.size(); ++k)
            params += fmt::format("{}{} prm{}", k > 0 ? ", " : "", scalar_name(function.params[k]), k + 1);
        functions.push_back(fmt::format("{} {}({}) {{ {}\n}}\n", scalar_name(function.result),
                                        handwritten_name(nodes, node), params.empty() ? "void" : params,
                                        function.body));
    }
    return functions;
}

} // namespace clcoll::detail::codegen
