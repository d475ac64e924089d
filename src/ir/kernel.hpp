#pragma once

#include "ir/outputs.hpp"

#include <optional>

namespace clcoll::detail::ir {

inline constexpr Id grid_axes = 4;
inline constexpr Id last_axis = grid_axes - 1;

/// The three axes of a fold along the middle one.
struct LineSpace {
    std::int64_t lines() const { return outer * inner; }

    std::int64_t outer;
    std::int64_t n;
    std::int64_t inner;

    friend bool operator==(const LineSpace&, const LineSpace&) = default;
};

/// The extents of a grid stage, after leading ones, or the three of a fold along an axis.
struct Grid {
    std::array<std::int64_t, grid_axes> extents{1, 1, 1, 1};
    /// The farthest that a stencil reads.
    std::int64_t radius = 0;
    /// That of the stencils which read local memory.
    std::int64_t cached_radius = 0;

    friend bool operator==(const Grid&, const Grid&) = default;
};

/// How a kernel goes through its positions.
struct Traversal {
    /// Whether it stores arrays and knows the coordinates of each position.
    bool is_grid = false;
    /// The axes of a grid or a `parallel_for`.
    Id rank = 1;
    /// The axis of a grid along which it reads neighbours in memory.
    Id read_axis = last_axis;
    /// What a grid keeps in local memory for each position, and how far around its block; see ir/halo.hpp.
    IdList cached;
    Id halo = 0;
};

/// All that decides a kernel's text. Constants hold slot numbers here, and their values travel apart.
struct Kernel {
    template <class Kind>
    const Kind* find() const {
        for (const Output& output : outputs) {
            if (const Kind* found = std::get_if<Kind>(&output)) return found;
        }
        return nullptr;
    }

    template <class Kind>
    bool has() const {
        return find<Kind>() != nullptr;
    }

    /// The first output, which must be of that kind.
    template <class Kind>
    Kind& main() {
        return std::get<Kind>(outputs[0]);
    }

    /// What it computes at each position for its first output.
    const IdList& values() const;
    /// That of its first output, or null.
    const Monoid* monoid() const;
    /// Those of that monoid. Without one, none holds.
    Laws laws() const;
    /// It has no fields unless there is a tally.
    const Monoid& tally() const;
    /// The node for each buffer that it writes, unless it has `targets`.
    const IdList& results() const;
    /// The types of the buffers that it writes at positions of its own choosing.
    std::span<const Type> targets() const;
    /// Where result `k` lies in its buffer.
    Spacing spacing(std::size_t k) const;

    std::size_t output_count() const { return targets().empty() ? results().size() : targets().size(); }
    Type output_type(std::size_t k) const { return targets().empty() ? nodes[results()[k]].type : targets()[k]; }

    /// The elements of output `k`, if it runs over `positions` in this `grid`.
    std::int64_t output_length(std::size_t k, std::int64_t positions, const Grid& grid) const;
    /// Only if it `folds_lines`.
    LineSpace line_space(const Grid& grid) const;

    bool is_reduction() const { return has<output::Reduction>(); }
    bool folds_lines() const { return has<output::AxisReduction>() || has<output::Lines>(); }
    bool has_coordinates() const { return traversal.is_grid || folds_lines(); }
    /// Whether it stores something other than its values at each position.
    bool emits() const { return has<output::Scan>() || has<output::Sorted>() || folds_lines(); }
    bool shifts_output() const;
    /// Whether what it does not write must stay as it was.
    bool keeps_outputs() const { return shifts_output() || !targets().empty(); }

    NodeList nodes;
    Id length = no_id;
    /// The first decides on the skeleton. A scan may be followed by updates, and it or arrays by a tally.
    SmallVector<Output, 1> outputs;
    Traversal traversal;
    /// Each lane of a CPU's vector would read from places of its own, which is slower than no vector.
    bool prefers_scalars = false;
    /// No product and sum may become one multiply-add, since a compiled function means the roundings that it has.
    bool rounds_each_operation = false;
};

/// What travels apart from a kernel's text.
struct Arguments {
    SmallVector<std::uint64_t, 16> constants;
    /// For each buffer that it reads, the slot that the graph had for it.
    IdList slots;
};

/// Gives `kernel`, whose outputs lie in `graph`, the nodes that it needs, and numbers its buffers and constants.
Arguments extract_kernel(Graph& graph, Kernel& kernel);

/// Appends it unless it is there.
Id place_in(IdList& list, Id id);

} // namespace clcoll::detail::ir
