#include "ops/scans/running_scan.hpp"

#include "array/transfer.hpp"
#include "exec/arrays.hpp"
#include "graph/build.hpp"
#include "trace/sequence_walk.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace clcoll::detail::ops {

NodePtr carry_of(const Combiner& op, const NodePtr& init, const NodePtr& totals) {
    const NodePtr first = init ? init : make_element(totals, 0);
    const std::int64_t skipped = init ? 0 : 1;
    return detail::store(map_rows(&op.apply.site, {first}, first->types.size(), [&](RowView start) {
        Row carry = joined({start});
        tracing::repeat_step(known(totals->length.bound - skipped), as_span(carry), [&](Value k, std::span<Value> now) {
            const Row total = read_row(totals, calc.binary(Op::add, k, known(skipped)));
            std::ranges::copy(invoke(op.apply, {now, as_span(total)}, now.size()), now.begin());
        });
        return carry;
    }));
}

NodePtr after_carry(const Scan& scan, const NodePtr& carry, const NodePtr& scanned,
                    const std::function<Row(RowView, RowView)>& join) {
    const std::size_t width = scanned->types.size();
    const std::size_t carried = carry->types.size();
    const NodePtr own = scan.is_exclusive ? graph::indices(scanned->engine, scanned->length) : scanned;
    return map_rows(&scan.op.apply.site, {carry, own}, width, [&](RowView in) {
        if (!scan.is_exclusive) return join(in.first(carried), in.last(width));
        if (!decide(in.back())) return joined({in.first(width)});
        const Row previous = read_previous(scanned, in.back());
        return join(in.first(carried), as_span(previous));
    });
}

RunningScan::RunningScan(const graph::Node& input, const Scan& scan)
    : scan_(scan), width_(input.types.size()), is_sum_(scan.op.is_sum(as_span(input.types))) {
    const ScopedContext use{Context(input.engine)};
    Row nothing;
    for (const Type type : input.types) nothing.push_back({ir::identity_bits(Op::add, type), 0, type});
    const NodePtr none = graph::constant(as_span(nothing));
    std::array parts{scan.init ? scan.init : none, none, graph::constant(std::array{known(scan.init != nullptr)})};
    carry_ = store(make_map(parts, nullptr));
}

Row RunningScan::with_lost(RowView carry, RowView own) const {
    Row row = joined({own});
    for (std::size_t k = 0; is_sum_ && k < width_; ++k) {
        if (ir::is_float(own[k].type)) row[k] = calc.binary(Op::add, carry[width_ + k], own[k]);
    }
    return row;
}

Row RunningScan::after(RowView carry, RowView own) const {
    const Row run = with_lost(carry, own);
    return decide(carry.back()) ? invoke(scan_.op.apply, {carry.first(width_), as_span(run)}, width_) : run;
}

/// The next total is the chunk's last result, bit for bit.
void RunningScan::add(const NodePtr& total) {
    carry_ = store(map_rows(&scan_.op.apply.site, {carry_, total}, 2 * width_ + 1, [&](RowView in) {
        const RowView carry = in.first(2 * width_ + 1);
        const Row run = with_lost(carry, in.last(width_));
        Row next = after(carry, in.last(width_));
        for (std::size_t k = 0; k < width_; ++k)
            next.push_back(is_sum_ && ir::is_float(run[k].type) ? lost_in_adding(carry[k], run[k], next[k])
                                                                : carry[width_ + k]);
        next.push_back(calc.literal(true));
        return next;
    }));
}

StoredFibers RunningScan::operator()(const split::Chunk& chunk) {
    StoredFibers piece = store_at_once(*chunk.node);
    if (piece.count) piece.bound = array::read_count(*chunk.node->engine, *piece.count);
    if (piece.bound == 0) return piece;
    NodePtr results;
    // The user's operator is traced in here, so by one thread at a time.
    chunk.in_turn([&] {
        const NodePtr scanned =
            scan_at_once(array_of(*chunk.node, std::move(piece.fibers), {piece.bound, nullptr}), {scan_.op, nullptr});
        results = after_carry(scan_, carry_, scanned, [this](RowView carry, RowView own) { return after(carry, own); });
        add(store(make_element(scanned, piece.bound - 1)));
    });
    piece.fibers = store_at_once(*results).fibers;
    return piece;
}

} // namespace clcoll::detail::ops
