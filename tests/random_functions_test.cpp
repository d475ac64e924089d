// Random branching functions, traced and run on plain ints under range-v3.

#include "support/checks.hpp"

#include <range/v3/numeric/accumulate.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/transform.hpp>

#include <random>
#include <set>

using namespace clcoll;
using namespace test;

namespace {

enum class Kind {
    input,
    constant,
    add,
    subtract,
    multiply,
    exclusive_or,
    smaller,
    select,
    scope,
    // These decide, and so add paths.
    if_less,
    if_both,
    if_either,
    divide,
    remainder,
    lookup
};

struct Tree {
    Kind kind = Kind::input;
    int constant = 0;
    std::vector<Tree> operands;
};

constexpr int table_size = 23;

class TreeMaker {
public:
    explicit TreeMaker(std::mt19937& random) : random_(random) {}

    Tree make(int depth) {
        if (depth == 0) return {below(3) == 0 ? Kind::constant : Kind::input, below(41) - 20, {}};
        const auto first = static_cast<int>(decisions_left_ > 0 && below(2) == 0 ? Kind::if_less : Kind::add);
        const auto last = static_cast<int>(decisions_left_ > 0 ? Kind::lookup : Kind::scope);
        Tree tree{static_cast<Kind>(first + below(last - first + 1)), below(41) - 20, {}};
        if (tree.kind >= Kind::if_less) --decisions_left_;
        const int decisions_before = decisions_left_;
        tree.operands.push_back(make(depth - 1));
        const int first_decisions = decisions_before - decisions_left_;
        tree.operands.push_back(make(below(depth)));
        // A repeated subtree is what the graph shares, across branches too.
        const bool repeats = below(4) == 0 && first_decisions <= decisions_left_;
        if (repeats) decisions_left_ -= first_decisions;
        tree.operands.push_back(repeats ? tree.operands[0] : make(below(depth)));
        return tree;
    }

private:
    int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

    std::mt19937& random_;
    int decisions_left_ = 6; // Of up to three ways each, which stays under a scope's 1,024 paths.
};

/// Values stay far from overflow, so the plain run is defined.
template <class Int, class Lookup>
Int evaluate(const Tree& tree, const Int& x, const Lookup& table) {
    if (tree.kind == Kind::input) return x;
    if (tree.kind == Kind::constant) return tree.constant;

    const auto operand = [&](std::size_t i) -> Int { return evaluate(tree.operands[i], x, table); };
    const Int a = operand(0);
    switch (tree.kind) {
    case Kind::add: return a + operand(1);
    case Kind::subtract: return operand(2) - a;
    case Kind::multiply: return (a % 100) * (operand(1) % 100);
    case Kind::exclusive_or: return a ^ operand(2);
    case Kind::smaller: return min(a, operand(1));
    case Kind::select: {
        const Int otherwise = operand(2);
        return select(a < tree.constant, operand(1), otherwise);
    }
    case Kind::scope: return a + block([&] { return operand(2); });
    case Kind::if_less: return a < tree.constant ? operand(1) : operand(2);
    case Kind::if_both: return a > tree.constant && (operand(1) & 1) == 0 ? operand(2) : a;
    case Kind::if_either: return a % 3 == 0 || operand(1) > x ? a : operand(2);
    case Kind::divide: return a % 4 != 0 ? operand(1) / (a % 4) : operand(2);
    case Kind::remainder: return a == 0 ? operand(2) : operand(1) % a;
    default: return a >= 0 && a < table_size ? table(a) : operand(2);
    }
}

/// Many random trees are nearly constant, and would hide a wrong branch.
Tree varied_tree(unsigned seed) {
    std::mt19937 random(seed);
    while (true) {
        Tree tree = TreeMaker(random).make(4);
        std::set<int> values;
        for (int x = -50; x <= 50; ++x) values.insert(evaluate(tree, x, [](int i) { return i; }));
        if (values.size() >= 20) return tree;
    }
}

} // namespace

TEST_CASE("random branching functions agree with their plain run", "[random_functions][kernels]") {
    namespace views = ranges::views;
    const auto host_table =
        tabulate(table_size, [](std::int64_t i) { return static_cast<int>(scrambled(i) % 61) - 30; });
    const CLArray<int> device_table(host_table);
    const auto is_odd = [](auto y) { return y % 2 != 0; };

    for (unsigned seed = 0; seed < seed_count(24); ++seed) {
        const Tree tree = varied_tree(seed);
        const auto traced = [&](Expr<int> x) {
            return evaluate(tree, x, [&](Expr<int> i) { return device_table[i]; });
        };
        const auto plain = [&](int x) {
            return evaluate(tree, x, [&](int i) { return host_table.at(static_cast<std::size_t>(i)); });
        };

        for (const std::int64_t n : edge_sizes()) {
            CAPTURE(seed, n);
            const auto input = tabulate(n, [](std::int64_t i) { return static_cast<int>(scrambled(i) % 101) - 50; });
            const auto expected = input | views::transform(plain) | ranges::to<std::vector>();
            const CLView<int> actual = CLArray<int>(input).map(traced);
            if (seed % 6 == 0) {
                CHECK_RESULT(actual.filter(is_odd), expected | views::filter(is_odd) | ranges::to<std::vector>());
            } else if (seed % 6 == 1) {
                CHECK_RESULT(actual.sum(), ranges::accumulate(expected, std::int64_t{0}));
            } else {
                CHECK_RESULT(actual, expected);
            }
        }
    }
}
