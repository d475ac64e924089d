#pragma once
// Seeded random programs with branches, loops and stores, as trees.

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

namespace test::program {

enum class Kind {
    variable,
    constant,
    // These have operands.
    add,
    mix,
    let,
    lookup,
    view_lookup,
    scope,
    // These decide, and so add paths.
    if_less,
    if_both,
    guarded_lookup,
    twins,
    // These repeat.
    sequence,
    while_loop,
    // These need a parallel_for.
    store,
    load,
    exchange,
    accumulate,
    // The stages of a sequence.
    map,
    filter,
    index
};

enum class Source { fixed_count, own_count, range, array, filtered_array };
enum class Ending { sum, float_sum, product, count, any, all, fold, for_each, min, max, argmin, argmax };

struct Tree {
    Kind kind = Kind::variable;
    unsigned number = 0;
    /// A sequence has its two bounds, its body, and then its stages.
    std::vector<Tree> operands;
    Source source = Source::fixed_count;
    Ending ending = Ending::sum;
};

class Maker {
public:
    Maker(std::mt19937& random, bool has_effects) : random_(random), has_effects_(has_effects) {}

    Tree make(int depth) {
        if (depth <= 0) return {below(4) == 0 ? Kind::constant : Kind::variable, below(1000), {}};
        Tree tree{choose_kind(), below(1000), {}};
        switch (tree.kind) {
        case Kind::sequence: fill_sequence(tree, depth); break;
        case Kind::while_loop: tree.operands = {make(depth / 2), in_own_scope(1), in_own_scope(depth - 1)}; break;
        case Kind::scope: tree.operands = {make(depth / 2), in_own_scope(depth - 1)}; break;
        case Kind::if_less:
        case Kind::if_both: tree.operands = {make(depth / 2), make(depth - 1), make(shallower(depth))}; break;
        case Kind::twins:
            tree.operands = {make(0), make(depth - 1)};
            tree.operands.push_back(mutated(tree.operands[1]));
            break;
        case Kind::lookup:
        case Kind::view_lookup:
        case Kind::load: tree.operands = {make(depth - 1)}; break;
        default: tree.operands = {make(shallower(depth)), make(depth - 1)};
        }
        return tree;
    }

private:
    unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }
    int shallower(int depth) { return std::max(depth - 1 - static_cast<int>(below(3)), 0); }

    template <class Enum>
    Enum among(Enum first, Enum last) {
        const auto start = static_cast<unsigned>(first);
        return static_cast<Enum>(start + below(static_cast<unsigned>(last) - start + 1));
    }

    Kind choose_kind() {
        const unsigned group = below(has_effects_ ? 13 : 9);
        if (group >= 9) return among(Kind::store, Kind::accumulate);
        if (group < 3 && decisions_left_ > 0) {
            --decisions_left_;
            return among(Kind::if_less, Kind::twins);
        }
        if (group >= 3 && group < 6 && loops_left_ > 0) {
            --loops_left_;
            return below(4) == 0 ? Kind::while_loop : Kind::sequence;
        }
        return among(Kind::add, Kind::scope);
    }

    Tree in_own_scope(int depth) {
        const int outer_decisions = std::exchange(decisions_left_, 2);
        Tree tree = make(depth);
        decisions_left_ = outer_decisions;
        return tree;
    }

    void fill_sequence(Tree& tree, int depth) {
        tree.source = among(Source::fixed_count, Source::filtered_array);
        tree.ending = has_effects_ && below(3) == 0 ? Ending::for_each : among(Ending::sum, Ending::argmax);
        tree.operands = {make(depth / 2), make(0)};
        // An extreme is guarded by a count, and both must see the same elements.
        const bool had_effects = std::exchange(has_effects_, has_effects_ && tree.ending < Ending::min);
        tree.operands.push_back(in_own_scope(depth - 1));
        for (unsigned left = below(3); left > 0; --left)
            tree.operands.push_back({among(Kind::map, Kind::index), 0, {in_own_scope(depth / 2)}});
        has_effects_ = had_effects;
    }

    /// The same code with a few other leaves, which is what merging two paths must tell apart.
    Tree mutated(Tree tree) {
        if (tree.operands.empty()) return below(4) == 0 ? make(0) : tree;
        if (below(6) == 0) tree.number = below(1000);
        if ((tree.kind == Kind::add || tree.kind == Kind::mix) && below(3) == 0)
            std::swap(tree.operands[0], tree.operands[1]);
        for (Tree& operand : tree.operands) operand = mutated(operand);
        return tree;
    }

    std::mt19937& random_;
    bool has_effects_;
    int decisions_left_ = 3;
    int loops_left_ = 4;
};

} // namespace test::program
