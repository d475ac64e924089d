#include "codegen/macros.hpp"

#include "codegen/spelling.hpp"

#include <algorithm>

namespace clcoll::detail::codegen {
namespace {

std::string entry(const Config& config, const std::string& name, Type type, const std::string& is_aligned) {
    return join(" X(", name, ", ", storage_name(type), ", ", carrier_name(type, config.width), ", ", is_aligned, ")");
}

std::string lists_text(const ir::Kernel& kernel, const Signature& signature, const Config& config) {
    const auto entries = [&](const ir::IdList& ids, std::size_t from, std::size_t to) {
        std::string list;
        for (std::size_t k = from; k < to; ++k)
            list += entry(config, join("out", k), kernel.nodes[ids[k]].type, "env->out_is_aligned");
        return list;
    };
    std::string streams;
    for (const ir::Node& input : signature.inputs) {
        const std::string name = join("in", input.slot());
        if (input.op == Op::stream)
            streams += entry(config, name, input.type, input.tag != 0 ? join("env->", name, "_is_aligned") : "true");
    }
    const bool has_keys = kernel.sink == ir::Sink::key_table;
    const std::size_t first_folded = has_keys ? 1 + kernel.key_count : 0;
    const auto sums = [&](const ir::IdList& values, const ir::Fold& fold) {
        std::string list;
        for (const ir::Id k : fold.sums)
            list += join(" X(out", k, ", ", storage_name(kernel.nodes[values[k]].type), ")");
        return list;
    };
    std::string results;
    for (std::size_t k = 0; kernel.is_fold() && k < kernel.output_count(); ++k)
        results += join(" X(out", k, ", ", storage_name(kernel.output_type(k)), ", ", k, ")");
    const std::string outputs = kernel.emits() ? entries(kernel.fold.finish, 0, kernel.fold.finish.size())
                                : kernel.is_fold() || !kernel.targets.empty() ? ""
                                                                              : " VALUES(X)";
    std::string text = join(definition("STREAMS(X)", streams),
                            definition("VALUES(X)", entries(kernel.values, 0, kernel.values.size())),
                            definition("FLOAT_SUMS(X)", sums(kernel.values, kernel.fold)),
                            definition("RESULTS(X)", results), definition("OUTPUTS(X)", outputs),
                            definition("TALLIED(X)", entries(kernel.tally.values, 0, kernel.tally.values.size())));
    if (kernel.has_tally()) text += definition("TALLIED_SUMS(X)", sums(kernel.tally.values, kernel.tally.fold));
    if (!has_keys) return text;
    return join(text, definition("KEYS(X)", entries(kernel.values, 1, first_folded)),
                definition("FOLDED(X)", entries(kernel.values, first_folded, kernel.values.size())));
}

std::string strides_text(const ir::Kernel& kernel, const Signature& signature) {
    std::string text;
    bool is_strided = false;
    const auto add = [&](const std::string& name, ir::Spacing spacing) {
        text += definition(name + "_stride", spacing.stride());
        is_strided = is_strided || spacing.stride() > 1;
    };
    for (const ir::Node& input : signature.inputs) {
        if (input.op == Op::stream) add(join("in", input.slot()), input.spacing());
    }
    for (std::size_t k = 0; k < kernel.output_count(); ++k)
        add(join("out", k), kernel.spacings.empty() ? ir::Spacing{} : kernel.spacings[k]);
    return definition("STRIDE(name)", is_strided ? "name##_stride" : "1") + (is_strided ? text : "");
}

} // namespace

std::string macros_text(const ir::Kernel& kernel, const Signature& signature, const Config& config) {
    return join(definition("GROUP", config.group_size), definition("WIDTH", config.width),
                definition("PACKETS", config.packets), definition("TABLE_SIZE", config.table_size),
                definition("IS_CPU", config.is_cpu()), definition("PORTABLE", config.is_portable),
                definition("HAS_PTX", config.has_ptx), definition("POSTS", config.posts_results),
                definition("COMMUTES", kernel.fold.commutes), definition("RESTARTS", kernel.fold.restarts),
                definition("STEADY", kernel.fold.is_steady), definition("HAS_LOOPS", signature.has_loops),
                definition("CONTRACTS", !kernel.rounds_each_operation), definition("EMITS", kernel.emits()),
                definition("RANK", kernel.rank), definition("READ_AXIS", kernel.read_axis),
                definition("HAS_EDGES", std::ranges::count(kernel.nodes, Op::inside, &ir::Node::op)),
                strides_text(kernel, signature), lists_text(kernel, signature, config));
}

} // namespace clcoll::detail::codegen
