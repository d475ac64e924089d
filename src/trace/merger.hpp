#pragma once
// The work behind merge.hpp. merge.cpp joins values, and merge_structure.cpp joins loops and statements.

#include "trace/merge.hpp"

#include <unordered_map>

namespace clcoll::detail::tracing {

class Merger {
public:
    Merger(Graph& graph, bool joins_equal_constants) : graph_(graph), joins_equal_constants_(joins_equal_constants) {}

    /// False if it met too many constants that it may not join.
    bool run(std::span<const PathStep> steps, std::span<const Id> path_results, std::span<Id> merged);

private:
    using Pairs = std::unordered_map<std::uint64_t, Id>;

    /// The bodies of two loops, while they are compared.
    struct Bodies {
        std::uint16_t level;
        Pairs merged;
        std::unordered_map<Id, Id> partner_variables;
    };

    // Beyond this the arms are left as they are, which bounds the recursion.
    static constexpr int max_depth = 2000;

    static std::uint64_t pair_of(Id a, Id b) { return std::uint64_t{a} << 32U | b; }

    Id as_path_result(Id id);
    Id merge(Id a, Id b, int depth);
    Id merge_new(Id a, Id b, int depth);
    bool has_baked_operand(const Node& node) const { return bakes_operand(node) && graph_[node.words[1]].is_known(); }
    bool have_one_form(const Node& x, const Node& y) const;

    // These give `no_id` where the two cannot be one.
    Id merge_lists(Id a, Id b, int depth);
    Id merge_loops(Id a, Id b, int depth);
    Id merge_in_bodies(Id a, Id b, Bodies& bodies, int depth);
    Id merge_statement(Id a, Id b);

    Id merge_statements(Id a, Id b);

    Graph& graph_;
    bool joins_equal_constants_;
    int constant_pairs_ = 0;
    PathStep fork_;
    Pairs merged_pairs_;
};

} // namespace clcoll::detail::tracing
