#pragma once
// The limits of fusion, and the estimates they are judged by.

#include "graph/node.hpp"

namespace clcoll::detail::graph {

Estimate estimate_of(const Node& node);

/// How often one run of `function` reads `table`, its capture number `slot`.
std::int64_t lookups_of(const ir::Function& function, std::size_t slot, const Node& table);

/// Whether storing `table` beats recomputing it for `lookups` reads from each of `positions` places.
bool is_worth_storing(const Node& table, std::int64_t positions, std::int64_t lookups);

enum class Use : std::uint8_t { in_step, at_other_positions };

/// Why `node` must be stored before anything more is built on it, or null. Cutting here keeps every graph
/// shallow, so that walking and freeing one cannot overflow the stack.
const char* reason_to_cut(const NodePtr& node, Use use);

} // namespace clcoll::detail::graph
