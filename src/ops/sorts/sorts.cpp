// Built-in orders go to the radix sort, one fiber of the key at a time. Comparators and short inputs go to the merge
// sort.

#include "ops/sorts/sorts.hpp"

#include "exec/arrays.hpp"
#include "exec/bound_stage.hpp"
#include "ops/folds/watching_calls.hpp"
#include "ops/in_parts.hpp"
#include "ops/sorts/ordering.hpp"
#include "skeletons/merge_sort/merge_sort.hpp"
#include "skeletons/radix_sort/radix_sort.hpp"
#include "skeletons/tuning.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace clcoll::detail {
namespace ops {
namespace {

/// A sort has its input, its output and one more copy.
constexpr std::int64_t copies_while_sorting = 3;

/// Sized twice, since storing a filtered input gives it a new length on the device.
NodePtr stored_for_sorting(NodePtr input) {
    const std::int64_t bytes = copies_while_sorting * graph::element_bytes(*input);
    return store(sized_to_fit(store(sized_to_fit(std::move(input), bytes)), bytes));
}

skeletons::RadixInput radix_input(const NodePtr& stored, array::FiberPtr keys, array::FiberPtr payload,
                                  Direction direction) {
    return {std::move(keys),      std::move(payload),
            std::nullopt,         stored->length.count ? fibers_of(stored->length.count)[0] : nullptr,
            stored->length.bound, direction};
}

/// Each fiber of the key is sorted in the order that the less significant ones left.
NodePtr radix_positions(const NodePtr& stored, std::size_t key_count, Direction direction) {
    NodePtr positions;
    for (std::size_t k = key_count; k-- > 0;) {
        NodePtr keys = make_pick(stored, k, 1);
        if (positions) keys = store(gather_rows(keys, positions));
        skeletons::RadixInput input =
            radix_input(stored, fibers_of(keys)[0], positions ? fibers_of(positions)[0] : nullptr, direction);
        if (!positions) input.positions = graph::position_type(*stored);
        positions = array_of(*stored, {skeletons::radix_sort(*stored->engine, input).payload}, stored->length);
    }
    return positions;
}

/// Gives the fibers from `first_wanted` on. With more than two fibers to move, they move once, by their positions.
NodePtr sorted_by_fields(NodePtr input, std::size_t key_count, std::size_t first_wanted, Direction direction) {
    if (is_sorted_in_one_launch(*input)) {
        const std::size_t width = input->types.size();
        return make_pick(merge_sorted(std::move(input), {direction}, false, key_count), first_wanted,
                         width - first_wanted);
    }
    const NodePtr stored = stored_for_sorting(std::move(input));
    const NodePtr wanted = make_pick(stored, first_wanted, stored->types.size() - first_wanted);
    array::FiberList distinct;
    SmallVector<std::size_t> places;
    for (const array::FiberPtr& fiber : fibers_of(stored)) {
        places.push_back(static_cast<std::size_t>(std::ranges::find(distinct, fiber) - distinct.begin()));
        if (places.back() == distinct.size()) distinct.push_back(fiber);
    }
    if (distinct.size() > 2) return store(gather_rows(wanted, radix_positions(stored, key_count, direction)));

    distinct.resize(2);
    for (std::size_t k = key_count; k-- > 0;) {
        array::FiberPtr& keys = distinct[places[k]];
        array::FiberPtr& payload = distinct[1 - places[k]];
        skeletons::RadixOutput output =
            skeletons::radix_sort(*stored->engine, radix_input(stored, keys, payload, direction));
        keys = std::move(output.keys);
        payload = std::move(output.payload);
    }
    array::FiberList fibers;
    for (const std::size_t place : as_span(places).subspan(first_wanted)) fibers.push_back(distinct[place]);
    return array_of(*stored, std::move(fibers), stored->length);
}

} // namespace

bool is_sorted_in_one_launch(const graph::Node& input) {
    constexpr std::int64_t largest_group = 256;
    constexpr std::int64_t elements_each = 16;
    return input.length.bound <= elements_each * skeletons::allowed_group_size(*input.engine, largest_group);
}

NodePtr merge_sorted(NodePtr input, const Order& order, bool wants_positions, std::optional<std::size_t> key_count) {
    const std::int64_t bytes = copies_while_sorting * graph::element_bytes(*input);
    input = sized_to_fit(positioned(std::move(input)), bytes);
    const graph::Closure closure = comparator_over(*input, order, key_count.value_or(input->types.size()));
    const graph::MergeSortPlan plan = graph::plan_merge_sort(*input, closure, wants_positions);
    const BoundStage bound(*input, plan.stage);
    NodePtr sorted = array_of(*input, skeletons::merge_sort(*input->engine, bound.job()), input->length);
    watch_comparator(order, as_span(input->types),
                     [&] { return plan.gives_positions ? gather_rows(input, sorted) : sorted; });
    return plan.gives_positions == wants_positions ? sorted : store(gather_rows(input, std::move(sorted)));
}

NodePtr sort_by_leading_fibers(NodePtr input, std::size_t key_count) {
    return sorted_by_fields(std::move(input), key_count, 0, {});
}

NodePtr sorted_positions(NodePtr input, const Order& order) {
    if (order.precedes || is_sorted_in_one_launch(*input)) return merge_sorted(std::move(input), order, true);
    const NodePtr stored = stored_for_sorting(std::move(input));
    return radix_positions(stored, stored->types.size(), order.direction);
}

} // namespace ops

NodePtr sort(NodePtr input, const Order& order) {
    if (graph::team_of(*input) != nullptr) return ops::in_parts::sort(input, order);
    if (order.precedes) return ops::merge_sorted(std::move(input), order, false);
    const std::size_t width = input->types.size();
    return ops::sorted_by_fields(std::move(input), width, 0, order.direction);
}

NodePtr sort_by_keys(NodePtr input, NodePtr keys) {
    if (graph::team_of(*input) != nullptr) return ops::in_parts::sort_by_keys(input, keys);
    const std::size_t key_count = keys->types.size();
    std::array both{std::move(keys), std::move(input)};
    return ops::sorted_by_fields(make_map(both, nullptr), key_count, key_count, {});
}

NodePtr argsort(NodePtr input, const Order& order) {
    if (graph::team_of(*input) != nullptr)
        return split::collected("argsort", {input}, [&](auto in) { return argsort(in[0], order); });
    using namespace ops;
    return store(map_rows(nullptr, {sorted_positions(std::move(input), order)}, 1,
                          [](RowView position) { return Row{calc.convert(Type::i64, position[0])}; }));
}

} // namespace clcoll::detail
