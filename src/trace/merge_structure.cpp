#include "ir/structure.hpp"
#include "trace/merger.hpp"

#include <algorithm>
#include <utility>

namespace clcoll::detail::tracing {
namespace {

/// Whether the body of a loop at `level` has this from outside.
bool is_given(const Node& node, std::uint16_t level) {
    if (node.op == Op::outer) return node.tag <= level;
    if (node.op == Op::counter || node.op == Op::state) return node.tag < level;
    return node.is_known();
}

} // namespace

Id Merger::merge_lists(Id a, Id b, int depth) {
    IdList x = items_of(graph_.nodes(), a);
    const IdList y = items_of(graph_.nodes(), b);
    if (!std::ranges::equal(x, y, [this](Id p, Id q) { return graph_.type(p) == graph_.type(q); })) return no_id;
    for (std::size_t k = 0; k < x.size(); ++k) x[k] = merge(x[k], y[k], depth);
    return graph_.list(as_span(x));
}

/// Only loops that are the same code join, so that every choice between them is made once, before the first step.
Id Merger::merge_loops(Id a, Id b, int depth) {
    if (a == b) return a;
    if (const auto found = merged_pairs_.find(pair_of(a, b)); found != merged_pairs_.end()) return found->second;
    Node x = graph_[a];
    const Node y = graph_[b];
    Id result = no_id;
    // A loop from before the fork may have the level of one that the condition depends on.
    if (a >= fork_.mark && b >= fork_.mark && x.tag == y.tag) {
        const bool joined_constants = std::exchange(joins_equal_constants_, true);
        Bodies bodies{x.tag, {}, {}};
        x.words = {merge_lists(x.words[0], y.words[0], depth), merge_in_bodies(x.words[1], y.words[1], bodies, depth),
                   merge_in_bodies(x.words[2], y.words[2], bodies, depth)};
        joins_equal_constants_ = joined_constants;
        if (std::ranges::count(x.words, no_id) == 0) result = graph_.add(x);
    }
    merged_pairs_.emplace(pair_of(a, b), result);
    return result;
}

Id Merger::merge_in_bodies(Id a, Id b, Bodies& bodies, int depth) {
    if (a == b) return a;
    if (const auto found = bodies.merged.find(pair_of(a, b)); found != bodies.merged.end()) return found->second;
    Node x = graph_[a];
    const Node y = graph_[b];
    if (x.type != y.type || depth > max_depth) return no_id;
    if (x.op == Op::variable && y.op == Op::variable) {
        const Id partner = bodies.partner_variables.try_emplace(graph_.name_of(b), graph_.name_of(a)).first->second;
        return partner == graph_.name_of(a) ? a : no_id;
    }
    if (is_given(x, bodies.level) && is_given(y, bodies.level)) {
        const auto outside = [&](const Node& node, Id id) {
            return node.op == Op::outer && node.tag == bodies.level ? node.words[0] : id;
        };
        x = {Op::outer, x.type, bodies.level, {merge(outside(x, a), outside(y, b), depth + 1), 0, 0}};
    } else {
        if (!have_one_form(x, y)) return no_id;
        for (std::size_t i = 0; i < arity(x.op); ++i) {
            x.words[i] = merge_in_bodies(x.words[i], y.words[i], bodies, depth + 1);
            if (x.words[i] == no_id) return no_id;
        }
    }
    return bodies.merged[pair_of(a, b)] = graph_.add(x);
}

/// The joined statement sets the variables of both, since only one of the two paths is taken.
Id Merger::merge_statement(Id a, Id b) {
    Node x = graph_[a];
    const Node y = graph_[b];
    if (x.op != y.op || x.tag != y.tag) return no_id;
    if (x.op == Op::when) {
        x.words = {merge(x.words[0], y.words[0], 0), merge_statements(x.words[1], y.words[1]),
                   merge_statements(x.words[2], y.words[2])};
    } else if (x.op == Op::run) {
        x.words[0] = merge_loops(x.words[0], y.words[0], 0);
        if (x.words[0] == no_id) return no_id;
        const IdList kept = items_of(graph_.nodes(), x.words[1]);
        const IdList dropped = items_of(graph_.nodes(), y.words[1]);
        for (std::size_t k = 0; k < kept.size(); ++k) graph_.join_variables(kept[k], dropped[k]);
    } else if (x.op == Op::watch) {
        if (x.words[0] != y.words[0]) return no_id;
        x.words[1] = merge(x.words[1], y.words[1], 0);
    } else {
        const bool sets_variable = x.op != Op::store;
        if (sets_variable) graph_.join_variables(x.words[0], y.words[0]);
        for (std::size_t i = sets_variable ? 1 : 0; i < arity(x.op); ++i) x.words[i] = merge(x.words[i], y.words[i], 0);
    }
    return graph_.add(x);
}

/// What came before the fork is the same on both paths, what comes after the `if` is joined, and the rest is the `if`.
Id Merger::merge_statements(Id a, Id b) {
    IdList x = items_of(graph_.nodes(), a);
    IdList y = items_of(graph_.nodes(), b);
    const auto shared = static_cast<std::size_t>(std::ranges::mismatch(x, y).in1 - x.begin());
    IdList after;
    for (; x.size() > shared && y.size() > shared; x.pop_back(), y.pop_back()) {
        const Id joined = merge_statement(x.back(), y.back());
        if (joined == no_id) break;
        after.push_back(joined);
    }
    const Id when_true = graph_.list(as_span(x).subspan(shared));
    const Id when_false = graph_.list(as_span(y).subspan(shared));
    x.resize(shared);
    if (when_true != when_false)
        x.push_back(graph_.add({Op::when, Type::none, 0, {fork_.condition, when_true, when_false}}));
    x.insert(x.end(), after.rbegin(), after.rend());
    return graph_.list(as_span(x));
}

} // namespace clcoll::detail::tracing
