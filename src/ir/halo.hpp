#pragma once
// A wide stencil on a GPU reads its neighbours from local memory. There a group keeps its input for a block of
// positions and a halo around it, with the boundary rule already applied:
//   neighbour(distance, input)   what `input` is at the position that lies `distance` cells from this one
// Its tag is the fiber of the input. A kernel has `cell(distance)` in its place, with a slot in `Kernel::cached`.

#include <cstdint>

namespace clcoll::detail::ir {

/// The block's extents are fixed but for the outermost, so that distances are known while tracing.
struct Halo {
    static constexpr std::int64_t block_columns = 32;
    static constexpr std::int64_t block_rows = 8;
    static constexpr std::int64_t group_size = block_columns * block_rows;
    /// No local memory holds more, and the cells of a wider one could not be counted.
    static constexpr std::int64_t widest = 256;

    /// 2 or 3.
    std::int64_t rank = 2;
    std::int64_t width = 0;

    /// The cells from one position to the next along an axis, counted from the last.
    constexpr std::int64_t pitch(std::int64_t axis) const {
        return (axis > 0 ? block_columns + 2 * width : 1) * (axis > 1 ? block_rows + 2 * width : 1);
    }

    /// Of a whole group whose work-items have `items` positions each.
    constexpr std::int64_t cells(std::int64_t items) const {
        return pitch(rank - 1) * ((rank == 2 ? block_rows : 1) * items + 2 * width);
    }
};

} // namespace clcoll::detail::ir
