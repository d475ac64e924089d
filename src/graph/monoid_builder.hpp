#pragma once
// Builds the monoid of a stage, field by field.

#include "graph/algorithm_sinks.hpp"
#include "graph/fuser.hpp"
#include "ir/monoid.hpp"

namespace clcoll::detail::graph {

class MonoidBuilder {
public:
    /// One field, as the two parameters of the operator. What reads a total reads `a`.
    struct Field {
        ir::Id a;
        ir::Id b;
    };

    /// Where `presence` is false, each term is the identity. It is `no_id` for an input without a filter.
    MonoidBuilder(Fuser& fuser, ir::Id presence) : fuser_(fuser), graph_(fuser.graph()), presence_(presence) {}

    /// The caller gives each of these its operator by `combine_by`, in the same order.
    Field add_field(ir::Id term, std::uint64_t identity_bits);
    void combine_by(ir::Id result) { monoid_.combine.push_back(result); }

    /// A field with a built-in operator. Gives its total.
    ir::Id add_join(ir::Id term, Op join);
    /// A field that stays as it is, because only accumulators that agree in it are combined.
    void add_key(ir::Id term);
    /// The first field. It counts, or for a `bool` tells whether there was any.
    void add_counter(ir::Id term, bool starts_segments);

    struct Totals {
        /// Whether they hold anything, or `no_id` if the operator has an identity.
        ir::Id holds;
        ir::IdList values;
    };

    /// `holds` says whether there are terms at a position, for an operator that has no known identity.
    Totals add_operator(const TracedOperator& op, ir::Id holds, std::span<const ir::Id> terms);

    ir::Laws& laws() { return monoid_.laws; }
    const ir::IdList& terms() const { return monoid_.terms; }
    ir::Monoid finish();

private:
    Field next_field(ir::Id term, std::uint64_t identity_bits);
    Field next_joined_field(ir::Id term, Op join);

    Fuser& fuser_;
    ir::Graph& graph_;
    ir::Id presence_;
    /// Whether the second accumulator starts a segment, if any can.
    ir::Id restarts_ = ir::no_id;
    ir::Monoid monoid_;
};

/// `op(left, right)`, inlined.
ir::IdList apply(Fuser& fuser, const TracedOperator& op, ir::IdList left, const ir::IdList& right);

} // namespace clcoll::detail::graph
