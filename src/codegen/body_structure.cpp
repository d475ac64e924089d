#include "codegen/body.hpp"
#include "codegen/spelling.hpp"

#include <fmt/core.h>

namespace clcoll::detail::codegen {

using ir::Id;

/// In vector form the lanes share one counter. A lane that is finished keeps its state while the others go on.
void BodyWriter::write_loop(Id id, const Step& step) {
    const ir::Loop loop = ir::loop_at(nodes_, id);
    const Id condition = loop.test.values[0];
    const bool is_counted = !ir::is_unbounded(nodes_, nodes_[id]);
    const bool counts_by_lane = is_counted && expressions_.varies(loop.trips);
    const bool lanes_part = counts_by_lane || expressions_.varies(condition);
    const auto type_of_state = [&](std::size_t k) { return nodes_[loop.start[k]].type; };
    for (std::size_t k = 0; k < loop.start.size(); ++k)
        line(fmt::format("{} {} = {};", expressions_.type(type_of_state(k)), result_name(id, k),
                         expressions_.use(loop.start[k])));

    const std::string counter = counter_name(loop.level);
    std::string goes_on = loops_end_on_failure_ ? "!has_failed" : "";
    uses_failure_flag_ = uses_failure_flag_ || loops_end_on_failure_;
    if (is_counted && !counts_by_lane) {
        goes_on = fmt::format("{} < {}{}{}", counter, expressions_.form_of(loop.trips).use(loop.trips),
                              goes_on.empty() ? "" : " && ", goes_on);
    }
    const std::string head = is_counted ? fmt::format("for ({} {} = 0; {}; ++{}) {{",
                                                      storage_name(nodes_[loop.trips].type), counter, goes_on, counter)
                                        : fmt::format("for (; {};) {{", goes_on);
    const auto narrow = [&](const std::string& lanes) {
        line(fmt::format("{} &= {};", mask(), lanes));
        line(fmt::format("if (!any_lane({})) break;", mask()));
    };
    const auto write_step = [&] {
        for (std::size_t k = 0; k < loop.start.size(); ++k)
            line(fmt::format("const {} {} = {};", expressions_.type(type_of_state(k)), state_name(loop.level, k),
                             result_name(id, k)));
        if (counts_by_lane) narrow(expressions_.is_below(counter, loop.trips));
        write(step.first);
        if (expressions_.varies(condition)) {
            narrow(expressions_.use(condition));
        } else if (nodes_[condition] != ir::known_node(Op::literal, Type::boolean, 1)) {
            line(fmt::format("if (!{}) break;", expressions_.form_of(condition).use(condition)));
        }
        write(step.second);
        for (std::size_t k = 0; k < loop.start.size(); ++k) {
            std::string next = expressions_.use(loop.step.values[k]);
            if (lanes_part) next = expressions_.select(type_of_state(k), mask(), next, result_name(id, k));
            line(fmt::format("{} = {};", result_name(id, k), next));
        }
    };
    if (!lanes_part) return nest(head, write_step);
    const std::string entering = mask();
    ++mask_depth_;
    nest("{", [&] {
        line(fmt::format("Mask {} = {};", mask(), entering));
        nest(head, write_step);
    });
    --mask_depth_;
}

void BodyWriter::write_run(const Step& step) {
    const auto [loop, variables, unused] = nodes_[step.nodes[0]].words;
    nest("{", [&, id = loop, list = variables] {
        write_loop(id, step);
        std::size_t k = 0;
        for (const Id variable : ir::items_of(nodes_, list))
            line(fmt::format("{}{};", set_variable(variable), result_name(id, k++)));
    });
}

void BodyWriter::write_access(const ir::Node& node) {
    const std::string output = fmt::format("env->out{}", node.tag);
    const auto [first, second, third] = node.words;
    if (node.op == Op::fetch) {
        line(fmt::format("{}{};", set_variable(first), expressions_.read(output, nodes_[first].type, second, mask())));
    } else if (node.op == Op::store) {
        line(fmt::format("{};", expressions_.write(output, first, second, mask())));
    } else {
        const bool is_vector = expressions_.is_vector();
        line(fmt::format("{}{}{}(env, {}, {}{});", set_variable(first), update_name(node), is_vector ? "_lanes" : "",
                         expressions_.use(second), expressions_.use(third),
                         is_vector ? fmt::format(", {}", mask()) : ""));
    }
}

/// Variables are declared at the top, since one may be set inside an `if` and used in a later one.
std::string BodyWriter::set_variable(Id id) {
    variables_.insert(id);
    return fmt::format("v{} = ", id);
}

} // namespace clcoll::detail::codegen
