#include "codegen/functions.hpp"

#include "codegen/body.hpp"
#include "codegen/line_functions.hpp"
#include "codegen/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clcoll::detail::codegen {
namespace {

using ir::Id;

/// The stage's functions in one form: scalar, or vector with `_lanes` after each name.
class FunctionWriter {
public:
    FunctionWriter(const ir::Kernel& kernel, const Signature& signature, const Config& config, int lanes)
        : kernel_(kernel), expressions_(as_span(kernel.nodes), lanes, config, stage_leaf),
          inputs_failed_(signature.needs_input_status ? "env->inputs_failed" : "false"),
          suffix_(lanes > 1 ? "_lanes" : ""), value_(lanes > 1 ? "ValueLanes" : "Value"),
          position_(lanes > 1 ? "long i, const ItemLanes* item" : "long i, const Item* item") {}

    std::string helpers() const {
        return (expressions_.is_vector() ? expressions_.lane_functions(kernel_.targets()) : "") +
               expressions_.outlined_functions();
    }

    std::string length() const { return returning("long stage_length(const Env* env)", kernel_.length); }

    std::string test() const {
        return returning(
            fmt::format("{} test{}(const Env* env, {})", expressions_.type(Type::boolean), suffix_, position_),
            presence());
    }

    std::string compute() const {
        return building(fmt::format("{} compute{}(const Env* env, {}{})", value_, suffix_, position_, running()),
                        value_, kernel_.values(), false, !kernel_.emits());
    }

    std::string statements() const {
        BodyWriter body = start(false);
        // Only the scalar kernel that records a map's watched values reads in order.
        const bool has_streams = std::ranges::count(kernel_.nodes, Op::stream, &ir::Node::op) > 0;
        if (has_streams) body.line("const Item loaded = load_item(env, i), *item = &loaded;");
        body.perform(kernel_.find<ir::output::Updates>()->statements);
        return (has_streams ? "INLINE Item load_item(const Env* env, long i);\n" : "") +
               define(fmt::format("void body{}(const Env* env, long i, long row, long plane{})", suffix_, running()),
                      body);
    }

    std::string test_and_compute() const {
        BodyWriter body = start(false);
        body.compute(std::array{presence()});
        if (!kernel_.find<ir::output::Survivors>()->keeps_rest())
            body.line(fmt::format("if (!{}) return false;", expressions_.use(presence())));
        assign(body, kernel_.values(), "value->out", "");
        body.line(fmt::format("return {};", expressions_.use(presence())));
        return define(fmt::format("bool test_and_compute(const Env* env, {}, Value* value)", position_), body);
    }

    std::string monoid() const { return monoid(*kernel_.monoid(), value_, ""); }

    std::string tally() const {
        return monoid(kernel_.tally(), expressions_.is_vector() ? "TallyLanes" : "Tally", "_tally");
    }

    std::string precedes() const {
        return returning("bool precedes(const Env* env, Value a, Value b)",
                         kernel_.find<ir::output::Sorted>()->precedes);
    }

    std::string emit() const {
        const std::string output = expressions_.is_vector() ? "OutputLanes" : "Output";
        BodyWriter body = start(false);
        if (const auto* updates = kernel_.find<ir::output::Updates>()) body.perform(updates->statements);
        body.line(output + " output;");
        assign(body, kernel_.results(), "output.out", "");
        assign(body, kernel_.tally().terms, "output.tallied_out", "");
        body.line("return output;");
        return define(fmt::format("{} emit{}(const Env* env, {}, {} a, {} b, {} c{})", output, suffix_, position_,
                                  value_, value_, value_, running()),
                      body);
    }

    std::string finish() const {
        BodyWriter body = start(false);
        assign(body, kernel_.results(), "env->out", "[0]");
        return define("void finish(const Env* env, Value a)", body);
    }

