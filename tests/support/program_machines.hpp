#pragma once
// Two ways to run a random program: with ordinary loops on plain integers, and through clcoll.

#include "checks.hpp"
#include "random_program.hpp"

#include <algorithm>
#include <numeric>

namespace test::program {

inline constexpr unsigned table_size = 7;
/// The cells that each item of a parallel_for has to itself, and the bins that all share.
inline constexpr unsigned cell_count = 3;
inline constexpr unsigned bin_count = 5;

/// Everything but loops and memory, which `machine` provides. Words are unsigned, so the plain run is defined.
template <class Machine, class Word>
Word evaluate(const Tree& tree, const std::vector<Word>& variables, const Machine& machine) {
    if (tree.kind == Kind::constant) return tree.number;
    // The innermost variable is the likeliest.
    if (tree.kind == Kind::variable)
        return variables[variables.size() - 1 - (tree.number % 2 == 0 ? 0 : tree.number / 2 % variables.size())];

    const auto operand = [&](std::size_t k) -> Word { return evaluate(tree.operands[k], variables, machine); };
    const auto with = [&](const Tree& body, std::initializer_list<Word> more) -> Word {
        std::vector<Word> inner = variables;
        inner.insert(inner.end(), more);
        return evaluate(body, inner, machine);
    };
    const Word a = operand(0);
    switch (tree.kind) {
    case Kind::add: return a + operand(1);
    case Kind::mix: return (a * 40503U >> 3) ^ operand(1);
    case Kind::let: return with(tree.operands[1], {a}) - a;
    case Kind::lookup: return machine.lookup(a % table_size) + a;
    case Kind::view_lookup: return machine.view_lookup(a % table_size) + a;
    case Kind::scope: return a + machine.scope([&] { return operand(1); });
    case Kind::if_less:
    case Kind::twins: return a % 5 < tree.number % 4 + 1 ? operand(1) : operand(2);
    case Kind::if_both: return a % 3 != 0 && (operand(2) & 1) == 0 ? operand(1) : a;
    case Kind::guarded_lookup: return a % 16 < table_size ? machine.lookup(a % 16) : operand(1);
    case Kind::sequence: return machine.sequence(tree, a, operand(1), with);
    case Kind::while_loop:
        return machine.repeat(
            a, [&](Word state, Word steps) { return steps < 4U && with(tree.operands[1], {state}) % 4 != 0; },
            [&](Word state, Word steps) { return state * 3 + with(tree.operands[2], {steps, state}); });
    case Kind::load: return a + machine.load(a % cell_count);
    default: return machine.write(tree, a, operand(1)) + a;
    }
}

struct PlainMachine {
    std::vector<unsigned> table;
    std::int64_t item = 0;
    std::int64_t items = 0;
    unsigned* cells = nullptr;
    unsigned* totals = nullptr;
    unsigned* peaks = nullptr;

    unsigned lookup(unsigned k) const { return table.at(k); }
    unsigned view_lookup(unsigned k) const {
        unsigned state = 1;
        for (unsigned j = 0; j < k; ++j) state = state * 31 + table.at(j);
        return state;
    }
    unsigned scope(const auto& body) const { return body(); }
    unsigned& load(unsigned cell) const { return cells[cell * items + item]; }

    unsigned write(const Tree& tree, unsigned where, unsigned value) const {
        unsigned& cell = load((tree.number % 2 == 0 ? where : tree.number) % cell_count);
        if (tree.kind == Kind::store) return cell = value;
        if (tree.kind == Kind::exchange)
            return std::exchange(cell, tree.number % 3 == 0 ? std::min(cell, value) : cell + value);
        if (tree.number % 3 == 0) {
            peaks[where % bin_count] = std::max(peaks[where % bin_count], value);
        } else {
            totals[where % bin_count] += value;
        }
        return value;
    }

    unsigned repeat(unsigned state, const auto& goes_on, const auto& step) const {
        unsigned steps = 0;
        for (; goes_on(state, steps); ++steps) state = step(state, steps);
        return state + steps;
    }

    std::vector<unsigned> source(const Tree& tree, unsigned a, unsigned b) const {
        if (tree.source == Source::array) return table;
        if (tree.source == Source::filtered_array) return filtered(table, [](unsigned x) { return x % 2 == 1; });
        const int from = tree.source == Source::range ? static_cast<int>(b % 5) - 3 : 0;
        const int to =
            tree.source == Source::fixed_count ? static_cast<int>(tree.number % 5) : static_cast<int>(a % 6) - 1;
        std::vector<unsigned> elements;
        for (int k = from; k < to; ++k) elements.push_back(static_cast<unsigned>(k));
        return elements;
    }

