#pragma once
// Joins the results of chunks on the device.

#include "exec/store.hpp"
#include "split/chunks/chunks.hpp"

namespace clcoll::detail::split {

/// Computes one chunk's result: an element for each position, or as many as its count says.
using Piece = std::function<exec::StoredFibers(const Chunk&)>;

exec::StoredFibers collect(const graph::Node& node, const Chunks& chunks, const Piece& piece);

/// Copies the first `n` elements of each fiber to `offset` in `whole`, which is made with `capacity` at first.
void place_piece(runtime::Engine& engine, const array::FiberList& piece, std::int64_t n, array::FiberList& whole,
                 std::int64_t offset, std::int64_t capacity);

} // namespace clcoll::detail::split
