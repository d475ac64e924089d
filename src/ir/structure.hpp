#pragma once
// Loops and statements, spelled in nodes of three operands.
//
// A value is computed when something needs it. A statement runs where it stands in its list:
//   fetch(variable, index)           reads an output that the kernel also writes
//   store(index, value)
//   atomic_*(variable, index, value) the variable gets the old value
//   when(condition, list, list)
//   run(loop, variables)             the variables get its last state
// Each variable is set by one statement, which comes before every use of it.
//
// A loop's counter and state are named by its level of nesting, so that replays of a lambda agree. Its body sees
// anything else from outside only through `outer` nodes.

#include "ir/graph.hpp"

#include <span>

namespace clcoll::detail::ir {

IdList items_of(std::span<const Node> nodes, Id list);

/// Some statements, and the values to compute after them.
struct Region {
    IdList statements;
    IdList values;
};

/// While the counter is below `trips` and the value of `test` is true, `step` gives the next state.
struct Loop {
    std::uint16_t level = 0;
    /// `nothing` if only the test ends it.
    Id trips = no_id;
    IdList start;
    Region test;
    Region step;
};

Id add_loop(Graph& graph, const Loop& loop);
Loop loop_at(std::span<const Node> nodes, Id id);

/// What must be computed before the loop starts: its trips, its first state and the outer values of its body.
IdList inputs_of_loop(std::span<const Node> nodes, Id id);

/// The node that a chain of `outer` nodes stands for.
inline Id without_copies(const Graph& graph, Id id) {
    while (graph[id].op == Op::outer) id = graph[id].words[0];
    return id;
}

/// Whether the loop's end depends on its test alone.
inline bool is_unbounded(std::span<const Node> nodes, const Node& loop) {
    return nodes[nodes[loop.words[0]].words[0]].op == Op::nothing;
}

} // namespace clcoll::detail::ir
