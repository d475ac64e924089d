// A stencil is a view that reads its input around its own coordinates. Each boundary rule stands beside the plain
// offset, and a kernel that knows it is away from the edges drops it. So does a read from local memory, where a stencil
// has enough taps to gain by that.

#include "exec/arrays.hpp"
#include "exec/store.hpp"
#include "graph/build.hpp"
#include "ops/axes/coordinates.hpp"
#include "ops/in_parts.hpp"
#include "skeletons/grid/halos.hpp"
#include "trace/tracer.hpp"

#include <clcoll/errors.hpp>

#include <fmt/core.h>

#include <limits>
#include <memory>

namespace clcoll::detail {

using namespace ops;

/// The neighbours that a stencil's function reads.
class Taps {
public:
    void add(RowView offsets) {
        std::array<std::uint64_t, 3> plain{};
        for (std::size_t axis = 0; axis < offsets.size(); ++axis) {
            is_traced_[axis] = is_traced_[axis] || offsets[axis].trace != 0;
            plain[axis] = offsets[axis].trace == 0 ? offsets[axis].bits : 0;
        }
        plain_.push_back(plain);
    }

    /// In a loop, a traced offset is taken to go through the whole width.
    skeletons::Neighbourhood around(const graph::Node& input, std::int64_t radius, bool has_loops) {
        std::ranges::sort(plain_);
        const std::int64_t distinct = std::ranges::unique(plain_).begin() - plain_.begin();
        skeletons::Neighbourhood reads{radius, distinct, false, graph::element_bytes(input)};
        for (const bool is_traced : is_traced_) {
            if (!is_traced || !has_loops) continue;
            reads.taps = std::min(reads.taps * (2 * radius + 1), most);
            reads.is_looped = true;
        }
        return reads;
    }

private:
    static constexpr std::int64_t most = 1 << 20;

    SmallVector<std::array<std::uint64_t, 3>, 32> plain_;
    std::array<bool, 3> is_traced_{};
};

class Surroundings {
public:
    /// With a `first_row`, the positions are some rows of the whole, and the input has `radius` more on either side.
    Surroundings(const Shaped& input, std::int64_t radius, Boundary boundary, const Site& at,
                 std::optional<std::int64_t> first_row, const ir::Halo& halo, Taps& taps)
        : input_(input), radius_(radius), boundary_(boundary), at_(at), first_row_(first_row), halo_(halo),
          taps_(taps) {
        // A cell of the halo has coordinates beyond the edges, as a traced offset may give.
        if (halo.width > 0) cached_ = read_at(Row(rank(), calc.literal(std::int64_t{0})));
    }

    Value coordinate(std::int64_t axis) const {
        const std::size_t k = checked_axis("index", input_.extents, axis, rank());
        return k == 0 && first_row_ ? calc.binary(Op::add, at_.coordinates[0], known(*first_row_)) : at_.coordinates[k];
    }

    Row read(const Value* unchecked) const {
        Row offsets;
        for (std::size_t axis = 0; axis < rank(); ++axis) offsets.push_back(checked(unchecked[axis], axis));
        taps_.add(as_span(offsets));
        Row element = read_at(offsets);
        if (halo_.width == 0) return element;
        tracing::Tracer& tracer = tracing::running_tracer();
        const ir::Id distance = tracer.node_of(cells_to(offsets), Type::i32);
        for (std::size_t k = 0; k < element.size(); ++k) {
            const Type type = element[k].type;
            const ir::Node neighbour{
                Op::neighbour, type, static_cast<std::uint16_t>(k), {distance, tracer.node_of(cached_[k], type), 0}};
            element[k] = calc.select(at_.has_halo, tracer.value_of(tracer.add(neighbour)), element[k]);
        }
        return element;
    }

private:
    std::size_t rank() const { return input_.extents.size(); }

    Value cells_to(const Row& offsets) const {
        std::int64_t plain = 0;
        std::optional<Value> traced;
        for (std::size_t axis = 0; axis < rank(); ++axis) {
            const std::int64_t pitch = halo_.pitch(static_cast<std::int64_t>(rank() - 1 - axis));
            if (offsets[axis].trace == 0) {
                plain += from_bits<std::int64_t>(offsets[axis].bits) * pitch;
                continue;
            }
            const Value cells = calc.binary(Op::multiply, calc.convert(Type::i32, offsets[axis]), pitch);
            traced = traced ? calc.binary(Op::add, *traced, cells) : cells;
        }
        return traced ? calc.binary(Op::add, *traced, plain) : calc.number(Type::i32, plain);
    }

    Row read_at(const Row& offsets) const {
        Row coordinates;
        std::optional<Value> is_within;
        for (std::size_t axis = 0; axis < rank(); ++axis) {
            const Value offset = offsets[axis];
            coordinates.push_back(at_.coordinates[axis]);
            if (axis == 0 && first_row_) {
                coordinates[0] = calc.binary(Op::add, coordinates[0],
                                             literal_if_plain(calc.binary(Op::add, offset, known(radius_))));
                continue;
            }
            if (offset.trace == 0 && offset.bits == 0) continue;
            const Value plain = calc.binary(Op::add, at_.coordinates[axis], literal_if_plain(offset));
            const Value bounded = within_edges(plain, offset, axis);
            coordinates.back() = calc.select(at_.is_inside, plain, bounded);
            if (boundary_ != Boundary::zero) continue;
            const Value stays = calc.binary(Op::equal, plain, bounded);
            is_within = is_within ? calc.binary(Op::bit_and, *is_within, stays) : stays;
        }
        Row element = read_row(input_.node, position_at(as_span(coordinates), at_.extents));
        if (!is_within) return element;
        for (Value& value : element)
            value = calc.select(calc.binary(Op::bit_or, at_.is_inside, *is_within), value, calc.number(value.type, 0));
        return element;
    }

