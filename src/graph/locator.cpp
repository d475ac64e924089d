#include "graph/locator.hpp"

#include "graph/strides.hpp"
#include "ir/division.hpp"

#include <algorithm>
#include <utility>

namespace clcoll::detail::graph {

using ir::Id;
using ir::IdList;

namespace {

/// A tile that is turned in local memory would be mostly empty along a shorter axis.
constexpr std::int64_t shortest_transposed_axis = 16;

} // namespace

void Locator::clear() {
    places_.clear();
    lines_.clear();
    shared_constants_.clear();
    varies_.clear();
    offered_ = -1;
    is_grid_ = false;
    own_extents_.clear();
    cached_ = {};
}

void Locator::start_grid(std::span<const std::int64_t> extents) {
    is_grid_ = true;
    grid_ = {};
    read_axis_ = ir::last_axis;
    std::ranges::copy_backward(extents, grid_.extents.end());
    ranges_.set_grid(grid_.extents);
    own_extents_.assign(extents.begin(), extents.end());
    own_.clear();
    for (std::size_t k = ir::grid_axes - extents.size(); k < ir::grid_axes; ++k) own_.push_back(axis(k));
}

void Locator::fold_along(std::span<const std::int64_t> extents, std::size_t folded) {
    const std::span<const std::int64_t> outer = extents.first(folded);
    const std::span<const std::int64_t> inner = extents.subspan(folded + 1);
    const bool is_row = product_of(inner) == 1;
    folded_ = folded;
    grid_ = {{1, product_of(outer), extents[folded], product_of(inner)}};
    if (is_row) std::ranges::rotate(grid_.extents, grid_.extents.end() - 1);
    ranges_.set_grid(grid_.extents);
    own_extents_.assign(extents.begin(), extents.end());
    own_ = divided(axis(is_row ? 2 : 1), outer);
    own_.push_back(axis(is_row ? 3 : 2));
    for (const Id id : divided(is_row ? graph_.literal(std::int64_t{0}) : axis(3), inner)) own_.push_back(id);
}

const Locator::Place* Locator::place_of(Id flat) const {
    const auto found = std::ranges::find(places_, flat, &Place::flat);
    return found != places_.end() ? &*found : nullptr;
}

bool Locator::has_value(Id id, std::int64_t value) const {
    return graph_[id].is_known() && from_bits<std::int64_t>(graph_[id].bits()) == value;
}

IdList Locator::remembered(Id position, std::span<const std::int64_t> extents) const {
    IdList coordinates(extents.size());
    for (std::size_t k = extents.size(); k-- > 1;) {
        const Place* place = place_of(position);
        if (place == nullptr || !has_value(place->extent, extents[k])) return {};
        coordinates[k] = place->coordinate;
        position = place->outer;
    }
    coordinates[0] = position;
    return coordinates;
}

IdList Locator::divided(Id position, std::span<const std::int64_t> extents) {
    IdList coordinates(extents.size());
    for (std::size_t k = extents.size(); k-- > 0;) {
        const Id extent = graph_.constant(extents[k]);
        const Id outer = k > 0
                             ? ir::divide_by_multiplying(graph_, position, extents[k], product_of(extents.first(k + 1)))
                             : ir::no_id;
        const Id rest =
            k > 0 ? graph_.binary(Op::subtract, position, graph_.binary(Op::multiply, outer, extent)) : position;
        coordinates[k] = extents.size() == 1
                             ? rest
                             : graph_.add({Op::within, Type::i64, 0, {rest, graph_.literal(std::int64_t{0}), extent}});
        position = outer;
    }
    return coordinates;
}

IdList Locator::coordinates_of(Id position, const ExtentList& extents, bool gains_by_grid) {
    const bool is_own = graph_[position].op == Op::index;
    if (is_own && gains_by_grid && own_extents_.empty() && product_of(as_span(extents)) == offered_)
        start_grid(as_span(extents));
    const IdList known = is_own && own_extents_ == extents ? own_ : remembered(position, as_span(extents));
    return known.empty() ? divided(position, as_span(extents)) : known;
}

/// Shifted views of one array then share most of their arithmetic, and equal ones their loads.
Id Locator::shared_constant(const Node& array, std::size_t purpose, std::int64_t value) {
    for (const SharedConstant& known : shared_constants_) {
        if (known.array == &array && known.purpose == purpose && has_value(known.id, value)) return known.id;
    }
    return shared_constants_.emplace_back(SharedConstant{&array, purpose, graph_.constant(value)}).id;
}

Id Locator::source_of(Id position, const Strided& view, const Node& input) {
    const IdList coordinates = coordinates_of(position, view.extents, view.extents.size() > 1);
    const auto scaled = [&](std::size_t axis, std::int64_t step) {
        return step == 1 ? coordinates[axis] : graph_.binary(Op::multiply, coordinates[axis], graph_.constant(step));
    };
    Id source = ir::no_id;
    for (std::size_t k = 0; const auto& [axis, start, step] : axis_sources(view)) {
        Id coordinate = axis ? scaled(*axis, step) : graph_.constant(start);
        if (axis && start != 0) coordinate = graph_.binary(Op::add, coordinate, shared_constant(input, 2 * k, start));
        const Id extent = shared_constant(input, 2 * k + 1, view.base[k]);
        source = k++ == 0 ? coordinate : lower_place({Op::place, Type::i64, 0, {source, extent, coordinate}});
    }
    if (source == ir::no_id) {
        source = graph_.constant(view.offset);
        for (std::size_t k = 0; k < coordinates.size(); ++k)
            source = graph_.binary(Op::add, source, scaled(k, view.strides[k]));
    }
    if (graph_[position].op == Op::index && own_extents_ == view.extents) note_if_of_line(source, view);
    return source;
}

void Locator::note_if_of_line(Id source, const Strided& view) {
    const std::size_t rank = view.extents.size();
    for (std::size_t k = 0; k < rank; ++k) {
        if (!only_repeats_along(view, k) || (!is_grid_ && k != folded_)) continue;
        const std::size_t axis = is_grid_ ? ir::grid_axes - rank + k : graph_[own_[k]].slot();
        lines_.emplace_back(source, static_cast<std::uint8_t>(axis + 1));
    }
}

IdList Locator::locate(Id position, const Coordinates& wanted) {
    const std::span<const std::int64_t> extents = as_span(wanted.extents);
    IdList fibers = coordinates_of(position, wanted.extents, extents.size() > 1 || wanted.reach.radius > 0);
    const bool is_given = graph_[position].op == Op::index && own_extents_ == wanted.extents;
    for (const std::int64_t extent : extents) fibers.push_back(graph_.constant(extent));
    const bool knows_inside = is_given && is_grid_;
    if (knows_inside) grid_.radius = std::max(grid_.radius, wanted.reach.radius);
    fibers.push_back(knows_inside ? graph_.leaf(Op::inside, Type::boolean) : graph_.literal(false));
    fibers.push_back(graph_.literal(knows_inside && takes_local_memory(wanted.reach)));
    return fibers;
}

/// Stencils share one block, and so one radius.
bool Locator::takes_local_memory(const Reach& reach) {
    const bool fits = cached_.local_share + reach.local_share <= 1;
    if (reach.halo == 0 || !fits || (cached_.halo > 0 && cached_.radius != reach.radius)) return false;
    cached_ = {reach.radius, reach.halo, cached_.local_share + reach.local_share};
    return true;
}

Id Locator::lower_place(const ir::Node& place) {
    const auto [outer, extent, coordinate] = place.words;
    const Id flat = graph_.binary(Op::add, graph_.binary(Op::multiply, outer, extent), coordinate);
    if (place_of(flat) == nullptr) places_.push_back({flat, outer, extent, coordinate});
    return flat;
}

ir::Tap Locator::tap_at(Id position) {
    ir::Tap tap = tap_along_row(position);
    const auto line = std::ranges::find(lines_, position, &std::pair<Id, std::uint8_t>::first);
    if (line != lines_.end()) tap.line_axis = line->second;
    return tap;
}

ir::Tap Locator::tap_along_row(Id position) {
    if (!is_grid_) return {};
    const Place* place = place_of(position);
    ir::Tap tap{.is_tap = true};
    ir::Node column = graph_[place != nullptr ? place->coordinate : position];
    if (column.op == Op::select && graph_[column.words[0]].op == Op::inside) {
        tap.only_inside = true;
        column = graph_[column.words[1]];
    }
    if (column.op == Op::add && graph_[column.words[1]].is_known()) {
        const ir::Node& distance = graph_[column.words[1]];
        tap.distance = static_cast<std::int8_t>(distance.bits());
        tap.is_tap = distance.op == Op::literal && has_value(column.words[1], tap.distance);
        column = graph_[column.words[0]];
    }
    if (column.op != Op::axis) return {};
    const std::int64_t columns = grid_.extents[ir::last_axis];
    if (column.slot() != ir::last_axis) {
        const bool is_worth_turning =
            place != nullptr && std::min(columns, grid_.extents[column.slot()]) >= shortest_transposed_axis;
        if (is_worth_turning) read_axis_ = column.slot();
        return {};
    }
    // The row must not change along the grid's, as it does on a diagonal.
    const bool has_one_row =
        place == nullptr || (has_value(place->extent, columns) && !depends_on_column(place->outer));
    return tap.is_tap && has_one_row ? tap : ir::Tap{};
}

bool Locator::depends_on_column(Id id) {
    while (varies_.size() <= id) {
        const ir::Node& node = graph_[static_cast<Id>(varies_.size())];
        const bool is_same = node.is_known() || node.op == Op::inside || node.op == Op::uniform ||
                             (node.op == Op::axis && node.slot() != ir::last_axis);
        const bool varies =
            node.operands().empty()
                ? !is_same
                : std::ranges::any_of(node.operands(), [this](Id operand) { return varies_[operand] != 0; });
        varies_.push_back(varies ? 1 : 0);
    }
    return varies_[id] != 0;
}

void Locator::finish(ir::Traversal& traversal, ir::Grid& grid) const {
    if (own_extents_.empty()) return;
    grid = grid_;
    if (!is_grid_) return;
    traversal.is_grid = true;
    traversal.rank = static_cast<Id>(own_extents_.size());
    traversal.halo = static_cast<Id>(cached_.halo);
    grid.cached_radius = cached_.radius;
    traversal.read_axis = grid_.radius == 0 ? read_axis_ : ir::last_axis;
}

} // namespace clcoll::detail::graph
