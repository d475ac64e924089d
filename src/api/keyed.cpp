// Joins and groups by keys whose type has its own `<` or `==`. Each key is replaced by a number that equal keys share.

#include "api/host_rows.hpp"
#include "exec/rows.hpp"

#include <clcoll/detail/core/dispatch.hpp>
#include <clcoll/detail/core/tables.hpp>

namespace clcoll::detail::api {
namespace {

using exec::fibers_from;
using exec::zip_rows;

bool go_by_fields(const Keys& keys) { return !keys.order.precedes && !keys.are_equal; }

struct Numbering {
    Numbering(NodePtr all, const Keys& keys) {
        all = sliceable(std::move(all));
        if (keys.are_equal) all = make_pick(with_common_keys(zip_rows({all, all}), *keys.are_equal), 0, keys.count);
        sorted = api::sort(all, keys.order);
        numbers = api::search_sorted(sorted, all, keys.order, false);
    }

    NodePtr sorted;
    /// For each key, the position of its first equal in `sorted`.
    NodePtr numbers;
};

/// The rows of `a` and of `b`, with the number of their key in front.
std::pair<NodePtr, NodePtr> numbered_together(NodePtr a, NodePtr b, const Keys& keys) {
    a = sliceable(std::move(a));
    b = sliceable(std::move(b));
    const Numbering both(make_concat(make_pick(a, 0, keys.count), make_pick(b, 0, keys.count)), keys);
    return {zip_rows({make_take(both.numbers, size_of(a)), a}), zip_rows({make_drop(both.numbers, size_of(a)), b})};
}

} // namespace

NodePtr plain_keys(NodePtr all, const Keys& keys) { return go_by_fields(keys) ? all : Numbering(all, keys).numbers; }

NodePtr join_rows(NodePtr a, NodePtr b, const Keys& keys, NodePtr missing) {
    if (go_by_fields(keys)) return detail::join_rows({std::move(a), std::move(b), keys.count, std::move(missing)});
    const auto [first, second] = numbered_together(std::move(a), std::move(b), keys);
    return fibers_from(
        detail::join_rows(
            {first, zip_rows({make_pick(second, 0, 1), fibers_from(second, 1 + keys.count)}), 1, std::move(missing)}),
        1);
}

NodePtr is_in(NodePtr a, NodePtr b, const Keys& keys) {
    if (go_by_fields(keys)) return detail::is_in(std::move(a), std::move(b));
    const auto [first, second] = numbered_together(std::move(a), std::move(b), keys);
    return detail::is_in(make_pick(first, 0, 1), make_pick(second, 0, 1));
}

NodePtr distinct(NodePtr input, const Keys& keys) {
    if (go_by_fields(keys)) return detail::distinct(std::move(input));
    const Numbering numbering(std::move(input), keys);
    return store(exec::gather_rows(numbering.sorted, detail::distinct(numbering.numbers)));
}

NodePtr aggregate(NodePtr input, const Keys& keys, std::span<const Aggregate> aggregates) {
    if (go_by_fields(keys)) return detail::aggregate(std::move(input), keys.count, aggregates);
    input = sliceable(std::move(input));
    const Numbering numbering(make_pick(input, 0, keys.count), keys);
    const bool has_values = input->types.size() > keys.count;
    const NodePtr groups = detail::aggregate(
        has_values ? zip_rows({numbering.numbers, fibers_from(input, keys.count)}) : numbering.numbers, 1, aggregates);
    return store(zip_rows({exec::gather_rows(numbering.sorted, make_pick(groups, 0, 1)), fibers_from(groups, 1)}));
}

} // namespace clcoll::detail::api
