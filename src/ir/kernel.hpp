#pragma once

#include "ir/graph.hpp"

namespace clcoll::detail::ir {

/// A monoid. Field k of the two accumulators that `combine` reads are params 2k and 2k + 1; `finish` reads the first.
struct Fold {
    IdList identity;
    IdList combine;
    IdList finish;
    bool commutes = false;
    /// `combine` adds its floats, so their rounding errors can be carried along.
    bool is_sum = false;
};

/// All that decides a kernel's text. Constants hold slot numbers here, and their values travel apart.
struct Kernel {
    NodeList nodes;
    Id length = no_id;
    /// Only for a compaction; other sinks have folded it into their values.
    Id presence = no_id;
    IdList values;
    Fold fold;
    /// The outputs are written from an offset on.
    bool shifts_output = false;

    bool is_fold() const { return !fold.finish.empty(); }
    const IdList& outputs() const { return is_fold() ? fold.finish : values; }
};

} // namespace clcoll::detail::ir
