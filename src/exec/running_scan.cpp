#include "exec/running_scan.hpp"

#include "array/transfer.hpp"
#include "exec/arrays.hpp"
#include "plan/build.hpp"

#include <array>
#include <utility>

namespace clcoll::detail::exec {

RunningScan::RunningScan(const plan::Node& input, const Scan& scan) : op_(scan.op), is_exclusive_(scan.is_exclusive) {
    const ScopedContext use{Context(input.engine)};
    if (scan.init) init_ = store(scan.init);
    array::FiberList zeros;
    for (const Type type : input.types) zeros.push_back(array::make_zeros(*input.engine, type, 1));
    placeholder_ = plan::stored_scalar(input.engine, std::move(zeros));
}

/// `op(earlier, later)`, or `later` if `earlier` is null. Which it is, is an argument, so the first chunk uses the
/// same kernels as the rest.
NodePtr RunningScan::after(const NodePtr& earlier, const NodePtr& later) const {
    const std::size_t width = later->types.size();
    const NodePtr has_earlier = plan::constant(std::array{known(earlier != nullptr)});
    return map_rows(&op_.apply.site, {has_earlier, earlier ? earlier : placeholder_, later}, width, [&](RowView in) {
        return decide(in[0]) ? invoke(op_.apply, {in.subspan(1)}, width) : joined({in.last(width)});
    });
}

NodePtr shifted_after(const Operator& op, const NodePtr& carry, const NodePtr& scanned) {
    const std::size_t width = scanned->types.size();
    return map_rows(&op.apply.site, {carry, plan::indices(scanned->engine, scanned->length)}, width, [&](RowView in) {
        if (!decide(in.back())) return joined({in.first(width)});
        const Row previous = read_previous(scanned, in.back());
        return invoke(op.apply, {in.first(width), as_span(previous)}, width);
    });
}

void RunningScan::add(NodePtr total) {
    std::int64_t chunks = 1;
    for (; !runs_.empty() && runs_.back().chunks == chunks; chunks *= 2) {
        total = store(after(runs_.back().total, total));
        runs_.pop_back();
    }
    runs_.push_back({chunks, total, store(after(carry(), total))});
}

StoredFibers RunningScan::operator()(const Chunk& chunk) {
    StoredFibers piece = store_at_once(*chunk.node);
    if (piece.count) piece.bound = array::read_count(*chunk.node->engine, *piece.count);
    if (piece.bound == 0) return piece;
    NodePtr results;
    // The user's operator is traced in here, so by one thread at a time.
    chunk.in_turn([&] {
        const NodePtr scanned =
            scan_at_once(array_of(*chunk.node, std::move(piece.fibers), {piece.bound, nullptr}), {op_, nullptr});
        results = is_exclusive_ ? shifted_after(op_, carry(), scanned) : after(carry(), scanned);
        add(store(make_element(scanned, piece.bound - 1)));
    });
    piece.fibers = store_at_once(*results).fibers;
    return piece;
}

} // namespace clcoll::detail::exec
