#include "schedule/splicer.hpp"

#include <algorithm>
#include <bit>

namespace clcoll::detail::schedule {

using ir::Id;

const Splicer::Output* Splicer::provided_for(const array::Fiber* fiber) const {
    const auto found = std::ranges::find(provided_, fiber, [](const Output& output) { return output.result.fiber; });
    return found != provided_.end() ? &*found : nullptr;
}

Splicer::Output Splicer::output_for(const Result& result, std::optional<std::size_t> status, Id value) const {
    Output output{{result.fiber, {}, status}, value};
    for (const array::Fiber* source : result.sources) {
        const Output* const own = provided_for(source);
        for (const array::Fiber* fiber : own != nullptr ? own->result.sources : FiberSet{source})
            add_once(output.result.sources, fiber);
    }
    return output;
}

Id Splicer::read(ir::Node node, const array::Input& input) {
    if (const Output* const own = input.fiber != nullptr ? provided_for(input.fiber) : nullptr) return own->value;
    auto slot = std::ranges::find_if(slots_, [&](const Slot& known) {
        return known.input.fiber == input.fiber && known.input.offset == input.offset && known.op == node.op &&
               known.is_shifted == node.tag;
    });
    if (slot == slots_.end()) slot = slots_.insert(slot, {input, node.op, node.tag});
    node.words[1] = static_cast<Id>(slot - slots_.begin());
    return graph_.add(node);
}

/// The graph keeps equal constants apart, so that values do not change a kernel. Here they count as one where the same
/// operation is done with them, or a view that two passes use would be computed twice.
Id Splicer::compute(const ir::Node& node) {
    ir::Node plain = node;
    for (Id& operand : plain.operands()) {
        if (graph_[operand].op == Op::constant) operand = graph_.literal(graph_.type(operand), graph_[operand].bits());
    }
    if (plain == node) return chains_.add(graph_, node);
    const auto meaning = std::bit_cast<Meaning>(plain);
    if (const auto found = earlier_.find(meaning); found != earlier_.end()) return found->second;
    return fresh_.emplace_back(meaning, chains_.add(graph_, node)).second;
}

Splicer::Places Splicer::copy(const Pass& pass, std::size_t first_field, std::size_t status,
                              const Substitute& substitute) {
    Places places;
    for (const ir::Node& original : pass.kernel->nodes) {
        ir::Node node = original.renamed(places.data());
        if (node.op == Op::param) node.words[1] += static_cast<Id>(2 * first_field);
        if (node.op == Op::fail) node.tag = static_cast<std::uint16_t>(node.failure() + 256 * status);
        const Id given = substitute ? substitute(node) : ir::no_id;
        places.push_back(given != ir::no_id        ? given
                         : node.op == Op::constant ? graph_.constant(node.type, pass.constants[node.slot()])
                         : node.reads_buffer()     ? read(node, pass.inputs[node.slot()])
                                                   : compute(node));
    }
    earlier_.insert(fresh_.begin(), fresh_.end());
    fresh_.clear();
    return places;
}

void Splicer::adopt(const Step& member, Step& step, ir::Kernel& kernel) {
    step.engine = member.engine;
    for (const std::size_t consumer : member.consumers) {
        const auto place = std::ranges::lower_bound(step.consumers, consumer);
        if (place == step.consumers.end() || *place != consumer) step.consumers.insert(place, consumer);
    }
    kernel.prefers_scalars = kernel.prefers_scalars || member.pass.kernel->prefers_scalars;
    kernel.rounds_each_operation = kernel.rounds_each_operation || member.pass.kernel->rounds_each_operation;
}

void Splicer::append(ir::Monoid& whole, const ir::Monoid& part, const Places& places) {
    const auto append_nodes = [&](ir::IdList& to, const ir::IdList& from) {
        for (const Id id : from) to.push_back(places[id]);
    };
    whole.laws.commutes = whole.laws.commutes && part.laws.commutes;
    whole.laws.is_settled_by_one = whole.terms.empty() && part.laws.is_settled_by_one;
    whole.laws.is_sum = whole.laws.is_sum && part.laws.is_sum;
    for (const std::size_t field : part.sums)
        whole.sums.push_back(static_cast<std::uint16_t>(whole.terms.size() + field));
    append_nodes(whole.terms, part.terms);
    append_nodes(whole.identity, part.identity);
    append_nodes(whole.combine, part.combine);
}

void Splicer::extract(ir::Kernel& kernel, Pass& pass) {
    ir::Arguments arguments = ir::extract_kernel(graph_, kernel);
    pass.kernel = ir::SharedKernel(std::move(kernel));
    pass.constants = std::move(arguments.constants);
    for (const Id slot : arguments.slots) pass.inputs.push_back(slots_[slot].input);
}

} // namespace clcoll::detail::schedule
