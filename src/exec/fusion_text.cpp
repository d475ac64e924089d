#include "exec/fusion_text.hpp"

#include "codegen/spelling.hpp"
#include "ir/watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace clcoll::detail::exec {
namespace {

constexpr std::size_t most_steps_told = 24;

std::string elements_text(const graph::Node& node) {
    const std::string type = node.types.size() == 1 ? std::string(codegen::scalar_name(node.types[0]))
                                                    : fmt::format("{} fields", node.types.size());
    if (node.is_scalar) return fmt::format("a scalar ({})", type);
    return fmt::format("{}{} elements ({})", node.length.count ? "up to " : "", node.length.bound, type);
}

std::string function_text(const char* verb, const ir::Function& function) {
    const auto operations =
        std::ranges::count_if(function.nodes, [](const ir::Node& node) { return ir::arity(node.op) > 0; });
    return fmt::format("{} with {}{}{}", verb, operations, operations == 1 ? " operation" : " operations",
                       function.loop_depth > 0 ? ", in loops" : "");
}

/// Empty for a node that does no work.
std::string step_text(const graph::Node& node) {
    if (const auto* stored = node.as<graph::Stored>()) {
        return fmt::format("read {}{}", elements_text(node),
                           stored->cut_reason != nullptr ? fmt::format(", stored early because {}", stored->cut_reason)
                                                         : "");
    }
    if (const auto* barrier = node.as<graph::Barrier>())
        return fmt::format("read {} of an earlier kernel, not fused because {}", elements_text(node), barrier->reason);
    if (node.as<graph::Borrowed>() != nullptr) return fmt::format("read the host's {}", elements_text(node));
    if (node.as<graph::Indices>() != nullptr) return "take the position";
    if (const auto* grid = node.as<graph::Coordinates>()) {
        return fmt::format("take the coordinates in {}{}", fmt::join(grid->extents, " by "),
                           grid->reach.radius > 0 ? fmt::format(", for a stencil of radius {}", grid->reach.radius)
                                                  : "");
    }
    if (const auto* map = node.as<graph::Map>())
        return map->function ? function_text("map", *map->function) : map->arity > 1 ? "zip" : "";
    if (const auto* filter = node.as<graph::Filter>()) return function_text("filter", *filter->predicate);
    if (const auto* view = node.as<graph::Strided>())
        return fmt::format("view as {}, with strides {}", fmt::join(view->extents, " by "),
                           fmt::join(view->strides, ", "));
    if (const auto* window = node.as<graph::Window>())
        return window->step == 1 ? "slice" : fmt::format("slice in steps of {}", window->step);
    return node.as<graph::Concat>() != nullptr ? "concatenate" : "";
}

} // namespace

std::string fusion_text(const graph::Stage& stage) {
    std::string text;
    std::unordered_set<const graph::Node*> seen;
    std::size_t steps = 0;
    for (const graph::Fused::Use& use : stage.fused->uses) {
        const std::string step = seen.insert(use.node).second ? step_text(*use.node) : "";
        if (step.empty() || ++steps > most_steps_told) continue;
        text += fmt::format("{}{}\n", step, use.walk == graph::Walk::scattered ? ", at computed positions" : "");
    }
    if (steps > most_steps_told) text += fmt::format("and {} more steps\n", steps - most_steps_told);
    const bool is_known = stage.kernel->nodes[stage.kernel->length].is_known();
    return fmt::format("{}all in one kernel, over {}{}{}", text, is_known ? "" : "up to ", stage.bound,
                       stage.bound == 1 ? " position" : " positions");
}

} // namespace clcoll::detail::exec
