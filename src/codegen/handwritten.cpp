#include "codegen/handwritten.hpp"

#include "codegen/spelling.hpp"
#include "ir/external.hpp"

#include <algorithm>

namespace clcoll::detail::codegen {
namespace {

const ir::Node& first_call(std::span<const ir::Node> nodes, const ir::Node& call) {
    return *std::ranges::find_if(
        nodes, [&](const ir::Node& node) { return node.op == call.op && node.bits() == call.bits(); });
}

} // namespace

std::string handwritten_name(std::span<const ir::Node> nodes, const ir::Node& call) {
    return join("handwritten", &first_call(nodes, call) - nodes.data());
}

std::string handwritten_text(std::span<const ir::Node> nodes) {
    std::string text;
    for (const ir::Node& node : nodes) {
        if (node.op != Op::external || &first_call(nodes, node) != &node) continue;
        const ir::External& function = ir::external_of(node);
        std::string params;
        for (std::size_t k = 0; k < function.params.size(); ++k)
            params += join(k > 0 ? ", " : "", scalar_name(function.params[k]), " prm", k + 1);
        text += join("static ", scalar_name(function.result), " ", handwritten_name(nodes, node), "(",
                     params.empty() ? "void" : params, ") {\n#line 1 \"from_source\"\n", function.body,
                     "\n}\n#line 1 \"clcoll\"\n");
    }
    return text;
}

} // namespace clcoll::detail::codegen
