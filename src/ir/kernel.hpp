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
    /// The fields whose rounding errors are carried along. With `is_sum`, these are all its floats.
    IdList sums;
    /// An accumulator whose first field is not zero holds the start of a segment, and forgets what came before it.
    bool restarts = false;
    /// A scan of float sums whose totals are all seen. Each is then rounded as if it followed from the one before, so
    /// that it never falls after a positive term, and stays as it is after a zero.
    bool is_steady = false;
};

/// A reduction that a store or a scan does on the side, of values that it computes with its outputs. It commutes, and
/// gives one accumulator for each piece of the work. Those are then reduced by a stage of their own.
struct Tally {
    IdList values;
    Fold fold;
};

/// What becomes of a stage's values.
enum class Sink : std::uint8_t {
    store,
    compaction,
    reduction,
    /// A `parallel_for`, which has statements and no values.
    each,
    /// At each position, `finish` or the statements see the fold before it and its own value as the two accumulators,
    /// and the fold after it as a third: the first again, with a tag of 1.
    scan,
    /// `combine` says whether its first operand precedes the second, and `finish` gives what is kept of each.
    merge_sort,
    /// The values are whether the element is present, the fields of its key, and an accumulator.
    key_table,
    /// The one value is a bin, or all ones for none.
    histogram,
    /// A store that knows its coordinates.
    grid,
    /// `finish` of the fold along the middle of three axes, of which the last has an extent of 1, or any.
    row_fold,
    column_fold
};

inline constexpr Id grid_axes = 4;
inline constexpr Id last_axis = grid_axes - 1;

/// The extents of a grid stage, after leading ones, or the three of a fold along an axis.
struct Grid {
    std::array<std::int64_t, grid_axes> extents{1, 1, 1, 1};
    /// The farthest that a stencil reads.
    std::int64_t radius = 0;
    /// That of the stencils which read local memory.
    std::int64_t cached_radius = 0;

    friend bool operator==(const Grid&, const Grid&) = default;
};

/// All that decides a kernel's text. Constants hold slot numbers here, and their values travel apart.
struct Kernel {
    Sink sink = Sink::store;
    NodeList nodes;
    Id length = no_id;
    /// Only for a compaction; other sinks have folded it into their values.
    Id presence = no_id;
    IdList values;
    Fold fold;
    Tally tally;
    /// The outputs are written from an offset on.
    bool shifts_output = false;
    /// For each output, if they are the fields of structs in one buffer.
    SmallVector<Spacing, 2> spacings;
    Id statements = no_id;
    /// The outputs, where they are written at positions of the kernel's own choosing.
    SmallVector<Type> targets;
    /// The axes of a `parallel_for` or a grid.
    Id rank = 1;
    /// The axis of a grid along which it reads neighbours in memory.
    Id read_axis = last_axis;
    /// What a grid keeps in local memory for each position, and how far around its block; see ir/halo.hpp.
    IdList cached;
    Id halo = 0;
    /// Each lane of a CPU's vector would read from places of its own, which is slower than no vector.
    bool prefers_scalars = false;
    /// No product and sum may become one multiply-add, since a compiled function means the roundings that it has.
    bool rounds_each_operation = false;
    /// One work-item runs all positions of a `parallel_for`, in order.
    bool runs_in_order = false;
    Id key_count = 0;

    bool is_fold() const { return sink == Sink::reduction; }
    bool folds_axis() const { return sink == Sink::row_fold || sink == Sink::column_fold; }
    bool has_coordinates() const { return sink == Sink::grid || folds_axis(); }
    bool has_monoid() const { return is_fold() || folds_axis() || sink == Sink::scan || sink == Sink::key_table; }
    /// Whether it stores something other than its values at each position.
    bool emits() const { return sink == Sink::scan || sink == Sink::merge_sort || folds_axis(); }
    bool has_tally() const { return !tally.values.empty(); }
    bool has_statements() const { return statements != no_id; }
    /// Whether what it does not write must stay as it was.
    bool keeps_outputs() const { return shifts_output || !targets.empty(); }

    std::size_t output_count() const { return targets.empty() ? computed().size() : targets.size(); }
    Type output_type(std::size_t k) const { return targets.empty() ? nodes[computed()[k]].type : targets[k]; }

    /// The nodes of the outputs, unless it has `targets`.
    const IdList& computed() const { return is_fold() || emits() ? fold.finish : values; }
};

/// What travels apart from a kernel's text.
struct Arguments {
    SmallVector<std::uint64_t, 16> constants;
    /// For each buffer that it reads, the slot that the graph had for it.
    IdList slots;
};

/// Gives `kernel`, whose roots lie in `graph`, the nodes that it needs, and numbers its buffers and constants.
Arguments extract_kernel(Graph& graph, Kernel& kernel);

/// Appends it unless it is there.
Id place_in(IdList& list, Id id);

} // namespace clcoll::detail::ir
