#include "codegen/emit.hpp"

#include "codegen/body.hpp"
#include "codegen/environment.hpp"
#include "codegen/handwritten.hpp"
#include "codegen/macros.hpp"
#include "codegen/spelling.hpp"
#include "codegen/updates.hpp"
#include "kernels/kernels.hpp"

#include <boost/algorithm/string/join.hpp>

#include <algorithm>
#include <vector>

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
    FunctionWriter(const ir::Kernel& kernel, const Signature& signature, const Form& form, int lanes)
        : kernel_(kernel), expressions_(as_span(kernel.nodes), lanes, form, stage_leaf),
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
        return building(join(value_, " compute", suffix_, "(const Env* env, ", position_, running(), ")"),
                        kernel_.values, false);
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

    std::string monoid() const {
        return building(join(value_, " identity", suffix_, "(void)"), kernel_.fold.identity, true) +
               building(join(value_, " combine", suffix_, "(const Env* env, ", value_, " a, ", value_, " b)"),
                        kernel_.fold.combine, true);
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

    std::string building(const std::string& head, const ir::IdList& roots, bool runs_all_lanes) const {
        BodyWriter body = start(runs_all_lanes);
        body.line(value_ + " value;");
        assign(body, roots, "value.out", "");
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

std::string functions_text(const ir::Kernel& kernel, const Signature& signature, const Form& form, int lanes) {
    const FunctionWriter writer(kernel, signature, form, lanes);
    const bool is_compaction = kernel.sink == ir::Sink::compaction;
    std::string text = writer.helpers() + (lanes == 1 ? writer.length() : "");
    if (is_compaction && form.style == Style::look_back) return text + writer.test_and_compute();
    text += kernel.sink == ir::Sink::each ? writer.statements() : writer.compute();
    if (is_compaction) text += writer.test();
    if (kernel.has_monoid()) text += writer.monoid();
    if (kernel.sink == ir::Sink::merge_sort) text += writer.precedes();
    if (kernel.emits()) text += writer.emit();
    if (kernel.is_fold() && lanes == 1) text += writer.finish();
    return text;
}

std::string skeleton_text(const ir::Kernel& kernel, const Form& form) {
    using namespace kernels;
    const bool is_cpu = form.is_cpu();
    const bool looks_back = form.style == Style::look_back;
    switch (kernel.sink) {
    case ir::Sink::store: return is_cpu ? join(store_lanes, map_cpu) : join(map_gpu);
    case ir::Sink::compaction:
        return is_cpu       ? join(compact_cpu)
               : looks_back ? join(warp_ptx, look_back, compact_look_back)
                            : join(compact_gpu);
    case ir::Sink::reduction:
        return is_cpu ? join(fold, fold_lanes, reduce_cpu) : join(fold, form.posts_results ? mailbox : "", reduce_gpu);
    case ir::Sink::each: return join(is_cpu ? each_cpu : each_gpu);
    case ir::Sink::scan:
        if (looks_back) return join(fold, scan_packet, warp_ptx, warp_values, look_back_values, scan_look_back);
        if (!is_cpu) return join(fold, scan_packet, scan_gpu);
        return join(fold, fold_lanes, store_lanes, scan_chunk, form.style == Style::cpu ? scan_cpu : scan_blocks_cpu);
    case ir::Sink::merge_sort: return join(merge_path, is_cpu ? merge_sort_cpu : merge_sort_gpu);
    case ir::Sink::key_table: return is_cpu ? join(fold, keys, key_table_cpu) : join(claim, keys, key_table_gpu);
    case ir::Sink::grid:
        return is_cpu                ? join(store_lanes, turned, grid_cpu)
               : form.table_size > 0 ? join(turned, turned_gpu)
                                     : join(definition("UNROLLS_EDGES", form.unrolls_edges), grid_gpu);
    case ir::Sink::row_fold:
        return is_cpu ? join(fold, fold_lanes, row_fold_cpu) : join(fold, axis_fold_gpu, row_fold_gpu);
    case ir::Sink::column_fold:
        return is_cpu ? join(fold, fold_lanes, store_lanes, column_fold_cpu)
                      : join(fold, axis_fold_gpu, column_fold_gpu);
    case ir::Sink::histogram: break;
    }
    return join(wide_count, claim, histogram);
}

} // namespace

std::string kernel_source(const ir::Kernel& kernel, const Form& form) {
    const Signature signature(kernel);
    const bool has_lanes = form.is_cpu() && form.width > 1;
    std::string text =
        signature.uses_doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#define USES_DOUBLES\n" : "";
    // First, where none of the macros can reach them.
    text += boost::algorithm::join(handwritten_functions(as_span(kernel.nodes)), "");
    text += join(macros_text(kernel, signature, form), kernels::common, kernels::prelude);
    if (has_lanes) text += join(kernels::lanes, kernels::access_lanes);
    if (kernel.has_coordinates()) text += kernels::grid;
    text += join("\n// The stage.\n\n", environment_text(kernel, signature, form));
    if (kernel.has_statements()) text += updates_text(kernel, signature, form);
    text += functions_text(kernel, signature, form, 1);
    if (has_lanes) text += functions_text(kernel, signature, form, form.width);
    return join(text, "\n", kernels::element, form.is_cpu() ? kernels::chunk : kernels::tile,
                skeleton_text(kernel, form));
}

std::string function_source(const ir::Kernel& kernel, std::span<const Type> params,
                            std::span<const std::uint64_t> constants) {
    const Expressions expressions(as_span(kernel.nodes), 1, {}, [&](const ir::Node& node) {
        if (node.op == Op::constant) return literal_text(node.type, constants[node.slot()]);
        return node.op == Op::param ? join("prm", node.slot() + 1)
                                    : join("captured", node.slot(), node.op == Op::load ? "" : "[0]");
    });
    const Signature signature(kernel);
    std::vector<std::string> declarations;
    declarations.reserve(params.size() + signature.argument_count());
    for (std::size_t k = 0; k < params.size(); ++k)
        declarations.push_back(join(storage_name(params[k]), " prm", k + 1));
    for (const ir::Node& input : signature.inputs) {
        declarations.push_back(join("global const ", storage_name(input.type), "* captured", input.slot()));
    }
    if (signature.can_fail) declarations.emplace_back("const Env* env");

    BodyWriter body(as_span(kernel.nodes), expressions);
    body.compute(as_span(kernel.values));
    const bool returns = kernel.values.size() == 1;
    for (std::size_t k = 0; k < kernel.values.size(); ++k) {
        const Id value = kernel.values[k];
        body.line(join(returns ? "return " : join("*result", k + 1, " = "), expressions.use(value), ";"));
        if (!returns) declarations.push_back(join(storage_name(kernel.nodes[value].type), "* result", k + 1));
    }
    return join(boost::algorithm::join(handwritten_functions(as_span(kernel.nodes)), ""),
                returns ? expressions.type(kernel.nodes[kernel.values[0]].type) : "void", " function(",
                boost::algorithm::join(declarations, ", "), ") {\n", body.text(), "}\n");
}

} // namespace clcoll::detail::codegen
