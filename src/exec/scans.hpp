#pragma once

#include "exec/scanning.hpp"

namespace clcoll::detail::exec {

struct Scan {
    const Operator& op;
    /// May be null, unless the scan is exclusive.
    NodePtr init;
    bool is_exclusive = false;
};

/// In one stage, however much borrowed memory that fetches. `outputs` may be given for an unfiltered input.
NodePtr scan_at_once(NodePtr input, const Scan& scan, array::FiberList outputs = {});
/// At each position, the fold of its segment up to and with it.
NodePtr running_folds(const NodePtr& accumulators, const Accumulator& accumulator);

} // namespace clcoll::detail::exec
