#pragma once
// A scan in chunks: each is scanned alone, and then folded onto the total of those before it.

#include "exec/chunks.hpp"
#include "exec/scans.hpp"
#include "exec/store.hpp"

#include <vector>

namespace clcoll::detail::exec {

/// The exclusive scan that starts with the scalar `carry`, from the inclusive one that starts with nothing.
NodePtr shifted_after(const Operator& op, const NodePtr& carry, const NodePtr& scanned);

class RunningScan {
public:
    /// The copies of a chunk that it holds at once.
    static constexpr std::int64_t copies = 3;

    RunningScan(const plan::Node& input, const Scan& scan);

    StoredFibers operator()(const Chunk& chunk);

private:
    /// Totals are joined as a binary counter carries, so that float error grows with the logarithm of their number.
    struct Run {
        std::int64_t chunks;
        NodePtr total;
        NodePtr through_end;
    };

    NodePtr carry() const { return runs_.empty() ? init_ : runs_.back().through_end; }
    NodePtr after(const NodePtr& earlier, const NodePtr& later) const;
    void add(NodePtr total);

    const Operator& op_;
    bool is_exclusive_;
    NodePtr init_;
    NodePtr placeholder_;
    std::vector<Run> runs_;
};

} // namespace clcoll::detail::exec
