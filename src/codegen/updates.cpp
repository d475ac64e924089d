#include "codegen/updates.hpp"

#include "codegen/spelling.hpp"
#include "kernels/kernels.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/join.hpp>

#include <algorithm>
#include <set>

namespace clcoll::detail::codegen {
namespace {

std::string identity_text(Op op, Type type) {
    if (op == Op::atomic_min || op == Op::atomic_max)
        return literal_text(type, ir::worst_bits(op == Op::atomic_min ? Op::min : Op::max, type));
    if (ir::is_float(type)) return literal_text(type, ir::bits_as(type, -0.0)); // Adding +0 would change a -0.
    return literal_text(type, ir::bits_as(type, op == Op::atomic_and ? -1 : 0));
}

} // namespace

std::string updates_text(const ir::Kernel& kernel, const Signature& signature, const Config& config) {
    std::string list = "#define ACCUMULATORS(X)";
    std::size_t number = 0;
    for (const auto [output, op] : signature.accumulators) {
        const Type type = kernel.targets()[output];
        list += fmt::format(" X(out{}, {}, {}, {}, {})", output, storage_name(type), op_text(op),
                            identity_text(op, type), number++);
    }
    std::set<std::string> atomics;
    std::set<std::string> updates;
    for (const ir::Node& node : kernel.nodes) {
        if (!is_atomic(node.op)) continue;
        const std::string_view type = storage_name(kernel.targets()[node.tag]);
        const bool has_copies =
            config.table_size > 0 && std::ranges::count(signature.accumulators, node.tag, &Accumulator::output) > 0;
        const Type held = kernel.targets()[node.tag];
        const std::string_view format = held == Type::f16 ? "half" : held == Type::bf16 ? "bfloat" : type;
        const std::string atomic = fmt::format("atomic_{}_{}", op_text(node.op), format);
        atomics.insert(fmt::format("DEFINE_{}ATOMIC({}, {}, {})\n", is_short_float(held) ? "SHORT_" : "", atomic,
                                   op_text(node.op), format));
        std::string update = fmt::format("DEFINE_{}({}, {}, {}, {}, out{})\n", has_copies ? "ACCUMULATION" : "UPDATE",
                                         update_name(node), atomic, op_text(node.op), type, node.tag);
        if (config.is_cpu() && config.width > 1) {
            update += fmt::format("DEFINE_UPDATE_LANES({0}_lanes, {0}, {1}, {2})\n", update_name(node), type,
                                  has_copies ? fmt::format("env->own_out{} != 0", node.tag) : "false");
        }
        updates.insert(update);
    }
    if (atomics.empty()) return fmt::format("{}\n", list);
    const std::string stand_in = config.wide_atomics == WideAtomics::in_halves
                                     ? fmt::format("#define ADDS_IN_HALVES\n{}", kernels::wide_count)
                                 : config.wide_atomics == WideAtomics::alone ? "#define RUNS_ALONE\n"
                                                                             : "";
    return fmt::format("{}\n{}{}{}{}", list, stand_in, kernels::atomics, boost::algorithm::join(atomics, ""),
                       boost::algorithm::join(updates, ""));
}

} // namespace clcoll::detail::codegen
