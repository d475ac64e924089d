#include "codegen/emit.hpp"

#include "codegen/body.hpp"
#include "codegen/environment.hpp"
#include "codegen/functions.hpp"
#include "codegen/handwritten.hpp"
#include "codegen/macros.hpp"
#include "codegen/spelling.hpp"
#include "codegen/updates.hpp"
#include "ir/halo.hpp"
#include "kernels/kernels.hpp"

#include <boost/algorithm/string/join.hpp>

#include <vector>

namespace clcoll::detail::codegen {
namespace {

std::string halo_text(const ir::Kernel& kernel, const Form& form) {
    std::string cached;
    for (std::size_t k = 0; k < kernel.cached.size(); ++k)
        cached += join(" X(cached", k, ", ", storage_name(kernel.nodes[kernel.cached[k]].type), ")");
    return join(definition("CACHED(X)", cached), definition("HALO", kernel.halo),
                definition("BLOCK_COLUMNS", ir::Halo::block_columns), definition("BLOCK_ROWS", ir::Halo::block_rows),
                definition("UNROLLS", form.unrolls), kernels::halo_gpu);
}

std::string skeleton_text(const ir::Kernel& kernel, const Form& form) {
    using namespace kernels;
    const bool is_cpu = form.is_cpu();
    const bool looks_back = form.style == Style::look_back;
    switch (kernel.sink) {
    case ir::Sink::store: return is_cpu ? join(store_lanes, map_cpu) : join(map_gpu);
    case ir::Sink::compaction:
        if (form.style == Style::cpu_in_one_pass)
            return join(definition("BITS_SPACE", "private"), compact_chunk, blocks_cpu, compact_blocks_cpu);
        return is_cpu       ? join(definition("BITS_SPACE", "global"), compact_chunk, compact_cpu)
               : looks_back ? join(warp_ptx, look_back, compact_look_back)
                            : join(compact_gpu);
    case ir::Sink::reduction:
        return is_cpu ? join(fold, fold_lanes, reduce_cpu) : join(fold, form.posts_results ? mailbox : "", reduce_gpu);
    case ir::Sink::each: return join(kernel.runs_in_order ? each_in_order : is_cpu ? each_cpu : each_gpu);
    case ir::Sink::scan:
        if (looks_back)
            return join(fold, scan_packet, warp_ptx, warp_values, look_back_values,
                        kernel.fold.is_steady ? steady_scan_look_back : scan_look_back);
        if (!is_cpu) return join(fold, scan_packet, kernel.fold.is_steady ? steady_scan_gpu : scan_gpu);
        return join(fold, fold_lanes, store_lanes, scan_chunk,
                    form.style == Style::cpu ? join(scan_cpu) : join(blocks_cpu, scan_blocks_cpu));
    case ir::Sink::merge_sort: return join(merge_path, is_cpu ? merge_sort_cpu : merge_sort_gpu);
    case ir::Sink::key_table: return is_cpu ? join(fold, keys, key_table_cpu) : join(claim, keys, key_table_gpu);
    case ir::Sink::grid:
        if (!kernel.cached.empty()) return halo_text(kernel, form);
        return is_cpu                ? join(store_lanes, turned, grid_cpu)
               : form.table_size > 0 ? join(turned, turned_gpu)
                                     : join(definition("UNROLLS_EDGES", form.unrolls), grid_gpu);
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
    text += kernel.has_tally() ? kernels::tally_types : kernels::no_tally;
    text += join("\n// The stage.\n\n", environment_text(kernel, signature, form));
    if (kernel.has_statements()) text += updates_text(kernel, signature, form);
    text += functions_text(kernel, signature, form, 1);
    if (has_lanes) text += functions_text(kernel, signature, form, form.width);
    if (kernel.has_tally()) text += kernels::tally;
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
    if (signature.status_count > 0) declarations.emplace_back("const Env* env");

    BodyWriter body(as_span(kernel.nodes), expressions);
    body.compute(as_span(kernel.values));
    const bool returns = kernel.values.size() == 1;
    for (std::size_t k = 0; k < kernel.values.size(); ++k) {
        const ir::Id value = kernel.values[k];
        body.line(join(returns ? "return " : join("*result", k + 1, " = "), expressions.use(value), ";"));
        if (!returns) declarations.push_back(join(storage_name(kernel.nodes[value].type), "* result", k + 1));
    }
    return join(boost::algorithm::join(handwritten_functions(as_span(kernel.nodes)), ""),
                returns ? expressions.type(kernel.nodes[kernel.values[0]].type) : "void", " function(",
                boost::algorithm::join(declarations, ", "), ") {\n", body.text(), "}\n");
}

} // namespace clcoll::detail::codegen
