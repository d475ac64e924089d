// A stencil is a view that reads its input around its own coordinates. Each boundary rule stands beside the plain
// offset, and a kernel that knows it is away from the edges drops it.

#include "base/text.hpp"
#include "exec/arrays.hpp"
#include "exec/coordinates.hpp"
#include "exec/store.hpp"
#include "plan/build.hpp"
#include "team/operations.hpp"

#include <clcoll/errors.hpp>

#include <limits>

namespace clcoll::detail {

using namespace exec;

class Surroundings {
public:
    /// With a `first_row`, the positions are some rows of the whole, and the input has `radius` more on either side.
    Surroundings(const Shaped& input, std::int64_t radius, Boundary boundary, const Site& at,
                 std::optional<std::int64_t> first_row)
        : input_(input), radius_(radius), boundary_(boundary), at_(at), first_row_(first_row) {}

    Value coordinate(std::int64_t axis) const {
        const std::size_t k = checked_axis("index", input_.extents, axis, rank());
        return k == 0 && first_row_ ? calc.binary(Op::add, at_.coordinates[0], known(*first_row_)) : at_.coordinates[k];
    }

    Row read(const Value* offsets) const {
        Row coordinates;
        std::optional<Value> is_within;
        for (std::size_t axis = 0; axis < rank(); ++axis) {
            const Value offset = offsets[axis];
            coordinates.push_back(at_.coordinates[axis]);
            if (axis == 0 && first_row_) {
                coordinates[0] =
                    calc.binary(Op::add, coordinates[0],
                                literal_if_plain(calc.binary(Op::add, checked(offset, 0), known(radius_))));
                continue;
            }
            if (offset.trace == 0 && offset.bits == 0) continue;
            const Value plain = calc.binary(Op::add, at_.coordinates[axis], literal_if_plain(checked(offset, axis)));
            const Value bounded = within_edges(plain, offset, axis);
            coordinates.back() = calc.select(at_.is_inside, plain, bounded);
            const Value stays = calc.binary(Op::equal, plain, bounded);
            is_within = is_within ? calc.binary(Op::bit_and, *is_within, stays) : stays;
        }
        Row element = read_row(input_.node, position_at(as_span(coordinates), at_.extents));
        if (boundary_ != Boundary::zero || !is_within) return element;
        for (Value& value : element)
            value = calc.select(calc.binary(Op::bit_or, at_.is_inside, *is_within), value, calc.number(value.type, 0));
        return element;
    }

private:
    std::size_t rank() const { return input_.extents.size(); }

    /// A plain offset is part of the kernel's text, so that neighbouring elements can share their loads.
    static Value literal_if_plain(Value offset) { return offset.trace == 0 ? baked(offset) : offset; }

    Value checked(Value offset, std::size_t axis) const {
        if (offset.trace == 0) {
            const auto plain = from_bits<std::int64_t>(offset.bits);
            if (plain >= -radius_ && plain <= radius_) return offset;
            throw UsageError(
                join("stencil: the offset ", plain, " along axis ", axis, " is beyond the radius ", radius_));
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
        const Value last = calc.binary(Op::subtract, n, 1);
        if (boundary_ == Boundary::wrap) {
            if (goes_round) x = calc.binary(Op::modulo, x, n);
            if (may_fall) x = calc.select(calc.binary(Op::less, x, 0), calc.binary(Op::add, x, n), x);
            return may_rise ? calc.select(calc.binary(Op::less, x, n), x, calc.binary(Op::subtract, x, n)) : x;
        }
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
};

void read_neighbour(const Surroundings& around, const Value* offsets, Value* element) {
    std::ranges::copy(around.read(offsets), element);
}

Value coordinate_of(const Surroundings& around, std::int64_t axis) { return around.coordinate(axis); }

NodePtr make_stencil(Shaped input, std::int64_t radius, Boundary boundary, LambdaSite& site, std::size_t result_count,
                     const std::function<void(const Surroundings&, Value*)>& body) {
    if (radius < 0 || radius > std::numeric_limits<std::int32_t>::max())
        throw UsageError(join("stencil: the radius must be from 0 to 2^31 - 1, but is ", radius));
    if (input.extents.size() > 3)
        throw UsageError(join("stencil: there may be up to three axes, but the shape is ", text_of(input.extents)));
    input.node = flat_node(input);
    const auto over = [&](const Shaped& table, const Extents& positions, std::optional<std::int64_t> first_row) {
        return map_coordinates(&site, table.node->engine, positions, radius, result_count, [&](const Site& at) {
            Row results(result_count);
            body(Surroundings(table, radius, boundary, at, first_row), results.data());
            return results;
        });
    };
    if (plan::team_of(*input.node) == nullptr || input.node->length.bound == 0 || radius > team::widest_halo) {
        if (input.node->footprint.has_stencil)
            input.node = plan::barrier(within_limits(input.node),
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
    return team::stencil(input, radius, boundary, as_span(traced->inputs).subspan(1), over_rows);
}

} // namespace clcoll::detail
