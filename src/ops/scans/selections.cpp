// The algorithms that place elements by counting.

#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "exec/store.hpp"
#include "graph/build.hpp"
#include "ops/in_parts.hpp"
#include "ops/scans/scanning.hpp"
#include "ops/scans/scans.hpp"
#include "ops/sorts/ordering.hpp"
#include "skeletons/compact/compact.hpp"

#include <clcoll/errors.hpp>

#include <array>
#include <utility>

namespace clcoll::detail {

using namespace ops;

namespace {

std::pair<NodePtr, NodePtr> partition_by_compacting(const NodePtr& input, const Callback& test) {
    const NodePtr tested = within_limits(map_rows(&test.site, {input}, 1 + input->types.size(), [&](RowView x) {
        const Row passes = invoke(test, {x}, 1);
        return joined({as_span(passes), x});
    }));
    const graph::Stage stage = graph::plan_partition(*tested);
    const BoundStage bound(*tested, stage);
    const auto [passed, failed] = skeletons::partition(*input->engine, bound.job());
    const auto side = [&](const skeletons::Compacted& kept) {
        return array_of(*input, kept.values, {kept.bound, graph::stored_scalar(input->engine, {kept.count})});
    };
    return {side(passed), side(failed)};
}

} // namespace

// Both sides come from one test of each element, so none is lost to a test that rounds differently in two kernels.
std::pair<NodePtr, NodePtr> partition(NodePtr input, const Callback& test) {
    if (graph::team_of(*input) != nullptr) {
        NodePtr failed;
        NodePtr passed = split::collected("partition", {input}, [&](auto in) {
            auto sides = partition(in[0], test);
            failed = sides.second;
            return sides.first;
        });
        return {std::move(passed), split::common_result(input->engine, failed, "partition")};
    }
    input = with_room_for(std::move(input), 2);
    if (!input->is_filtered() && skeletons::can_partition(*input->engine, graph::element_bytes(*input)))
        return partition_by_compacting(input, test);
    const Type type = graph::position_type(*input);
    const Accumulator counts(nullptr, std::array{type, type});
    const NodePtr sided = map_rows(&test.site, {input}, 2 + input->types.size(), [&](RowView x) {
        const Value passes = invoke(test, {x}, 1)[0];
        return joined(
            {std::array{calc.convert(type, passes), calc.convert(type, calc.unary(Op::logical_not, passes))}, x});
    });
    const auto make_side = [&] {
        return std::pair(fresh_array(*input, as_span(input->types), input->length.bound), count_from_last(*input));
    };
    std::array sides{make_side(), make_side()};
    scan_with_stores(sided, counts, [&](const Scanned& at) {
        for (std::size_t side = 0; side < 2; ++side) {
            if (decide(at.own[side])) store_row(sides[side].first, at.before[side], at.rest);
            if (decide(is_last(input, at.position)))
                store_row(sides[side].second, calc.literal(0), at.after.subspan(side, 1));
        }
    });
    return {with_count(sides[0].first, sides[0].second), with_count(sides[1].first, sides[1].second)};
}

NodePtr unique(NodePtr input, const Callback& are_equal) {
    if (graph::team_of(*input) != nullptr)
        return split::collected("unique", {input}, [&](auto in) { return unique(in[0], are_equal); });
    input = positioned(std::move(input));
    const std::size_t width = input->types.size();
    const NodePtr indexed = make_indexed(input);
    FunctionPtr differs = trace_rows(&are_equal.site, as_span(indexed->types), 1, [&](RowView x) {
        if (!decide(x.back())) return Row{calc.literal(true)};
        const Row previous = read_previous(input, x.back());
        return Row{calc.unary(Op::logical_not, invoke(are_equal, {as_span(previous), x.first(width)}, 1)[0])};
    });
    return store(make_pick(make_filter(indexed, std::move(differs)), 0, width));
}

// Each result finds its element by a search among the running totals. A first search, for each stretch of results,
// leaves it few to choose from.
NodePtr flat_map(NodePtr input, const Callback& count, const Callback& element, std::size_t result_count) {
    if (graph::team_of(*input) != nullptr)
        return split::collected("flat_map", {input},
                                [&](auto in) { return flat_map(in[0], count, element, result_count); });
    static constexpr int stretch_shift = 7;
    static constexpr std::int64_t too_many = std::int64_t{1} << 61;
    input = positioned(std::move(input));
    const auto add_up_to_limit = [](const Value* both, Value* sum) {
        *sum = calc.binary(Op::min, calc.binary(Op::add, both[0], both[1]), too_many);
    };
    static LambdaSite site;
    static constexpr std::array joins{Op::add};
    const Combiner add{{site, Body(add_up_to_limit)}, joins, true};
    const NodePtr counts = map_rows(&count.site, {make_indexed(input)}, 1, [&](RowView x) {
        const Value n = invoke(count, {x.first(x.size() - 1)}, 1)[0];
        const Value valid =
            require(*input, calc.binary(Op::greater_equal, n, 0), n, ir::Failure::negative_count, {x.back(), n});
        return Row{calc.binary(Op::min, calc.binary(Op::max, valid, 0), too_many)};
    });
    const NodePtr ends = scan_terms(counts, {add, nullptr});

    const NodePtr last = map_positions(nullptr, *input, {1, nullptr}, 1, [&](Value /*position*/) {
        const Value n = traced_length(ends);
        return decide(n) ? read_previous(ends, n) : Row{calc.literal(std::int64_t{0})};
    });
    const std::int64_t total = read_number(last);
    if (total == too_many) throw OutOfMemory("flat_map: the counts add up to more elements than any device can hold");

    const Order ascending;
    const auto owner_of = [&](Value position, Value from, Value to) {
        return search_between(ends, from, to, {&position, 1}, ascending, true);
    };
    const NodePtr owners =
        store(map_positions(nullptr, *input, {(total >> stretch_shift) + 2, nullptr}, 1, [&](Value stretch) {
            return Row{owner_of(calc.binary(Op::shift_left, stretch, stretch_shift), known(std::int64_t{0}),
                                traced_length(ends))};
        }));
    return store(map_positions(&element.site, *input, {total, nullptr}, result_count, [&](Value position) {
        const Value stretch = calc.binary(Op::shift_right, position, stretch_shift);
        const Value from = read_row(owners, stretch)[0];
        const Value owner = owner_of(position, from, read_row(owners, calc.binary(Op::add, stretch, 1))[0]);
        const Value start = calc.select(calc.convert(Type::boolean, owner), read_previous(ends, owner)[0],
                                        calc.literal(std::int64_t{0}));
        const Row x = read_row(input, owner);
        return invoke(element, {as_span(x), std::array{calc.binary(Op::subtract, position, start)}}, result_count);
    }));
}

} // namespace clcoll::detail
