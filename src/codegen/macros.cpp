#include "codegen/macros.hpp"

#include "base/text.hpp"
#include "codegen/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clcoll::detail::codegen {
namespace {

std::string entry(const Config& config, const std::string& name, Type type, const std::string& is_aligned) {
    return fmt::format(" X({}, {}, {}, {})", name, storage_name(type), carrier_name(type, config.width), is_aligned);
}

std::string lists_text(const ir::Kernel& kernel, const Signature& signature, const Config& config) {
    const auto entries = [&](const ir::IdList& ids, std::size_t from, std::size_t to) {
        std::string list;
        for (std::size_t k = from; k < to; ++k)
            list += entry(config, fmt::format("out{}", k), kernel.nodes[ids[k]].type, "env->out_is_aligned");
        return list;
    };
    std::string streams;
    for (const ir::Node& input : signature.inputs) {
        const std::string name = fmt::format("in{}", input.slot());
        if (input.op == Op::stream)
            streams +=
                entry(config, name, input.type, input.tag != 0 ? fmt::format("env->{}_is_aligned", name) : "true");
    }
    const auto sums = [&](const ir::Monoid& monoid) {
        std::string list;
        for (const std::size_t k : monoid.sums)
            list += fmt::format(" X(out{}, {})", k, storage_name(kernel.nodes[monoid.terms[k]].type));
        return list;
    };
    std::string results;
    for (std::size_t k = 0; kernel.is_reduction() && k < kernel.output_count(); ++k)
        results += fmt::format(" X(out{}, {}, {})", k, storage_name(kernel.output_type(k)), k);
    const auto* lines = kernel.find<ir::output::Lines>();
    const std::string outputs =
        kernel.emits()
            ? entries(kernel.results(), 0, lines != nullptr ? lines->position_results : kernel.results().size())
        : kernel.is_reduction() || !kernel.targets().empty() ? ""
                                                             : " VALUES(X)";
    std::string text =
        concatenated({definition("STREAMS(X)", streams),
                      definition("VALUES(X)", entries(kernel.values(), 0, kernel.values().size())),
                      definition("FLOAT_SUMS(X)", kernel.monoid() != nullptr ? sums(*kernel.monoid()) : ""),
                      definition("RESULTS(X)", results), definition("OUTPUTS(X)", outputs),
                      definition("TALLIED(X)", entries(kernel.tally().terms, 0, kernel.tally().terms.size()))});
    if (kernel.has<ir::output::Tally>()) text += definition("TALLIED_SUMS(X)", sums(kernel.tally()));
    const auto* table = kernel.find<ir::output::KeyTable>();
    if (table == nullptr) return text;
    const std::size_t first_folded = 1 + table->key_count;
    return concatenated({text, definition("KEYS(X)", entries(kernel.values(), 1, first_folded)),
                         definition("FOLDED(X)", entries(kernel.values(), first_folded, kernel.values().size()))});
}

std::string strides_text(const ir::Kernel& kernel, const Signature& signature) {
    std::string text;
    bool is_strided = false;
    const auto add = [&](const std::string& name, ir::Spacing spacing) {
        text += definition(name + "_stride", spacing.stride());
        is_strided = is_strided || spacing.stride() > 1;
    };
    for (const ir::Node& input : signature.inputs) {
        if (input.op == Op::stream) add(fmt::format("in{}", input.slot()), input.spacing());
    }
    for (std::size_t k = 0; k < kernel.output_count(); ++k) add(fmt::format("out{}", k), kernel.spacing(k));
    return definition("STRIDE(name)", is_strided ? "name##_stride" : "1") + (is_strided ? text : "");
}

} // namespace

std::string macros_text(const ir::Kernel& kernel, const Signature& signature, const Config& config) {
    return concatenated({definition("GROUP", config.group_size), definition("WIDTH", config.width),
                         definition("PACKETS", config.packets), definition("TABLE_SIZE", config.table_size),
                         definition("IS_CPU", config.is_cpu()), definition("PORTABLE", config.is_portable),
                         definition("HAS_PTX", config.has_ptx), definition("POSTS", config.posts_results),
                         definition("COMMUTES", kernel.laws().commutes), definition("RESTARTS", kernel.laws().restarts),
                         definition("STEADY", kernel.laws().is_steady), definition("HAS_LOOPS", signature.has_loops),
                         definition("CONTRACTS", !kernel.rounds_each_operation), definition("EMITS", kernel.emits()),
                         definition("RANK", kernel.traversal.rank), definition("READ_AXIS", kernel.traversal.read_axis),
                         definition("HAS_EDGES", std::ranges::count(kernel.nodes, Op::inside, &ir::Node::op)),
                         strides_text(kernel, signature), lists_text(kernel, signature, config)});
}

} // namespace clcoll::detail::codegen
