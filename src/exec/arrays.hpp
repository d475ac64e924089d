#pragma once
// The algorithms' inputs, scratch and results.

#include "graph/node.hpp"

#include <span>

namespace clcoll::detail::exec {

/// The same elements with positions that count survivors.
NodePtr positioned(NodePtr input);
/// The first positions of `input`, with its filter if it has one.
NodePtr truncated(NodePtr input, graph::Length length);
/// Whether `bytes` for each position of the node's bound can be had with ease.
bool fits_memory(const graph::Node& node, std::int64_t bytes);
/// `input`, with its true length as its bound if that is on the device and the bound does not fit. Only then does it
/// wait.
NodePtr sized_to_fit(NodePtr input, std::int64_t bytes);

/// For work whose arrays have room for every position, `copies` times. If they cannot, a filter is compacted first.
NodePtr with_room_for(NodePtr input, std::int64_t copies);

const array::FiberList& fibers_of(const NodePtr& stored);
NodePtr array_of(const graph::Node& context, array::FiberList fibers, graph::Length length);
/// An array whose contents are undefined.
NodePtr fresh_array(const graph::Node& context, std::span<const Type> types, std::int64_t n);
/// Room for a count that the last position of `over` stores. It is zero if there may be none.
NodePtr count_from_last(const graph::Node& over);
NodePtr zeros(const graph::Node& context, Type type, std::int64_t n);
/// The front of an array, as long as the one element of `count` says.
NodePtr with_count(const NodePtr& stored, const NodePtr& count);
/// Waits for a 64-bit scalar, or the one element of a collection, and throws if it failed.
std::int64_t read_number(NodePtr collection);

} // namespace clcoll::detail::exec
