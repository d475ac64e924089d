// Folds with an operator, scans and histograms. Each part gives a few numbers, which are joined in the order of the
// parts.

#include "exec/arrays.hpp"
#include "ops/folds/folds.hpp"
#include "ops/in_parts.hpp"
#include "ops/scans/running_scan.hpp"

#include <algorithm>

namespace clcoll::detail::ops::in_parts {
namespace {

NodePtr scan_parts(const NodePtr& input, const ops::Scan& scan) {
    const ops::Combiner& op = scan.op;
    const NodePtr& init = scan.init;
    Split split(input);
    const std::size_t width = input->types.size();
    split.prepare(op.apply, as_span(input->types), as_span(input->types), width);
    if (init) graph::join_context(split.leader, *init);
    const Locals inits = split.distributor.whole(init);
    const NodePtr scanned =
        split.join(split.each([&](std::size_t k) { return ops::scan_terms(split.parts[k], {op, nullptr}); }));
    const graph::Sharded& parts = *scanned->as<graph::Sharded>();

    // Each member gets the last result of every part before its own that has one.
    std::vector<Move> moves;
    std::vector<std::int64_t> earlier(split.team.size());
    for (std::size_t to = 0; to < earlier.size(); ++to) {
        for (std::size_t from = 0; from < to; ++from) {
            const std::int64_t n = parts.bounds[from + 1] - parts.bounds[from];
            if (n > 0) moves.push_back({from, to, n - 1, earlier[to]++, 1});
        }
    }
    const Locals totals = exchange(split.team, as_span(input->types), parts.parts, moves, earlier);
    const auto join = [&](exec::RowView carry, exec::RowView own) {
        return exec::invoke(op.apply, {carry, own}, width);
    };
    return graph::sharded(split.leader, as_span(input->types), parts.bounds, split.each([&](std::size_t k) {
        const NodePtr carry = earlier[k] > 0 ? ops::carry_of(op, inits[k], totals[k]) : inits[k];
        return carry ? detail::store(ops::after_carry(scan, carry, parts.parts[k], join)) : parts.parts[k];
    }));
}

/// Each member adds up its share of the bins, from every member's counts.
NodePtr histogram_parts(const NodePtr& input, std::int64_t bins) {
    const Split split(input);
    const Locals counts =
        split.each([&](std::size_t k) { return ops::count_bins(split.parts[k], bins, split.bounds[k]); });
    const Bounds bounds = share_out(split.team, bins);
    const auto members = static_cast<std::int64_t>(split.team.size());
    std::vector<Move> moves;
    std::vector<std::int64_t> lengths;
    for (const auto [first, n] : ranges_of(bounds)) {
        for (std::size_t from = 0; from < split.team.size(); ++from)
            moves.push_back({from, lengths.size(), first, static_cast<std::int64_t>(from) * n, n});
        lengths.push_back(members * n);
    }
    constexpr std::array types{Type::i64};
    const Locals stacked = exchange(split.team, types, counts, moves, lengths);
    return graph::sharded(split.leader, types, bounds, split.each([&](std::size_t k) {
        return lengths[k] == 0 ? stacked[k]
                               : reduce_along("histogram", {stacked[k], Shape<2>{members, lengths[k] / members}}, 0,
                                              Reduction::sum, types)
                                     .node;
    }));
}

} // namespace

NodePtr fold(const NodePtr& input, const NodePtr& init, const ops::Combiner& op) {
    const auto in_parts = [&] {
        Split split(input);
        graph::join_context(split.leader, *init);
        const std::span<const Type> types = as_span(input->types);
        split.prepare(op.apply, types, types, types.size());
        const Locals inits = split.distributor.whole(init);
        return reduce_parts(split, [&](std::size_t k) {
            return [&, k, traced = op.traced(types, *split.parts[k])](const graph::Node& node,
                                                                      const graph::Portion& portion) {
                return graph::plan_fold(node, portion, *inits[k], traced);
            };
        });
    };
    return in_parts_unless_failed(in_parts, [&] {
        return collected("a reduction", {input, init}, [&](auto in) { return ops::fold_terms(in[0], in[1], op); });
    });
}

NodePtr scan(const NodePtr& input, const ops::Scan& scan) {
    const auto on_one_device = [&](auto in) { return ops::scan_terms(in[0], {scan.op, in[1], scan.is_exclusive}); };
    return in_parts_unless_failed([&] { return scan_parts(input, scan); },
                                  [&] { return collected("a scan", {input, scan.init}, on_one_device); });
}

NodePtr histogram(const NodePtr& input, std::int64_t bins) {
    const auto at_home = [&] {
        return collected("histogram", {input}, [&](auto in) { return detail::histogram(in[0], bins); });
    };
    // Without a bin, no part of the result could carry a failure.
    return bins == 0 ? at_home() : in_parts_unless_failed([&] { return histogram_parts(input, bins); }, at_home);
}

} // namespace clcoll::detail::ops::in_parts