    unsigned sequence(const Tree& tree, unsigned a, unsigned b, const auto& with) const {
        const Tree& body = tree.operands[2];
        std::vector<unsigned> positions(tree.operands.size());
        std::vector<unsigned> values;
        unsigned state = a;
        for (unsigned x : source(tree, a, b)) {
            bool is_kept = true;
            for (std::size_t k = 3; is_kept && k < tree.operands.size(); ++k) {
                const Tree& stage = tree.operands[k];
                if (stage.kind == Kind::map) x = with(stage.operands[0], {x});
                if (stage.kind == Kind::filter) is_kept = (with(stage.operands[0], {x}) + x) % 3 != 0;
                if (stage.kind == Kind::index) x = x * 7 + positions[k]++;
            }
            if (!is_kept) continue;
            if (tree.ending == Ending::fold) {
                state = state * 5 + with(body, {state, x});
                continue;
            }
            values.push_back(with(body, {x}) + x);
            if (tree.ending == Ending::any && values.back() % 4 == 0) return a + 1;
            if (tree.ending == Ending::all && values.back() % 4 == 0) return a;
        }
        if (tree.ending >= Ending::min && values.empty()) return a;
        switch (tree.ending) {
        case Ending::sum: return std::accumulate(values.begin(), values.end(), a);
        case Ending::float_sum:
            return std::accumulate(values.begin(), values.end(), a, [](unsigned s, unsigned x) { return s + x % 64; });
        case Ending::product: return a + std::accumulate(values.begin(), values.end(), 1U, std::multiplies<>());
        case Ending::count: return a + std::ranges::count_if(values, [](unsigned x) { return x % 4 == 0; });
        case Ending::all: return a + 1;
        case Ending::min: return a + std::ranges::min(values);
        case Ending::max: return a + std::ranges::max(values);
        case Ending::argmin: return a + (std::ranges::min_element(values) - values.begin());
        case Ending::argmax: return a + (std::ranges::max_element(values) - values.begin());
        default: return state;
        }
    }
};

struct TracedMachine {
    using Word = clcoll::Expr<unsigned>;

    clcoll::CLArray<unsigned> table;
    clcoll::CLArray<unsigned> odd_entries = table.filter([](auto x) { return x % 2 == 1; });
    clcoll::CLView<unsigned> hashes = clcoll::iota(table_size).map([this](auto k) {
        return clcoll::loop(k).fold(1U, [this](auto state, auto j) { return state * 31 + std::as_const(table)[j]; });
    });
    clcoll::Expr<std::int64_t> item = 0;
    std::int64_t items = 0;
    clcoll::CLArray<unsigned>* cells = nullptr;
    clcoll::CLArray<unsigned>* totals = nullptr;
    clcoll::CLArray<unsigned>* peaks = nullptr;

    Word lookup(Word k) const { return table[k]; }
    Word view_lookup(Word k) const { return hashes[k]; }
    Word scope(const auto& body) const { return clcoll::block(body); }
    Word load(Word cell) const { return (*cells)[cell * items + item]; }

    Word write(const Tree& tree, Word where, Word value) const {
        const auto cell = (tree.number % 2 == 0 ? where % cell_count : Word(tree.number % cell_count)) * items + item;
        if (tree.kind == Kind::store) return (*cells)[cell] = value;
        if (tree.kind == Kind::exchange)
            return tree.number % 3 == 0 ? atomic_min(*cells, cell, value) : atomic_add(*cells, cell, value);
        if (tree.number % 3 == 0) {
            atomic_max(*peaks, where % bin_count, value);
        } else {
            atomic_add(*totals, where % bin_count, value);
        }
        return value;
    }

    Word repeat(Word first, const auto& goes_on, const auto& step) const {
        const auto [state, steps] = clcoll::while_loop(
            std::pair(first, 0U), goes_on, [&](Word now, Word k) { return std::pair(step(now, k), k + 1); });
        return state + steps;
    }

    clcoll::CLLoop<unsigned> source(const Tree& tree, Word a, Word b) const {
        using clcoll::cast;
        using clcoll::loop;
        const auto as_word = [](auto k) { return cast<unsigned>(k); };
        switch (tree.source) {
        case Source::fixed_count: return loop(tree.number % 5);
        case Source::own_count: return loop(cast<int>(a % 6) - 1).map(as_word);
        case Source::range: return loop(cast<int>(b % 5) - 3, cast<int>(a % 6) - 1).map(as_word);
        default: return loop(tree.source == Source::array ? table : odd_entries);
        }
    }

    Word sequence(const Tree& tree, Word a, Word b, const auto& with) const {
        using clcoll::cast;
        const Tree& body = tree.operands[2];
        clcoll::CLLoop<unsigned> elements = source(tree, a, b);
        for (std::size_t k = 3; k < tree.operands.size(); ++k) {
            const Tree& stage = tree.operands[k];
            const auto apply = [&with, &stage](Word x) { return with(stage.operands[0], {x}); };
            if (stage.kind == Kind::map) elements = elements.map(apply);
            if (stage.kind == Kind::filter)
                elements = elements.filter([apply](Word x) { return (apply(x) + x) % 3 != 0; });
            if (stage.kind == Kind::index)
                elements = elements.zip_with_index().map([](auto x, auto i) { return x * 7 + cast<unsigned>(i); });
        }
        const auto values = elements.map([&](Word x) { return with(body, {x}) + x; });
        const auto is_round = [](Word x) { return x % 4 == 0; };
        if (tree.ending >= Ending::min && values.count() == 0) return a;
        switch (tree.ending) {
        case Ending::sum: return a + cast<unsigned>(values.sum());
        case Ending::float_sum: return a + cast<unsigned>(values.map([](Word x) { return cast<float>(x % 64); }).sum());
        case Ending::product: return a + cast<unsigned>(values.product());
        case Ending::count: return a + cast<unsigned>(values.count(is_round));
        case Ending::any: return a + values.any(is_round);
        case Ending::all: return a + values.all([](Word x) { return x % 4 != 0; });
        case Ending::min: return a + values.min();
        case Ending::max: return a + values.max();
        case Ending::argmin: return a + cast<unsigned>(values.argmin());
        case Ending::argmax: return a + cast<unsigned>(values.argmax());
        case Ending::fold:
            return elements.fold(a, [&](Word state, Word x) { return state * 5 + with(body, {state, x}); });
        default: elements.for_each([&](Word x) { with(body, {x}); }); return a;
        }
    }
};

} // namespace test::program
