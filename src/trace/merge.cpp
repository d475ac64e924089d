#include "trace/merger.hpp"

#include <algorithm>

namespace clcoll::detail::tracing {
namespace {

// Two equal constants on two paths may be one use, or a capture that happens to equal a literal. Keeping them apart
// makes the graph's shape independent of values, but doubles them at each `if`; so it is done up to this many pairs.
constexpr int max_constant_pairs = 12;

} // namespace

bool Merger::run(std::span<const PathStep> steps, std::span<const Id> path_results, std::span<Id> merged) {
    const std::size_t width = merged.size();
    SmallVector<Id, 64> stack;
    for (const PathStep& step : steps) {
        if (step.condition == no_id) {
            for (const Id id : path_results.subspan(step.mark, width)) stack.push_back(as_path_result(id));
            continue;
        }
        fork_ = step;
        merged_pairs_.clear();
        const std::size_t taken = stack.size() - 2 * width;
        for (std::size_t i = taken; i < taken + width; ++i) {
            const Id a = stack[i];
            const Id b = stack[i + width];
            stack[i] = graph_.type(a) == Type::none ? merge_statements(a, b) : merge(a, b, 0);
        }
        stack.resize(taken + width);
        if (!joins_equal_constants_ && constant_pairs_ > max_constant_pairs) return false;
    }
    std::ranges::copy(stack, merged.begin());
    return true;
}

/// A plain `bool` at the end of a path comes from `&&` or `||`, not from a capture.
Id Merger::as_path_result(Id id) {
    const Node node = graph_[id];
    return node.op == Op::constant && node.type == Type::boolean ? graph_.literal(node.type, node.bits()) : id;
}

Id Merger::merge(Id a, Id b, int depth) {
    if (a == b) return a;
    // What was made before the fork is no repeat of code after it.
    if (a < fork_.mark || b < fork_.mark || depth > max_depth) return graph_.branch(fork_.condition, a, b);
    if (const auto found = merged_pairs_.find(pair_of(a, b)); found != merged_pairs_.end()) return found->second;
    const Id result = merge_new(a, b, depth);
    merged_pairs_.emplace(pair_of(a, b), result);
    return result;
}

Id Merger::merge_new(Id a, Id b, int depth) {
    Node x = graph_[a];
    const Node y = graph_[b];
    if (x.op == Op::constant && y.op == Op::constant) {
        if (joins_equal_constants_ && x == y) return a;
        ++constant_pairs_;
    }
    // An outer value is computed before its loop, where the condition is not known yet.
    if (x.op == Op::outer || !have_one_form(x, y)) return graph_.branch(fork_.condition, a, b);
    if (x.op == Op::result || x.op == Op::external) {
        x.words[0] = x.op == Op::result ? merge_loops(x.words[0], y.words[0], depth + 1)
                                        : merge_lists(x.words[0], y.words[0], depth + 1);
        return x.words[0] != no_id ? graph_.add(x) : graph_.branch(fork_.condition, a, b);
    }
    // A choice between two divisors could not be baked in.
    const bool has_baked = has_baked_operand(x) || has_baked_operand(y);
    if (has_baked && graph_[x.words[1]] != graph_[y.words[1]]) return graph_.branch(fork_.condition, a, b);
    for (std::size_t i = 0; i < (has_baked ? 1 : arity(x.op)); ++i)
        x.words[i] = merge(x.words[i], y.words[i], depth + 1);
    return graph_.add(x);
}

bool Merger::have_one_form(const Node& x, const Node& y) const {
    if (x.op != y.op || x.type != y.type || x.tag != y.tag || arity(x.op) == 0) return false;
    for (std::size_t i = 0; i < x.words.size(); ++i) {
        const bool alike =
            i < arity(x.op) ? graph_.type(x.words[i]) == graph_.type(y.words[i]) : x.words[i] == y.words[i];
        if (!alike) return false;
    }
    return true;
}

void merge_paths(Graph& graph, std::span<const PathStep> steps, std::span<const Id> path_results,
                 std::span<Id> merged) {
    if (!Merger(graph, false).run(steps, path_results, merged)) Merger(graph, true).run(steps, path_results, merged);
}

} // namespace clcoll::detail::tracing