    std::string fill() const {
        BodyWriter body = start(false);
        assign(body, kernel_.traversal.cached, "env->cached", "[0]");
        return define("void fill(const Env* env)", body);
    }

private:
    static std::string define(const std::string& head, const BodyWriter& body) {
        return fmt::format("INLINE {} {{\n{}}}\n", head, body.text());
    }

    Id presence() const { return kernel_.find<ir::output::Survivors>()->presence; }

    std::string running() const { return expressions_.is_vector() ? ", const Mask running0" : ""; }

    BodyWriter start(bool runs_all_lanes) const {
        BodyWriter body(as_span(kernel_.nodes), expressions_, inputs_failed_);
        if (runs_all_lanes && expressions_.is_vector()) body.line("const Mask running0 = ALL_LANES;");
        return body;
    }

    void assign(BodyWriter& body, const ir::IdList& roots, std::string_view before, std::string_view after) const {
        body.compute(as_span(roots));
        for (std::size_t k = 0; k < roots.size(); ++k)
            body.line(fmt::format("{}{}{} = {};", before, k, after, expressions_.to_storage(roots[k])));
    }

    std::string returning(const std::string& head, Id root) const {
        BodyWriter body = start(true);
        body.compute({&root, 1});
        body.line(fmt::format("return {};", expressions_.use(root)));
        return define(head, body);
    }

    std::string monoid(const ir::Monoid& fold, const std::string& type, std::string_view name) const {
        return building(fmt::format("{} identity{}{}(void)", type, name, suffix_), type, fold.identity, true) +
               building(fmt::format("{} combine{}{}(const Env* env, {} a, {} b)", type, name, suffix_, type, type),
                        type, fold.combine, true);
    }

    std::string building(const std::string& head, const std::string& type, const ir::IdList& roots, bool runs_all_lanes,
                         bool with_tallied = false) const {
        BodyWriter body = start(runs_all_lanes);
        body.line(type + " value;");
        assign(body, roots, "value.out", "");
        if (with_tallied) assign(body, kernel_.tally().terms, "value.tallied_out", "");
        body.line("return value;");
        return define(head, body);
    }

    const ir::Kernel& kernel_;
    Expressions expressions_;
    std::string inputs_failed_;
    std::string suffix_;
    std::string value_;
    std::string position_;
};

} // namespace

std::string stage_leaf(const ir::Node& node) {
    switch (node.op) {
    case Op::constant: return fmt::format("env->c{}", node.slot());
    case Op::stream: return fmt::format("item->in{}", node.slot());
    case Op::param:
        return fmt::format("{}.out{}", node.tag != 0 ? "c" : node.slot() % 2 == 0 ? "a" : "b", node.slot() / 2);
    default: return fmt::format("env->in{}", node.slot());
    }
}

std::string functions_text(const ir::Kernel& kernel, const Signature& signature, const Config& config, int lanes) {
    const FunctionWriter writer(kernel, signature, config, lanes);
    const bool is_compaction = kernel.has<ir::output::Survivors>();
    std::string text = writer.helpers() + (lanes == 1 ? writer.length() : "");
    if (kernel.has<ir::output::Lines>()) return text + writer.monoid() + line_functions_text(kernel, config, lanes);
    if (is_compaction && config.strategy == Strategy::look_back) return text + writer.test_and_compute();
    text += kernel.has<ir::output::Updates>() && !kernel.emits() ? writer.statements() : writer.compute();
    if (is_compaction) text += writer.test();
    if (kernel.monoid() != nullptr) text += writer.monoid();
    if (kernel.has<ir::output::Tally>()) text += writer.tally();
    if (kernel.has<ir::output::Sorted>()) text += writer.precedes();
    if (kernel.emits()) text += writer.emit();
    if (kernel.is_reduction() && lanes == 1) text += writer.finish();
    if (!kernel.traversal.cached.empty()) text += writer.fill();
    return text;
}

} // namespace clcoll::detail::codegen
