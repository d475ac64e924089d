#include "codegen/body.hpp"

#include "codegen/spelling.hpp"

#include <algorithm>

namespace clcoll::detail::codegen {

using ir::Id;

BodyWriter::BodyWriter(std::span<const ir::Node> nodes, const Expressions& expressions)
    : expressions_(expressions), scheduler_(nodes) {}

void BodyWriter::compute(std::span<const Id> roots) { write(scheduler_.schedule(roots)); }

void BodyWriter::line(const std::string& statement) { text_ += std::string(4 * (depth_ + 1), ' ') + statement + '\n'; }

std::string BodyWriter::mask() const { return join("running", depth_); }

void BodyWriter::write(const Block& block) {
    for (const Step& step : block) {
        if (step.when_true.empty() && step.when_false.empty()) {
            for (const Id id : step.nodes) {
                line(join("const ", expressions_.type(expressions_.node(id).type), " v", id, " = ",
                          expressions_.define(id, mask()), ";"));
            }
            continue;
        }
        for (const Id id : step.nodes) line(join(expressions_.type(expressions_.node(id).type), " v", id, " = 0;"));
        if (expressions_.is_vector()) {
            write_masked(step);
        } else {
            write_if(step);
        }
    }
}

void BodyWriter::write_if(const Step& step) {
    const auto write_arm = [&](const Block& block, std::size_t operand) {
        ++depth_;
        write(block);
        for (const Id id : step.nodes)
            line(join("v", id, " = ", expressions_.use(expressions_.node(id).words[operand]), ";"));
        --depth_;
    };
    line(join("if (", expressions_.use(expressions_.node(step.nodes[0]).words[0]), ") {"));
    write_arm(step.when_true, 1);
    line("} else {");
    write_arm(step.when_false, 2);
    line("}");
}

void BodyWriter::write_masked(const Step& step) {
    const std::string condition = expressions_.use(expressions_.node(step.nodes[0]).words[0]);
    const auto write_arm = [&](const Block& block, std::size_t operand) {
        const std::string running = join(mask(), operand == 1 ? " & " : " & ~", condition);
        line(is_worth_skipping(block) ? join("if (any_lane(", running, ")) {") : "{");
        ++depth_;
        line(join("const Mask ", mask(), " = ", running, ";"));
        write(block);
        for (const Id id : step.nodes) {
            const ir::Node& node = expressions_.node(id);
            const std::string value = expressions_.use(node.words[operand]);
            line(join("v", id, " = ",
                      operand == 1 ? value : expressions_.select(node.type, condition, join("v", id), value), ";"));
        }
        --depth_;
        line("}");
    };
    write_arm(step.when_true, 1);
    write_arm(step.when_false, 2);
}

/// Testing whether any lane needs an arm is itself a branch, and mispredicts.
bool BodyWriter::is_worth_skipping(const Block& block) const {
    constexpr std::size_t long_arm = 24;
    return block.size() >= long_arm || std::ranges::any_of(block, [this](const Step& step) {
               const ir::Node& node = expressions_.node(step.nodes[0]);

               return node.op == Op::load || node.op == Op::fail || is_library_call(node.op) ||
                      is_worth_skipping(step.when_true) || is_worth_skipping(step.when_false);
           });
}

} // namespace clcoll::detail::codegen
