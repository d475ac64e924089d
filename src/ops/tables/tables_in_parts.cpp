// Joins, and groups whose aggregates need all their rows in one place. A small side goes to every member. Otherwise the
// rows are exchanged by a hash of their keys.

#include "graph/build.hpp"
#include "ops/in_parts.hpp"
#include "ops/sorts/sorts.hpp"
#include "ops/tables/key_bits.hpp"

#include <clcoll/detail/host_layout.hpp>

#include <array>
#include <utility>

namespace clcoll::detail::ops::in_parts {
namespace {

/// The same rows, with all that have one key on one member, and still in their order there.
Locals exchanged_by_key(const NodePtr& input, std::size_t key_count) {
    const Split split(input);
    const auto members = static_cast<std::int64_t>(split.team.size());
    // Each fiber is a word of its own here, so this hash says nothing of a key's slot in a member's table.
    const auto with_member = [&](RowView row) {
        Row words{calc.literal(std::uint64_t{1})};
        for (const Value field : row.first(key_count)) words.push_back(calc.convert(Type::u64, ordered_bits(field)));
        return joined({std::array{share_of_hash(hash_of(as_span(words)), members)}, row});
    };
    Locals sorted = split.each([&](std::size_t k) {
        return sort_by_leading_fibers(map_rows(nullptr, {split.parts[k]}, 1 + input->types.size(), with_member), 1);
    });
    const std::vector<Bounds> counts = gather_lists(split.team, [&](std::size_t k) {
        Bounds own(split.team.size());
        detail::download(detail::histogram(make_pick(sorted[k], 0, 1), members),
                         {host_layout<std::int64_t>(), own.data(), members});
        sorted[k] = detail::store(make_pick(sorted[k], 1, input->types.size()));
        return own;
    });
    std::vector<Move> moves;
    Bounds sent(split.team.size());
    Bounds lengths(split.team.size());
    for (std::size_t to = 0; to < lengths.size(); ++to) {
        for (std::size_t from = 0; from < lengths.size(); ++from) {
            const std::int64_t n = counts[from][to];
            if (n > 0)
                moves.push_back({from, to, std::exchange(sent[from], sent[from] + n),
                                 std::exchange(lengths[to], lengths[to] + n), n});
        }
    }
    return exchange(split.team, as_span(input->types), sorted, moves, lengths);
}

NodePtr join_with_whole(const Join& join) {
    Split split(join.a);
    const Locals b = split.distributor.whole(join.b);
    const Locals missing = split.distributor.whole(join.missing);
    return split.join(split.each(
        [&](std::size_t k) { return detail::store(join_rows({split.parts[k], b[k], join.key_count, missing[k]})); }));
}

/// Each row of `a` takes its position along, by which the matches then return to their order.
NodePtr join_by_exchange(const Join& join) {
    const graph::EnginePtr& leader = join.a->engine;
    const std::size_t own = join.a->types.size();
    const Locals a = exchanged_by_key(make_indexed(join.a), join.key_count);
    const Locals b = exchanged_by_key(join.b, join.key_count);
    const Locals missing = Distributor(leader).whole(join.missing);
    const NodePtr matches = join_parts(leader, on_each(*leader->team(), [&](std::size_t k) {
                                           return detail::store(join_rows({a[k], b[k], join.key_count, missing[k]}));
                                       }));
    std::array rest{make_pick(matches, 0, own), make_pick(matches, own + 1, matches->types.size() - own - 1)};
    return sort_by_keys(make_map(rest, nullptr), make_pick(matches, own, 1));
}

} // namespace

NodePtr join(const Join& join) {
    const auto in_parts = [&] {
        Join stored = join;
        stored.b = detail::store(join.b);
        const auto others = static_cast<std::int64_t>(graph::team_of(*join.a)->size() - 1);
        // An exchange moves the rows of `a` there and back, and sorts them on the way.
        const bool is_small = stored.b->length.bound * others <= 2 * join.a->length.bound;
        return is_small ? join_with_whole(stored) : join_by_exchange(stored);
    };
    return in_parts_unless_failed(in_parts, [&] {
        return collected("join", {join.a, join.b, join.missing},
                         [&](auto in) { return detail::store(join_rows({in[0], in[1], join.key_count, in[2]})); });
    });
}

NodePtr aggregate(const NodePtr& input, std::size_t key_count, std::span<const Aggregate> aggregates) {
    const auto in_parts = [&] {
        const Locals rows = exchanged_by_key(input, key_count);
        const NodePtr groups = join_parts(input->engine, on_each(*graph::team_of(*input), [&](std::size_t k) {
                                              return detail::aggregate(rows[k], key_count, aggregates);
                                          }));
        return sort_by_keys(groups, make_pick(groups, 0, key_count));
    };
    return in_parts_unless_failed(in_parts, [&] {
        return collected("aggregate", {input},
                         [&](auto in) { return detail::aggregate(in[0], key_count, aggregates); });
    });
}

} // namespace clcoll::detail::ops::in_parts
