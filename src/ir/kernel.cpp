#include "ir/kernel.hpp"

#include "base/members.hpp"

#include <algorithm>

namespace clcoll::detail::ir {
namespace {

/// It is never destroyed, since a static's destructor may still run a pipeline.
const Monoid& no_monoid() {
    static const Monoid& empty = *new Monoid;
    return empty;
}

const Monoid* monoid_in(const Output& any) {
    if (const auto* along_axis = std::get_if<output::AxisReduction>(&any)) return &along_axis->reduction.monoid;
    return std::visit(
        [](const auto& output) -> const Monoid* {
            if constexpr (requires { output.monoid; }) return &output.monoid;
            return nullptr;
        },
        any);
}

template <class T>
void add_roots(SmallVector<std::span<Id>, 12>& roots, T& part) {
    if constexpr (std::same_as<T, Id>) {
        roots.emplace_back(&part, 1);
    } else if constexpr (std::same_as<T, IdList>) {
        roots.push_back(as_span(part));
    } else if constexpr (std::is_aggregate_v<T>) {
        for_each_member(part, [&](auto& member) { add_roots(roots, member); });
    }
}

} // namespace

const Monoid* Kernel::monoid() const { return monoid_in(outputs[0]); }
Laws Kernel::laws() const { return monoid() != nullptr ? monoid()->laws : Laws{false, false}; }
const Monoid& Kernel::tally() const { return has<output::Tally>() ? find<output::Tally>()->monoid : no_monoid(); }

const IdList& Kernel::values() const {
    if (const Monoid* own = monoid()) return own->terms;
    return std::visit(
        [](const auto& output) -> const IdList& {
            if constexpr (requires { output.values; }) return output.values;
            return no_monoid().terms;
        },
        outputs[0]);
}

const IdList& Kernel::results() const {
    if (const auto* along_axis = find<output::AxisReduction>()) return along_axis->reduction.results;
    return std::visit(
        [this](const auto& output) -> const IdList& {
            if constexpr (requires { output.results; }) return output.results;
            return values();
        },
        outputs[0]);
}

std::span<const Type> Kernel::targets() const {
    static constexpr Type count = Type::i64;
    static constexpr Type word = Type::u64;
    if (has<output::Histogram>()) return {&count, 1};
    if (has<output::Table>()) return {&word, 1};
    const auto* updates = find<output::Updates>();
    return updates != nullptr ? as_span(updates->targets) : std::span<const Type>();
}

Spacing Kernel::spacing(std::size_t k) const {
    const auto* arrays = find<output::Arrays>();
    return arrays != nullptr && !arrays->spacings.empty() ? arrays->spacings[k] : Spacing{};
}

LineSpace Kernel::line_space(const Grid& grid) const {
    const auto* lines = find<output::Lines>();
    const bool is_of_rows = lines != nullptr ? lines->is_of_rows : find<output::AxisReduction>()->is_of_rows;
    const auto& extents = grid.extents;
    return is_of_rows ? LineSpace{extents[2], extents[3], 1} : LineSpace{extents[1], extents[2], extents[3]};
}

std::int64_t Kernel::output_length(std::size_t k, std::int64_t positions, const Grid& grid) const {
    if (!folds_lines()) return is_reduction() ? 1 : positions;
    const auto* lines = find<output::Lines>();
    return lines != nullptr && k < lines->position_results ? positions : line_space(grid).lines();
}

bool Kernel::shifts_output() const { return has<output::Arrays>() && find<output::Arrays>()->is_shifted; }

Id place_in(IdList& list, Id id) {
    auto found = std::ranges::find(list, id);
    if (found == list.end()) found = list.insert(found, id);
    return static_cast<Id>(found - list.begin());
}

Arguments extract_kernel(Graph& graph, Kernel& kernel) {
    SmallVector<std::span<Id>, 12> roots;
    add_roots(roots, kernel.length);
    for (Output& any : kernel.outputs) std::visit([&](auto& output) { add_roots(roots, output); }, any);
    graph.extract(as_span(roots), kernel.nodes);
    Arguments arguments;
    for (Node& node : kernel.nodes) {
        if (node.op == Op::constant) {
            arguments.constants.push_back(node.bits());
            node.words = {0, static_cast<Id>(arguments.constants.size() - 1), 0};
        } else if (node.op == Op::variable) {
            node.words = {}; // Its id names it now.
        } else if (node.op == Op::neighbour) {
            node = {Op::cell, node.type, 0, {node.words[0], place_in(kernel.traversal.cached, node.words[1]), 0}};
        } else if (node.reads_buffer()) {
            node.words[1] = place_in(arguments.slots, node.slot());
        }
    }
    return arguments;
}

} // namespace clcoll::detail::ir
