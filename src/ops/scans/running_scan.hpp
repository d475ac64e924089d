#pragma once
// A scan in chunks: each is scanned alone, and then folded onto the total of those before it.

#include "exec/store.hpp"
#include "ops/scans/scans.hpp"
#include "split/chunks/chunks.hpp"

#include <vector>

namespace clcoll::detail::ops {

/// The fold of the earlier pieces' `totals`, after `init` unless that is null. It goes from left to right, so that
/// each piece starts from the very result that the piece before it ends with.
NodePtr carry_of(const Combiner& op, const NodePtr& init, const NodePtr& totals);

/// The results for a piece of the input, from `scanned`, its own inclusive scan. The scalar `carry` starts with
/// the total of all earlier pieces, and `join` puts that before a total within this piece.
NodePtr after_carry(const Scan& scan, const NodePtr& carry, const NodePtr& scanned,
                    const std::function<Row(RowView carry, RowView own)>& join);

class RunningScan {
public:
    /// The copies of a chunk that it holds at once.
    static constexpr std::int64_t copies = 3;

    RunningScan(const graph::Node& input, const Scan& scan);

    StoredFibers operator()(const split::Chunk& chunk);

private:
    Row with_lost(RowView carry, RowView own) const;
    Row after(RowView carry, RowView own) const;
    void add(const NodePtr& total);

    const Scan& scan_;
    std::size_t width_;
    bool is_sum_;
    /// The total so far, then what rounding has lost of each field, then whether there is a total at all. That is no
    /// choice of the host's, so the first chunk has the same kernels as the rest.
    NodePtr carry_;
};

} // namespace clcoll::detail::ops
