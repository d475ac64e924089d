#pragma once
// What a kernel makes of its positions. In these structs, every `Id` is a node that the kernel computes.

#include "ir/monoid.hpp"

#include <algorithm>
#include <bit>
#include <variant>

namespace clcoll::detail::ir {
namespace output {

/// An element of each array for each position.
struct Arrays {
    IdList values;
    /// They are written from an offset on, and the rest stays as it was.
    bool is_shifted = false;
    /// One for each value, if they are the fields of structs in one buffer.
    SmallVector<Spacing, 2> spacings = {};
};

/// The elements that are present, side by side.
struct Survivors {
    bool keeps_rest() const { return results.size() > values.size(); }

    Id presence = no_id;
    IdList values;
    /// The values, and the same again if the other elements go to arrays of their own.
    IdList results;
    /// Only as many as there is room for are wanted, and counted.
    bool is_limited = false;
};

/// `results` read the total as their first accumulator.
struct Reduction {
    Monoid monoid;
    IdList results;
};

/// A reduction along the middle of three axes.
struct AxisReduction {
    Reduction reduction;
    /// Whether the last axis has an extent of 1.
    bool is_of_rows = false;
};

/// What a kernel that takes whole lines knows of their length. Nearby lengths share one.
struct LineSize {
    static constexpr std::int64_t longest_known = 1 << 15;

    static constexpr LineSize of(std::int64_t n, bool is_row) {
        constexpr std::int64_t most_alignment = 8;
        const auto power = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(n)));
        const std::int64_t step = n <= 16 ? 1 : power / 4;
        return {n > longest_known ? 0 : static_cast<std::int32_t>((n + step - 1) / step * step),
                static_cast<std::int32_t>(is_row ? std::min(n & -n, most_alignment) : 1)};
    }

    /// No line is longer, and none is shorter than half of it. Zero beyond `longest_known`.
    std::int32_t longest = 0;
    /// A power of two that divides the length of a row.
    std::int32_t alignment = 1;
};

/// Several reductions of each line along the middle of three axes, and what follows from them. All `terms` and
/// `results` read the totals of earlier phases as the third accumulator.
struct Lines {
    Monoid monoid;
    /// For each field, the pass over the line that folds it.
    SmallVector<std::uint8_t> phases;
    /// First those for each position, and then those for each line.
    IdList results;
    std::size_t position_results = 0;
    LineSize size;
    bool is_of_rows = false;
};

/// At each position, `results` or the `Updates` after it see the total before it and its own term as the two
/// accumulators, and the total after it as a third: the first again, with a tag of 1.
struct Scan {
    Monoid monoid;
    IdList results;
};

/// A reduction beside arrays or a scan, of values that are computed with those. It commutes, and gives one accumulator
/// for each piece of the work, which a kernel of their own then reduces.
struct Tally {
    Monoid monoid;
};

/// Statements that write to arrays of these types, at positions of their own choosing.
struct Updates {
    Id statements = no_id;
    SmallVector<Type> targets;
    /// One work-item runs all positions, in order.
    bool runs_in_order = false;
};

/// `precedes` compares two sets of `values` as the two accumulators, and `results` give what is kept of the first.
struct Sorted {
    IdList values;
    Id precedes = no_id;
    IdList results;
    /// Whether it has no more than `longest_short` positions.
    bool is_short = false;
    /// Unless zero, each run of so many positions or a few less is sorted by itself; see `LineSize`.
    std::int32_t longest_line = 0;

    static constexpr std::int64_t longest_short = 4096;
};

/// The monoid's fields are whether the element is present, its key, and then what is folded for each key.
struct KeyTable {
    Monoid monoid;
    std::size_t key_count = 0;
};

/// The one value is a bin, or all ones for none.
struct Histogram {
    IdList values;
};

/// Each position finds its slot in a table of 64-bit words, and updates some words of it. The values are the slot to
/// start from, the words of its key, and for each update the number of a word and an operand.
struct Table {
    // In place of a slot.
    static constexpr std::uint32_t absent = ~0U;
    static constexpr std::uint32_t misfit = ~1U;

    IdList values;
    /// For each word of the key, the bits that tell keys apart. The first position with a key sets the others.
    SmallVector<std::uint64_t, 2> key_masks;
    /// Each is `add`, `max`, `bit_or` or `bit_xor`, so that an operand of zero changes nothing.
    SmallVector<Op> updates;
};

} // namespace output

using Output = std::variant<output::Arrays, output::Survivors, output::Reduction, output::AxisReduction, output::Lines,
                            output::Scan, output::Tally, output::Updates, output::Sorted, output::KeyTable,
                            output::Histogram, output::Table>;

} // namespace clcoll::detail::ir
