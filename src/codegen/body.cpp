#include "codegen/body.hpp"

#include "base/text.hpp"
#include "codegen/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace clcoll::detail::codegen {

using ir::Id;

BodyWriter::BodyWriter(std::span<const ir::Node> nodes, const Expressions& expressions, std::string inputs_failed)
    : nodes_(nodes), expressions_(expressions), scheduler_(nodes), inputs_failed_(std::move(inputs_failed)),
      loops_end_on_failure_(std::ranges::count(nodes, Op::loop, &ir::Node::op) > 0 &&
                            (inputs_failed_ != "false" || std::ranges::count(nodes, Op::fail, &ir::Node::op) > 0)) {}

void BodyWriter::compute(std::span<const Id> roots) { write(scheduler_.schedule(roots)); }

void BodyWriter::perform(Id statements) { write(scheduler_.schedule_statements(ir::items_of(nodes_, statements))); }

void BodyWriter::line(const std::string& statement) { text_ += std::string(4 * (depth_ + 1), ' ') + statement + '\n'; }

std::string BodyWriter::text() const {
    std::string declarations = uses_failure_flag_ ? fmt::format("    bool has_failed = {};\n", inputs_failed_) : "";
    for (const Id id : variables_)
        declarations += fmt::format("    {} v{} = 0;\n", expressions_.type(nodes_[id].type), id);
    return declarations + text_;
}

std::string BodyWriter::mask() const { return fmt::format("running{}", mask_depth_); }

void BodyWriter::nest(const std::string& head, const Writing& inside, const std::string& tail) {
    if (!head.empty()) line(head);
    ++depth_;
    inside();
    --depth_;
    line(tail);
}

void BodyWriter::write(const Block& block) {
    for (const Step& step : block) {
        const ir::Node& node = nodes_[step.nodes[0]];
        if (node.op == Op::loop) {
            write_loop(step.nodes[0], step);
        } else if (node.op == Op::run) {
            write_run(step);
        } else if (node.op == Op::when) {
            write_choice(node.words[0], {[&] { write(step.first); }, [&] { write(step.second); }}, {true, true});
        } else if (node.touches_output()) {
            write_access(node);
        } else if (step.first.empty() && step.second.empty()) {
            for (const Id id : step.nodes) write_value(id);
        } else {
            write_branches(step);
        }
    }
}

void BodyWriter::write_value(Id id) {
    const Expressions& config = expressions_.form_of(id);
    line(fmt::format("const {} v{} = {};", config.type(nodes_[id].type), id, config.define(id, mask())));
    if (nodes_[id].op != Op::fail || !loops_end_on_failure_) return;
    line("has_failed = true;");
    uses_failure_flag_ = true;
}

void BodyWriter::write_branches(const Step& step) {
    const Id condition = nodes_[step.nodes[0]].words[0];
    for (const Id id : step.nodes) line(fmt::format("{} v{} = 0;", expressions_.form_of(id).type(nodes_[id].type), id));
    const auto write_arm = [&](const Block& block, std::size_t operand) {
        write(block);
        for (const Id id : step.nodes) {
            std::string value = expressions_.form_of(id).use(nodes_[id].words[operand]);
            if (operand == 2 && expressions_.varies(condition))
                value =
                    expressions_.select(nodes_[id].type, expressions_.use(condition), fmt::format("v{}", id), value);
            line(fmt::format("v{} = {};", id, value));
        }
    };
    write_choice(condition, {[&] { write_arm(step.first, 1); }, [&] { write_arm(step.second, 2); }},
                 {is_worth_skipping(step.first), is_worth_skipping(step.second)});
}

void BodyWriter::write_choice(Id condition, const std::array<Writing, 2>& arms, const std::array<bool, 2>& must_skip) {
    const std::string test = expressions_.form_of(condition).use(condition);
    if (!expressions_.varies(condition)) {
        nest(fmt::format("if ({}) {{", test), arms[0], "} else {");
        nest("", arms[1]);
        return;
    }
    for (const std::size_t arm : {0U, 1U}) {
        const std::string running = concatenated({mask(), arm == 0 ? " & " : " & ~", test});
        nest(must_skip[arm] ? fmt::format("if (any_lane({})) {{", running) : "{", [&] {
            ++mask_depth_;
            line(fmt::format("const Mask {} = {};", mask(), running));
            arms[arm]();
            --mask_depth_;
        });
    }
}

/// Testing whether any lane needs an arm is itself a branch, and mispredicts. Loads, failures and loops rely on it.
bool BodyWriter::is_worth_skipping(const Block& block) const {
    constexpr std::size_t long_arm = 24;
    return block.size() >= long_arm || std::ranges::any_of(block, [this](const Step& step) {
               const ir::Node& node = nodes_[step.nodes[0]];
               return must_not_run_early(node) || is_library_call(node.op) || is_worth_skipping(step.first) ||
                      is_worth_skipping(step.second);
           });
}

} // namespace clcoll::detail::codegen
