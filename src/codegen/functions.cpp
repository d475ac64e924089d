#include "codegen/functions.hpp"

#include "codegen/body.hpp"
#include "codegen/spelling.hpp"

#include <algorithm>

namespace clcoll::detail::codegen {
namespace {

using ir::Id;

std::string stage_leaf(const ir::Node& node) {
    switch (node.op) {
    case Op::constant: return join("env->c", node.slot());
    case Op::stream: return join("item->in", node.slot());
    case Op::param: return join(node.tag != 0 ? "c" : node.slot() % 2 == 0 ? "a" : "b", ".out", node.slot() / 2);
    default: return join("env->in", node.slot());
    }
}

/// The stage's functions in one form: scalar, or vector with `_lanes` after each name.
class FunctionWriter {
public:
    FunctionWriter(const ir::Kernel& kernel, const Signature& signature, const Config& config, int lanes)
        : kernel_(kernel), expressions_(as_span(kernel.nodes), lanes, config, stage_leaf),
          inputs_failed_(signature.needs_input_status ? "env->inputs_failed" : "false"),
          suffix_(lanes > 1 ? "_lanes" : ""), value_(lanes > 1 ? "ValueLanes" : "Value"),
          position_(lanes > 1 ? "long i, const ItemLanes* item" : "long i, const Item* item") {}

    std::string helpers() const { return expressions_.outlined_functions(); }

    std::string length() const { return returning("long stage_length(const Env* env)", kernel_.length); }

    std::string test() const {
        return returning(join(expressions_.type(Type::boolean), " test", suffix_, "(const Env* env, ", position_, ")"),
                         kernel_.presence);
    }

    std::string compute() const {
        return building(join(value_, " compute", suffix_, "(const Env* env, ", position_, running(), ")"), value_,
                        kernel_.values, false, !kernel_.emits());
    }

    std::string statements() const {
        BodyWriter body = start(false);
        // Only the scalar kernel that records a map's watched values reads in order.
        const bool has_streams = std::ranges::count(kernel_.nodes, Op::stream, &ir::Node::op) > 0;
        if (has_streams) body.line("const Item loaded = load_item(env, i), *item = &loaded;");
        body.perform(kernel_.statements);
        return (has_streams ? "INLINE Item load_item(const Env* env, long i);\n" : "") +
               define(join("void body", suffix_, "(const Env* env, long i, long row, long plane", running(), ")"),
                      body);
    }

    std::string test_and_compute() const {
        BodyWriter body = start(false);
        body.compute({&kernel_.presence, 1});
        body.line(join("if (!", expressions_.use(kernel_.presence), ") return false;"));
        assign(body, kernel_.values, "value->out", "");
        body.line("return true;");
        return define(join("bool test_and_compute(const Env* env, ", position_, ", Value* value)"), body);
    }

    std::string monoid() const { return monoid(kernel_.fold, value_, ""); }

    std::string tally() const {
        return monoid(kernel_.tally.fold, expressions_.is_vector() ? "TallyLanes" : "Tally", "_tally");
    }

    std::string precedes() const {
        return returning("bool precedes(const Env* env, Value a, Value b)", kernel_.fold.combine[0]);
    }

    std::string emit() const {
        const std::string output = expressions_.is_vector() ? "OutputLanes" : "Output";
        BodyWriter body = start(false);
        if (kernel_.has_statements()) body.perform(kernel_.statements);
        body.line(output + " output;");
        assign(body, kernel_.fold.finish, "output.out", "");
        assign(body, kernel_.tally.values, "output.tallied_out", "");
        body.line("return output;");
        return define(join(output, " emit", suffix_, "(const Env* env, ", position_, ", ", value_, " a, ", value_,
                           " b, ", value_, " c", running(), ")"),
                      body);
    }

    std::string finish() const {
        BodyWriter body = start(false);
        assign(body, kernel_.fold.finish, "env->out", "[0]");
        return define("void finish(const Env* env, Value a)", body);
    }

    std::string fill() const {
        BodyWriter body = start(false);
        assign(body, kernel_.cached, "env->cached", "[0]");
        return define("void fill(const Env* env)", body);
    }

private:
    static std::string define(const std::string& head, const BodyWriter& body) {
        return join("INLINE ", head, " {\n", body.text(), "}\n");
    }

    std::string running() const { return expressions_.is_vector() ? ", const Mask running0" : ""; }

    BodyWriter start(bool runs_all_lanes) const {
        BodyWriter body(as_span(kernel_.nodes), expressions_, inputs_failed_);
        if (runs_all_lanes && expressions_.is_vector()) body.line("const Mask running0 = ALL_LANES;");
        return body;
    }

    void assign(BodyWriter& body, const ir::IdList& roots, std::string_view before, std::string_view after) const {
        body.compute(as_span(roots));
        for (std::size_t k = 0; k < roots.size(); ++k)
            body.line(join(before, k, after, " = ", expressions_.to_storage(roots[k]), ";"));
    }

    std::string returning(const std::string& head, Id root) const {
        BodyWriter body = start(true);
        body.compute({&root, 1});
        body.line(join("return ", expressions_.use(root), ";"));
        return define(head, body);
    }

    std::string monoid(const ir::Fold& fold, const std::string& type, std::string_view name) const {
        return building(join(type, " identity", name, suffix_, "(void)"), type, fold.identity, true) +
               building(join(type, " combine", name, suffix_, "(const Env* env, ", type, " a, ", type, " b)"), type,
                        fold.combine, true);
    }

    std::string building(const std::string& head, const std::string& type, const ir::IdList& roots, bool runs_all_lanes,
                         bool with_tallied = false) const {
        BodyWriter body = start(runs_all_lanes);
        body.line(type + " value;");
        assign(body, roots, "value.out", "");
        if (with_tallied) assign(body, kernel_.tally.values, "value.tallied_out", "");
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

std::string functions_text(const ir::Kernel& kernel, const Signature& signature, const Config& config, int lanes) {
    const FunctionWriter writer(kernel, signature, config, lanes);
    const bool is_compaction = kernel.sink == ir::Sink::compaction;
    std::string text = writer.helpers() + (lanes == 1 ? writer.length() : "");
    if (is_compaction && config.strategy == Strategy::look_back) return text + writer.test_and_compute();
    text += kernel.sink == ir::Sink::each ? writer.statements() : writer.compute();
    if (is_compaction) text += writer.test();
    if (kernel.has_monoid()) text += writer.monoid();
    if (kernel.has_tally()) text += writer.tally();
    if (kernel.sink == ir::Sink::merge_sort) text += writer.precedes();
    if (kernel.emits()) text += writer.emit();
    if (kernel.is_fold() && lanes == 1) text += writer.finish();
    if (!kernel.cached.empty()) text += writer.fill();
    return text;
}

} // namespace clcoll::detail::codegen
