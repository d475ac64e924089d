#include "graph/monoid_builder.hpp"

#include "ir/analysis/joins.hpp"

#include <utility>

namespace clcoll::detail::graph {

using ir::Id;
using ir::IdList;

MonoidBuilder::Field MonoidBuilder::next_field(Id term, std::uint64_t identity_bits) {
    const Type type = graph_.type(term);
    const Id identity = graph_.literal(type, identity_bits);
    const auto number = static_cast<Id>(monoid_.terms.size());
    monoid_.terms.push_back(presence_ == ir::no_id ? term : graph_.branch(presence_, term, identity));
    monoid_.identity.push_back(identity);
    return {graph_.leaf(Op::param, type, 2 * number), graph_.leaf(Op::param, type, 2 * number + 1)};
}

MonoidBuilder::Field MonoidBuilder::next_joined_field(Id term, Op join) {
    const Type type = graph_.type(term);
    laws().commutes = laws().commutes && ir::commutes(join, type);
    if (ir::is_float(type) && !is_short_float(type) && join == Op::add)
        monoid_.sums.push_back(static_cast<std::uint16_t>(terms().size()));
    if (ir::is_float(type) && join != Op::add) laws().is_sum = false;
    return next_field(term, ir::identity_bits(join, type));
}

MonoidBuilder::Field MonoidBuilder::add_field(Id term, std::uint64_t identity_bits) {
    laws().is_sum = false;
    return next_field(term, identity_bits);
}

Id MonoidBuilder::add_join(Id term, Op join) {
    const auto [a, b] = next_joined_field(term, join);
    combine_by(ir::joined_by(graph_, join, a, b));
    return a;
}

void MonoidBuilder::add_key(Id term) { combine_by(next_field(term, 0).a); }

void MonoidBuilder::add_counter(Id term, bool starts_segments) {
    const auto [a, b] = next_field(term, 0);
    combine_by(graph_.binary(graph_.type(term) == Type::boolean ? Op::bit_or : Op::add, a, b));
    if (!starts_segments) return;
    restarts_ = graph_.convert(Type::boolean, b);
    laws().restarts = true;
    laws().commutes = false;
}

MonoidBuilder::Totals MonoidBuilder::add_operator(const TracedOperator& op, Id holds, std::span<const Id> terms) {
    const bool has_identity = op.has_identity();
    const Field holding = has_identity ? Field{ir::no_id, ir::no_id} : add_field(holds, 0);
    IdList left;
    IdList right;
    for (std::size_t k = 0; k < terms.size(); ++k) {
        const auto [a, b] = has_identity ? next_joined_field(terms[k], op.joins[k]) : add_field(terms[k], 0);
        left.push_back(a);
        right.push_back(b);
    }
    const IdList both = apply(fuser_, op, left, right);
    if (has_identity) {
        for (std::size_t k = 0; k < both.size(); ++k)
            combine_by(restarts_ == ir::no_id ? both[k] : graph_.select(restarts_, right[k], both[k]));
        return {ir::no_id, left};
    }
    laws().commutes = false;
    const Id continues = restarts_ == ir::no_id
                             ? holding.a
                             : graph_.binary(Op::bit_and, holding.a, graph_.unary(Op::logical_not, restarts_));
    combine_by(graph_.binary(Op::bit_or, continues, holding.b));
    for (std::size_t k = 0; k < both.size(); ++k)
        combine_by(graph_.branch(continues, graph_.branch(holding.b, both[k], left[k]), right[k]));
    return {holding.a, left};
}

ir::Monoid MonoidBuilder::finish() {
    if (!laws().is_sum) monoid_.sums.clear();
    return std::move(monoid_);
}

IdList apply(Fuser& fuser, const TracedOperator& op, IdList left, const IdList& right) {
    if (op.closure.function) {
        left.insert(left.end(), right.begin(), right.end());
        return fuser.call(*op.closure.function, as_span(left), as_span(op.closure.captures));
    }
    for (std::size_t k = 0; k < left.size(); ++k)
        left[k] = ir::joined_by(fuser.graph(), op.joins[k], left[k], right[k]);
    return left;
}

} // namespace clcoll::detail::graph
