#pragma once

#include "ops/folds/folding.hpp"
#include "ops/scans/scanning.hpp"

namespace clcoll::detail::ops {

struct Scan {
    Combiner op;
    /// May be null, unless the scan is exclusive.
    NodePtr init;
    bool is_exclusive = false;
};

/// On any number of devices, and in chunks if it reads much borrowed memory.
NodePtr scan_terms(NodePtr input, const Scan& scan);
/// The user's scan, which starts with `init` unless that is null.
NodePtr scan_elements(const Folding& folding, const NodePtr& input, const NodePtr& init, bool is_exclusive);

/// In one stage, however much borrowed memory that fetches. `outputs` may be given for an unfiltered input.
NodePtr scan_at_once(NodePtr input, const Scan& scan, array::FiberList outputs = {});
/// At each position, the fold of its segment up to and with it.
NodePtr running_folds(const NodePtr& accumulators, const Accumulator& accumulator);

} // namespace clcoll::detail::ops
