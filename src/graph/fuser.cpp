#include "graph/fuser.hpp"

#include "array/host_memory.hpp"
#include "ir/scratch.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

namespace clcoll::detail::graph {

using ir::Id;

namespace {

bool is_same_data(const Source& a, const Source& b) {
    if (a.fiber != nullptr && b.fiber != nullptr) return *a.fiber == *b.fiber;
    return a.origin == b.origin && a.origin_fiber == b.origin_fiber;
}

} // namespace

bool has_checks(const Node& node) { return !node.engine || node.engine->options().checks; }

FusedSize measure_fused(const Node& node) {
    const ir::Scratch<Fuser> fuser;
    fuser->start(has_checks(node));
    fuser->row_of(node);
    return {static_cast<std::int64_t>(fuser->graph().size()), fuser->repeats()};
}

void Fuser::start(bool checks) {
    graph_.clear();
    ranges_.clear();
    locator_.clear();
    checks_ = checks;
    prefers_scalars_ = false;
    rounds_each_operation_ = false;
    first_free_level_ = 0;
    visits_.clear();
    slots_.clear();
    lengths_.clear();
    chains_.clear();
    copied_constants_.clear();
    depends_on_integers_ = false;
}

FusedElement Fuser::row_of(const Node& node) {
    if (!node.is_scalar) ranges_.set_extents({node.length.bound, 1, 1});
    return visit(node, {graph_.leaf(Op::index, Type::i64), Walk::in_order});
}

Id Fuser::length_of(const Node& node) {
    if (node.length.count) return visit_scalar(*node.length.count).values[0];
    for (const auto& [known, length] : lengths_) {
        if (known == &node) return length;
    }
    return lengths_.emplace_back(&node, graph_.constant(node.length.bound)).second;
}

FusedElement Fuser::visit(const Node& node, const Position& asked) {
    if (const NodePtr* twin = node.twin.get()) return visit(**twin, asked);
    const Position at = node.is_scalar ? Position{graph_.literal(std::int64_t{0}), Walk::fixed} : asked;
    for (const Visit& earlier : visits_) {
        if (earlier.node == &node && earlier.index == at.index && earlier.walk == at.walk &&
            earlier.level == first_free_level_)
            return earlier.row;
    }
    FusedElement row = std::visit([&](const auto& kind) { return expand(node, kind, at); }, node.kind);
    visits_.push_back({&node, at.index, at.walk, first_free_level_, at.offset, row});
    return row;
}

Id Fuser::copy_constant(Type type, std::uint64_t bits, const void* origin) {
    return copied_constants_.emplace_back(graph_.constant(type, bits), origin).first;
}

Id Fuser::read(Source source, Type type, const Position& at) {
    const bool is_scattered = at.walk == Walk::scattered;
    source.offset = at.offset;
    source.walk = at.walk;
    auto slot = std::ranges::find_if(slots_, [&](const Slot& known) {
        return known.source.walk == at.walk && (is_scattered || known.index == at.index) &&
               is_same_data(known.source, source);
    });
    if (slot == slots_.end()) slot = slots_.insert(slot, {source, at.index});
    const Op op = is_scattered ? Op::load : at.walk == Walk::fixed ? Op::uniform : Op::stream;
    const Borrowed* borrowed = source.borrowed();
    const bool is_spaced = borrowed != nullptr && borrowed->is_in_place && op == Op::stream;
    const Id how = is_scattered ? std::bit_cast<Id>(locator_.tap_at(at.index))
                   : is_spaced  ? std::bit_cast<Id>(array::spacing_of(borrowed->layout, source.origin_fiber))
                                : 0;
    return graph_.add(
        {op, type, at.is_shifted, {is_scattered ? at.index : 0, static_cast<Id>(slot - slots_.begin()), how}});
}

FusedElement Fuser::expand(const Node& /*node*/, const Stored& stored, const Position& at) {
    FusedElement row;
    for (const array::FiberPtr& fiber : stored.fibers) row.values.push_back(read({.fiber = &fiber}, fiber->type, at));
    if (stored.presence) row.presence = read({.fiber = &stored.presence}, Type::boolean, at);
    return row;
}

FusedElement Fuser::expand(const Node& /*node*/, const Constant& constant, const Position& /*at*/) {
    if (constant.is_traced()) throw_value_is_traced();
    FusedElement row;
    for (const Value& value : constant.values) row.values.push_back(copy_constant(value.type, value.bits, &value));
    return row;
}

FusedElement Fuser::expand(const Node& /*node*/, const Indices& /*indices*/, const Position& at) {
    return {{at.index}};
}

FusedElement Fuser::expand(const Node& /*node*/, const Coordinates& coordinates, const Position& at) {
    depends_on_integers_ = true;
    return {locator_.locate(at.index, coordinates)};
}

FusedElement Fuser::expand(const Node& node, const Map& map, const Position& at) {
    FusedElement row;
    for (std::size_t i = 0; i < map.arity; ++i) {
        const FusedElement input = visit(*node.inputs[i], at);
        row.values.insert(row.values.end(), input.values.begin(), input.values.end());
        if (input.presence != ir::no_id) row.presence = input.presence;
    }
    if (map.function) {
        row.values = call(*map.function, as_span(row.values), as_span(node.inputs).subspan(map.arity));
    } else {
        row.values.erase(row.values.begin(), row.values.begin() + static_cast<std::ptrdiff_t>(map.first_fiber));
        row.values.resize(node.types.size());
    }
    return row;
}

FusedElement Fuser::expand(const Node& node, const Filter& filter, const Position& at) {
    FusedElement row = visit(*node.inputs[0], at);
    const Id passes = call(*filter.predicate, as_span(row.values), as_span(node.inputs).subspan(1))[0];
    row.presence = row.presence == ir::no_id ? passes : graph_.branch(row.presence, passes, graph_.literal(false));
    return row;
}

FusedElement Fuser::expand(const Node& node, const Window& window, const Position& at) {
    const bool starts_on_device = node.inputs.size() > 1;
    if (!window.is_shifted) return visit(*node.inputs[0], at);
    const Id start = starts_on_device ? visit_scalar(*node.inputs[1]).values[0] : graph_.constant(window.start);
    const bool is_unit = window.step == 1 || window.step == -1;
    const Id distance = is_unit ? at.index : graph_.binary(Op::multiply, at.index, graph_.constant(window.step));
    Position inner{graph_.binary(window.step == -1 ? Op::subtract : Op::add, start, distance), Walk::scattered};
    if (!starts_on_device && (at.walk == Walk::fixed || (at.walk == Walk::in_order && window.step == 1))) {
        inner = {inner.index, at.walk, window.start + window.step * at.offset, true};
    }
    return visit(*node.inputs[0], inner);
}

FusedElement Fuser::expand(const Node& node, const Strided& view, const Position& at) {
    depends_on_integers_ = true;
    return visit(*node.inputs[0], {locator_.source_of(at.index, view, *node.inputs[0]), Walk::scattered});
}

FusedElement Fuser::expand(const Node& node, const Concat& /*concat*/, const Position& at) {
    const Id split = length_of(*node.inputs[0]);
    const Id is_first = graph_.binary(Op::less, at.index, split);
    FusedElement row = visit(*node.inputs[0], {at.index, Walk::scattered});
    const FusedElement second = visit(*node.inputs[1], {graph_.binary(Op::subtract, at.index, split), Walk::scattered});
    for (std::size_t k = 0; k < row.values.size(); ++k)
        row.values[k] = graph_.branch(is_first, row.values[k], second.values[k]);
    return row;
}

FusedElement Fuser::expand(const Node& node, const Barrier& /*barrier*/, const Position& at) {
    return read_unstored(node, at);
}

// Only to be measured or explained: what runs is the graph of each part.
FusedElement Fuser::expand(const Node& node, const Sharded& /*sharded*/, const Position& at) {
    return read_unstored(node, at);
}

// What is fetched starts at the first element that is read, so the kernel sees no shift.
FusedElement Fuser::expand(const Node& node, const Borrowed& /*borrowed*/, const Position& at) {
    return read_unstored(node, {at.index, at.walk, at.offset, false});
}

FusedElement Fuser::read_unstored(const Node& node, const Position& at) {
    FusedElement row;
    for (std::size_t k = 0; k < node.types.size(); ++k) {
        row.values.push_back(read({.origin = &node, .origin_fiber = k}, node.types[k], at));
    }
    return row;
}

FusedElement Fuser::expand(const Node& node, const Survivors& /*survivors*/, const Position& at) {
    return {{read({.origin = node.inputs[0].get(), .origin_fiber = Source::count_fiber}, Type::i64, at)}};
}

std::int64_t Fuser::repeats() const {
    std::unordered_set<const Node*> seen;
    return std::ranges::count_if(visits_, [&](const Visit& earlier) {
        return !earlier.node->inputs.empty() && earlier.node->as<Barrier>() == nullptr &&
               !seen.insert(earlier.node).second;
    });
}

std::optional<Source> Fuser::copied_source(Id value) const {
    const ir::Node& node = graph_[value];
    if ((node.op != Op::stream && node.op != Op::uniform) || node.tag != 0 || node.spacing().stride() > 1)
        return std::nullopt;
    return slots_[node.slot()].source;
}

void Fuser::finish(ir::Kernel&& kernel, Stage& stage) {
    locator_.finish(kernel.traversal, stage.grid);
    kernel.prefers_scalars = kernel.prefers_scalars || prefers_scalars_;
    kernel.rounds_each_operation = rounds_each_operation_;
    ir::Arguments arguments = ir::extract_kernel(graph_, kernel);
    stage.constants = std::move(arguments.constants);
    for (const Id slot : arguments.slots) stage.sources.push_back(slots_[slot].source);
    stage.buffer_count = stage.sources.size();
    Origins origins{std::vector<const void*>(stage.constants.size()), depends_on_integers_ || ranges_.has_been_asked()};
    for (const auto& [id, origin] : copied_constants_) {
        if (graph_.extracted_as(id) != ir::no_id) origins.copied[kernel.nodes[graph_.extracted_as(id)].slot()] = origin;
    }
    stage.origins = std::make_shared<Origins>(std::move(origins));
    stage.kernel = ir::SharedKernel(std::move(kernel));
    if (!timeline::is_on()) return;
    stage.fused = std::make_shared<Fused>();
    for (const Visit& visit : visits_) stage.fused->uses.push_back({visit.node, visit.walk, visit.offset});
}

} // namespace clcoll::detail::graph
