#include "ir/merge.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace clcoll::detail::ir {
namespace {

// Two equal constants on two paths may be one use, or a capture that happens to equal a literal. Keeping them apart
// makes the graph's shape independent of values, but doubles them at each `if`; so it is done up to this many pairs.
constexpr int max_constant_pairs = 12;
// Beyond this the arms are left as they are, which bounds the recursion.
constexpr int max_merge_depth = 2000;

class Merger {
public:
    Merger(Graph& graph, bool joins_equal_constants) : graph_(graph), joins_equal_constants_(joins_equal_constants) {}

    /// False if it met too many constants that it may not join.
    bool run(std::span<const PathStep> steps, std::span<const Id> path_results, std::span<Id> merged) {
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
            for (std::size_t i = taken; i < taken + width; ++i) stack[i] = merge(stack[i], stack[i + width], 0);
            stack.resize(taken + width);
            if (!joins_equal_constants_ && constant_pairs_ > max_constant_pairs) return false;
        }
        std::ranges::copy(stack, merged.begin());
        return true;
    }

private:
    /// A plain `bool` at the end of a path comes from `&&` or `||`, not from a capture.
    Id as_path_result(Id id) {
        const Node node = graph_[id];
        return node.op == Op::constant && node.type == Type::boolean ? graph_.literal(node.type, node.bits()) : id;
    }

    Id merge(Id a, Id b, int depth) {
        if (a == b) return a;
        // What was made before the fork is no repeat of code after it.
        if (a < fork_.mark || b < fork_.mark || depth > max_merge_depth) return graph_.branch(fork_.condition, a, b);
        const std::uint64_t pair = std::uint64_t{a} << 32U | b;
        if (const auto found = merged_pairs_.find(pair); found != merged_pairs_.end()) return found->second;
        const Id result = merge_new(a, b, depth);
        merged_pairs_.emplace(pair, result);
        return result;
    }

    Id merge_new(Id a, Id b, int depth) {
        Node x = graph_[a];
        const Node y = graph_[b];
        if (x.op == Op::constant && y.op == Op::constant) {
            if (joins_equal_constants_ && x == y) return a;
            ++constant_pairs_;
        }
        if (!have_one_form(x, y)) return graph_.branch(fork_.condition, a, b);
        const std::size_t merged_operands = has_baked_operand(x) ? 1 : arity(x.op);
        for (std::size_t i = 0; i < merged_operands; ++i) x.words[i] = merge(x.words[i], y.words[i], depth + 1);
        return graph_.add(x);
    }

    bool has_baked_operand(const Node& node) const { return bakes_operand(node) && graph_[node.words[1]].is_known(); }

    bool have_one_form(const Node& x, const Node& y) const {
        if (x.op != y.op || x.type != y.type || x.tag != y.tag || arity(x.op) == 0) return false;
        for (std::size_t i = 0; i < x.words.size(); ++i) {
            const bool alike =
                i < arity(x.op) ? graph_.type(x.words[i]) == graph_.type(y.words[i]) : x.words[i] == y.words[i];
            if (!alike) return false;
        }
        // A choice between two divisors could not be baked in.
        return (!has_baked_operand(x) && !has_baked_operand(y)) || graph_[x.words[1]] == graph_[y.words[1]];
    }

    Graph& graph_;
    bool joins_equal_constants_;
    int constant_pairs_ = 0;
    PathStep fork_;
    std::unordered_map<std::uint64_t, Id> merged_pairs_;
};

} // namespace

void merge_paths(Graph& graph, std::span<const PathStep> steps, std::span<const Id> path_results,
                 std::span<Id> merged) {
    if (!Merger(graph, false).run(steps, path_results, merged)) Merger(graph, true).run(steps, path_results, merged);
}

} // namespace clcoll::detail::ir
