#include "ops/axes/coordinates.hpp"

#include "exec/arrays.hpp"
#include "graph/build.hpp"
#include "trace/tracer.hpp"

#include <clcoll/errors.hpp>

#include <fmt/format.h>

namespace clcoll::detail {

namespace ops {
namespace {

constexpr std::array<std::int64_t, 3> last_two_exchanged{0, 2, 1};

} // namespace

std::string text_of(const Extents& extents) { return fmt::format("({})", fmt::join(extents, ", ")); }

std::size_t checked_axis(const char* operation, const Extents& extents, std::int64_t axis, std::size_t count) {
    const auto n = static_cast<std::int64_t>(count);
    if (axis < -n || axis >= n)
        throw UsageError(fmt::format("{}: axis {} is out of range for shape {}", operation, axis, text_of(extents)));
    return static_cast<std::size_t>(axis < 0 ? axis + n : axis);
}

void ThreeAxes::require_elements(const char* operation, const Extents& extents) const {
    if (n == 0 && outer > 0 && inner > 0)
        throw UsageError(fmt::format("{}: the lines along axis {} of shape {} are empty, and so have no value",
                                     operation, axis, text_of(extents)));
}

NodePtr flat_node(Shaped& input) {
    NodePtr node = std::move(input.node);
    if (!node->is_filtered() && !node->length.count) return node;
    const graph::Length length{count_elements("shape", input.extents), nullptr};
    if (node->as<graph::Stored>() != nullptr && !node->is_filtered()) return array_of(*node, fibers_of(node), length);
    return truncated(positioned(std::move(node)), length);
}

NodePtr map_coordinates(LambdaSite* site, const graph::EnginePtr& engine, const Extents& extents,
                        const graph::Reach& reach, std::size_t result_count, const std::function<Row(const Site&)>& f) {
    const std::size_t rank = extents.size();
    return map_rows(site, {graph::coordinates(engine, extents, reach)}, result_count,
                    [&](RowView in) { return f({in.first(rank), in.subspan(rank, rank), in[2 * rank], in.back()}); });
}

Value position_at(RowView coordinates, RowView extents) {
    Value position = coordinates[0];
    for (std::size_t k = 1; k < coordinates.size(); ++k) {
        const bool is_known = position.trace == 0 && extents[k].trace == 0 && coordinates[k].trace == 0;
        position = is_known ? known(position.bits * extents[k].bits + coordinates[k].bits)
                            : compute(Op::place, Type::i64, position, extents[k], coordinates[k]);
        position.type = Type::i64;
    }
    return position;
}

Shaped transposed_into_rows(const NodePtr& input, const ThreeAxes& axes) {
    return permute({input, Shape<3>{axes.outer, axes.n, axes.inner}}, last_two_exchanged);
}

NodePtr transposed_back(NodePtr rows, const ThreeAxes& axes) {
    if (axes.inner == 1) return rows;
    return store(permute({std::move(rows), Shape<3>{axes.outer, axes.inner, axes.n}}, last_two_exchanged).node);
}

Row known_extents(const Extents& extents) {
    Row row;
    for (const std::int64_t extent : extents) row.push_back(known(extent));
    return row;
}

} // namespace ops

NodePtr generate(const Extents& extents, const Callback& element, std::size_t result_count, const NodePtr& like) {
    count_elements("generate", extents);
    return ops::map_coordinates(
        &element.site, like ? like->engine : clcoll_engine(Context::current()), extents, {}, result_count,
        [&](const ops::Site& at) { return exec::invoke(element, {at.coordinates}, result_count); });
}

Value checked_position(const NodePtr& node, const Extents& extents, const Value* coordinates) {
    using namespace ops;
    tracing::Tracer& tracer = tracing::running_tracer();
    Row valid;
    Row limits;
    for (std::size_t k = 0; k < extents.size(); ++k) {
        limits.push_back(
            tracer.value_of(tracer.node_of(known(extents[k]), Type::i64))); // One argument for all its uses.
        const Value is_valid = calc.binary(Op::less, calc.convert(Type::u64, coordinates[k]), limits[k]);
        valid.push_back(require(*node, is_valid, coordinates[k], ir::Failure::bad_coordinate,
                                {coordinates[k], limits[k], calc.literal(k)}));
    }
    return position_at(as_span(valid), as_span(limits));
}

std::int64_t plain_position(const Extents& extents, const std::int64_t* coordinates) {
    std::int64_t position = 0;
    for (std::size_t k = 0; k < extents.size(); ++k) {
        if (coordinates[k] < 0 || coordinates[k] >= extents[k]) {
            if (current_tracer() != nullptr) return -1;
            ir::throw_failure(ir::Failure::bad_coordinate, coordinates[k], extents[k], static_cast<std::int64_t>(k));
        }
        position = position * extents[k] + coordinates[k];
    }
    return position;
}

} // namespace clcoll::detail
