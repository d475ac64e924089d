#pragma once
// Moves runs of elements between members, with the failures that went into them. Between two devices they pass through
// the host, which waits for them.

#include "graph/node.hpp"
#include "split/collectives.hpp"

#include <span>

namespace clcoll::detail::split {

using graph::Locals;
using Bounds = std::vector<std::int64_t>;

struct Move {
    std::size_t from;
    std::size_t to;
    /// In the source, and in the result.
    std::int64_t first;
    std::int64_t offset;
    std::int64_t n;
};

inline constexpr std::int64_t unwanted = -1;

/// Gives each member an array of its length, unless that is `unwanted`. What no move reaches is zero. `sources` are
/// stored and unfiltered. Every process passes the same moves and lengths.
Locals exchange(Team& team, std::span<const Type> types, const Locals& sources, std::span<const Move> moves,
                std::span<const std::int64_t> lengths);

/// Adds the moves that bring `n` positions, from `first` on, of parts with these bounds to `offset` of one member.
void add_moves(std::vector<Move>& moves, const Bounds& bounds, std::int64_t first, std::int64_t n, std::size_t to,
               std::int64_t offset = 0);

} // namespace clcoll::detail::split
