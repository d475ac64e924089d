// A sample sort. Each part is sorted, cut at splitters that a sample of all gives, and sent to the member for each
// stretch of keys. That gets the runs in the order of the parts, and sorts them stably.

#include "exec/arrays.hpp"
#include "exec/rows.hpp"
#include "ops/in_parts.hpp"
#include "ops/sorts/grouping.hpp"
#include "ops/sorts/sorts.hpp"

#include <clcoll/detail/core/tables.hpp>
#include <clcoll/detail/host_layout.hpp>

#include <algorithm>
#include <array>

namespace clcoll::detail::ops::in_parts {
namespace {

/// A part then differs from its share by about one in this many.
constexpr std::int64_t samples_per_part = 64;

enum class Ties : std::uint8_t { may_part, stay_together };

std::vector<std::int64_t> read_numbers(const NodePtr& numbers) {
    std::vector<std::int64_t> values(static_cast<std::size_t>(size_of(numbers)));
    detail::download(numbers, {host_layout<std::int64_t>(), values.data(), std::ssize(values)});
    return values;
}

/// Where one member's sorted keys are cut, from 0 to their number. A sample is the last of each `step` keys of a part.
Bounds find_cuts(Team& team, std::size_t member, const NodePtr& keys, const NodePtr& samples,
                 const Bounds& sample_bounds, std::int64_t step, const Order& order, Ties ties) {
    const std::vector<std::int64_t> ranked = read_numbers(argsort(samples, order));
    std::vector<std::int64_t> splitters;
    for (const std::int64_t rank : share_out(team, std::ssize(ranked)))
        splitters.push_back(ranked[static_cast<std::size_t>(std::max<std::int64_t>(rank - 1, 0))]);
    const NodePtr needles = exec::gather_rows(
        samples, detail::upload(host_layout<std::int64_t>(), splitters.data(), std::ssize(splitters)));
    const std::vector<std::int64_t> upper = read_numbers(search_sorted(keys, needles, order, true));
    const std::vector<std::int64_t> lower =
        ties == Ties::may_part ? read_numbers(search_sorted(keys, needles, order, false)) : upper;
    // Keys that tie with a splitter go with it if they come before it in the whole.
    Bounds cuts{0};
    for (std::size_t k = 1; k < team.size(); ++k) {
        const std::int64_t own_number = splitters[k] - sample_bounds[member];
        const std::int64_t cut = own_number < 0 ? lower[k]
                                 : splitters[k] >= sample_bounds[member + 1]
                                     ? upper[k]
                                     : std::clamp((own_number + 1) * step, std::min(lower[k], upper[k]), upper[k]);
        cuts.push_back(std::max(cut, cuts.back()));
    }
    cuts.push_back(keys->length.bound);
    return cuts;
}

/// Of parts that are each sorted by their first `key_count` fibers.
Locals redistribute(Split& split, const NodePtr& sorted, std::size_t key_count, const Order& order, Ties ties) {
    const Locals& parts = sorted->as<graph::Sharded>()->parts;
    // A failure would not reach a member that gets nothing from its part.
    split::wait_for(sorted);
    const std::int64_t step = std::max<std::int64_t>(sorted->length.bound / (samples_per_part * std::ssize(parts)), 1);
    const auto keys_of = [&](std::size_t k) { return make_pick(parts[k], 0, key_count); };
    const NodePtr samples = split.join(split.each(
        [&](std::size_t k) { return detail::store(make_slice(keys_of(k), step - 1, parts[k]->length.bound, step)); }));
    if (samples->length.bound == 0) return parts;
    const Locals all_samples = split.distributor.whole(samples);
    const std::vector<Bounds> cuts = gather_lists(split.team, [&](std::size_t k) {
        const ScopedContext use{Context(split.team.members[k])};
        return find_cuts(split.team, k, keys_of(k), all_samples[k], samples->as<graph::Sharded>()->bounds, step, order,
                         ties);
    });
    std::vector<Move> moves;
    std::vector<std::int64_t> lengths(parts.size());
    for (std::size_t to = 0; to < parts.size(); ++to) {
        for (std::size_t from = 0; from < parts.size(); ++from) {
            const std::int64_t n = cuts[from][to + 1] - cuts[from][to];
            if (n > 0) moves.push_back({from, to, cuts[from][to], std::exchange(lengths[to], lengths[to] + n), n});
        }
    }
    return exchange(split.team, as_span(sorted->types), parts, moves, lengths);
}

NodePtr arrange_twice(Split& split, std::size_t key_count, const Order& order, Ties ties, const Arrange& arrange) {
    NodePtr sorted = split.join(split.each([&](std::size_t k) { return arrange(split.parts[k]); }));
    Locals runs = redistribute(split, std::exchange(sorted, nullptr), key_count, order, ties);
    return split.join(split.each([&](std::size_t k) { return arrange(std::move(runs[k])); }));
}

} // namespace

NodePtr sort(const NodePtr& input, const Order& order) {
    const auto sort_one = [&](NodePtr node) { return detail::sort(std::move(node), order); };
    const auto in_parts = [&] {
        Split split(input);
        if (order.precedes) split.prepare(*order.precedes, as_span(input->types), as_span(input->types), 1);
        return arrange_twice(split, input->types.size(), order, Ties::may_part, sort_one);
    };
    return in_parts_unless_failed(in_parts,
                                  [&] { return collected("sort", {input}, [&](auto in) { return sort_one(in[0]); }); });
}

NodePtr sort_by_keys(const NodePtr& input, const NodePtr& keys) {
    const std::size_t key_count = keys->types.size();
    std::array sides{keys, input};
    const NodePtr both = make_map(sides, nullptr);
    const auto sort_one = [&](NodePtr node) { return ops::sort_by_leading_fibers(std::move(node), key_count); };
    const auto in_parts = [&] {
        Split split(both);
        return arrange_twice(split, key_count, {}, Ties::may_part, sort_one);
    };
    return make_pick(
        in_parts_unless_failed(in_parts,
                               [&] { return collected("sort_by", {both}, [&](auto in) { return sort_one(in[0]); }); }),
        key_count, input->types.size());
}

NodePtr reduce_by_key(const NodePtr& input, std::size_t key_count, const ops::Combiner& op) {
    const auto fold_one = [&](NodePtr node) { return ops::fold_by_key(std::move(node), key_count, op); };
    const auto in_parts = [&] {
        Split split(input);
        const std::span<const Type> types = as_span(input->types).subspan(key_count);
        split.prepare(op.apply, types, types, types.size());
        return arrange_twice(split, key_count, {}, Ties::stay_together, fold_one);
    };
    return in_parts_unless_failed(
        in_parts, [&] { return collected("reduce_by_key", {input}, [&](auto in) { return fold_one(in[0]); }); });
}

NodePtr distinct(const NodePtr& input) {
    const auto in_parts = [&] {
        Split split(input);
        return arrange_twice(split, input->types.size(), {}, Ties::stay_together, detail::distinct);
    };
    return in_parts_unless_failed(
        in_parts, [&] { return collected("distinct", {input}, [](auto in) { return detail::distinct(in[0]); }); });
}

} // namespace clcoll::detail::ops::in_parts