    /// A plain offset is part of the kernel's text, so that neighbouring elements can share their loads.
    static Value literal_if_plain(Value offset) { return offset.trace == 0 ? baked(offset) : offset; }

    Value checked(Value offset, std::size_t axis) const {
        if (offset.trace == 0) {
            const auto plain = from_bits<std::int64_t>(offset.bits);
            if (plain >= -radius_ && plain <= radius_) return offset;
            throw UsageError(
                fmt::format("stencil: the offset {} along axis {} is beyond the radius {}", plain, axis, radius_));
        }
        const Value shifted = calc.convert(Type::u64, calc.binary(Op::add, offset, known(radius_)));
        return require(*input_.node, calc.binary(Op::less, shifted, known(2 * radius_ + 1)), offset,
                       ir::Failure::beyond_radius, {offset, known(radius_), calc.literal(axis)});
    }

    /// Only a radius that reaches past the far edge too needs a division.
    Value within_edges(Value x, Value offset, std::size_t axis) const {
        const bool may_fall = offset.trace != 0 || from_bits<std::int64_t>(offset.bits) < 0;
        const bool may_rise = offset.trace != 0 || !may_fall;
        const bool goes_round = radius_ >= input_.extents[axis];
        const Value n = at_.extents[axis];
        if (boundary_ == Boundary::wrap) {
            if (goes_round) x = calc.binary(Op::modulo, x, n);
            if (may_fall) x = calc.select(calc.binary(Op::less, x, 0), calc.binary(Op::add, x, n), x);
            return may_rise ? calc.select(calc.binary(Op::less, x, n), x, calc.binary(Op::subtract, x, n)) : x;
        }
        const Value last = calc.binary(Op::subtract, n, 1);
        if (boundary_ == Boundary::mirror) {
            const Value period = calc.binary(Op::add, last, last);
            if (may_fall) x = calc.unary(Op::abs, x);
            if (goes_round) x = calc.binary(Op::modulo, x, calc.binary(Op::max, period, 1));
            return may_rise || goes_round ? calc.binary(Op::min, x, calc.binary(Op::subtract, period, x)) : x;
        }
        if (may_fall) x = calc.binary(Op::max, x, 0);
        return may_rise ? calc.binary(Op::min, x, last) : x;
    }

    const Shaped& input_;
    std::int64_t radius_;
    Boundary boundary_;
    const Site& at_;
    std::optional<std::int64_t> first_row_;
    ir::Halo halo_;
    Taps& taps_;
    Row cached_;
};

void read_neighbour(const Surroundings& around, const Value* offsets, Value* element) {
    std::ranges::copy(around.read(offsets), element);
}

Value coordinate_of(const Surroundings& around, std::int64_t axis) { return around.coordinate(axis); }

NodePtr make_stencil(Shaped input, std::int64_t radius, Boundary boundary, LambdaSite& site, std::size_t result_count,
                     const std::function<void(const Surroundings&, Value*)>& body) {
    if (radius < 0 || radius > std::numeric_limits<std::int32_t>::max())
        throw UsageError(fmt::format("stencil: the radius must be from 0 to 2^31 - 1, but is {}", radius));
    if (input.extents.size() > 3)
        throw UsageError(
            fmt::format("stencil: there may be up to three axes, but the shape is {}", text_of(input.extents)));
    input.node = flat_node(input);
    const auto over = [&](const Shaped& table, const Extents& positions, std::optional<std::int64_t> first_row) {
        const graph::EnginePtr& engine = table.node->engine;
        // Not on the stack, where a change during a trace would be taken for a side effect.
        const auto taps = std::make_unique<Taps>();
        const auto trace = [&](const graph::Reach& reach, const ir::Halo& halo) {
            return map_coordinates(&site, engine, positions, reach, result_count, [&](const Site& at) {
                Row results(result_count);
                body(Surroundings(table, radius, boundary, at, first_row, halo, *taps), results.data());
                return results;
            });
        };
        NodePtr direct = trace({radius}, {});
        // Filling a halo would compute, and so check, elements that no one reads. A team's members may be CPUs.
        if (table.node->estimate.can_fail || engine->team() != nullptr) return direct;
        const skeletons::Neighbourhood reads = taps->around(*table.node, radius, direct->estimate.has_loops);
        const ir::Halo halo = skeletons::choose_halo(*engine, positions, reads);
        if (halo.width == 0) return direct;
        return trace({radius, halo.width, skeletons::share_of_local_memory(*engine, halo, reads.element_bytes)}, halo);
    };
    if (graph::team_of(*input.node) == nullptr || input.node->length.bound == 0 ||
        radius > ops::in_parts::widest_halo) {
        if (input.node->estimate.has_stencil)
            input.node = graph::barrier(within_limits(input.node),
                                        "it has a stencil, which another would compute at each of its offsets");
        return over(input, input.extents, std::nullopt);
    }
    // A first trace, on a stand-in for the input, shows what else the function reads.
    const NodePtr stand_in = fresh_array(*input.node, as_span(input.node->types), 0);
    const NodePtr traced = over({stand_in, input.extents}, input.extents, std::nullopt);
    const auto over_rows = [&](NodePtr extended, std::int64_t first_row, std::int64_t rows) {
        Extents own;
        for (const std::int64_t extent : input.extents) own.push_back(own.size() == 0 ? rows : extent);
        return over({std::move(extended), input.extents}, own, first_row);
    };
    return ops::in_parts::stencil(input, radius, boundary, as_span(traced->inputs).subspan(1), over_rows);
}

} // namespace clcoll::detail
