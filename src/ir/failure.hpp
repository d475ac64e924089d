#pragma once
// What can go wrong inside a kernel, and the exception for each.

#include <clcoll/errors.hpp>

#include <cstdint>

namespace clcoll::detail::ir {

enum class Failure : std::uint16_t {
    none,
    bad_index,
    division_by_zero,
    unequal_lengths,
    empty_input,
    // These have a position, the number found there, and what it was held against.
    bad_bin,
    bad_scatter_index,
    negative_count,
    offset_out_of_range,
    offsets_decrease,
    no_offsets,
    // These have a position, and the first also the number of its input.
    out_of_order,
    edges_decrease,
    // These have an index or offset, its limit, and its axis.
    bad_coordinate,
    beyond_radius,
    /// This has the numbers of a `LeftToHost`.
    left_to_host
};

/// An element has taken a path through a compiled function that only the host can follow; see lift/recipe.hpp.
struct LeftToHost : EvaluationError {
    LeftToHost(std::int64_t exit, std::int64_t row, std::int64_t serial);

    std::int64_t exit;
    std::int64_t row;
    std::int64_t serial;
};

/// For the first kinds, `a` and `b` are the index and size, or the two lengths.
[[noreturn]] void throw_failure(Failure failure, std::int64_t a = 0, std::int64_t b = 0, std::int64_t c = 0);

} // namespace clcoll::detail::ir
