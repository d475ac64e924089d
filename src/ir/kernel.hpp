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
    /// Only for a `parallel_for`, which has no values: its statements, its outputs and the number of its axes.
    Id statements = no_id;
    SmallVector<Type> targets;
    Id rank = 1;

    bool is_fold() const { return !fold.finish.empty(); }
    bool has_statements() const { return statements != no_id; }
    /// Whether what it does not write must stay as it was.
    bool keeps_outputs() const { return shifts_output || has_statements(); }

    std::size_t output_count() const { return has_statements() ? targets.size() : computed().size(); }
    Type output_type(std::size_t k) const { return has_statements() ? targets[k] : nodes[computed()[k]].type; }

private:
    const IdList& computed() const { return is_fold() ? fold.finish : values; }
};

} // namespace clcoll::detail::ir
