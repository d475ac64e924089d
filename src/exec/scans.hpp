#pragma once

#include "exec/rows.hpp"

namespace clcoll::detail::exec {

struct Scan {
    const Operator& op;
    /// May be null, unless the scan is exclusive.
    NodePtr init;
    bool is_exclusive = false;
};

/// In one stage, however much borrowed memory that fetches. `outputs` may be given for an unfiltered input.
NodePtr scan_at_once(NodePtr input, const Scan& scan, array::FiberList outputs = {});

} // namespace clcoll::detail::exec
