// Random programs with loops and stores, traced and run on plain integers.

#include "support/program_machines.hpp"

using namespace clcoll;
using namespace test;
using namespace test::program;

namespace {

using Word = TracedMachine::Word;

int count_nodes(const Tree& tree, Kind first, Kind last) {
    int count = tree.kind >= first && tree.kind <= last ? 1 : 0;
    for (const Tree& operand : tree.operands) count += count_nodes(operand, first, last);
    return count;
}

/// Large enough to mix the features, and small enough to build quickly.
Tree random_tree(unsigned seed, bool has_effects) {
    std::mt19937 random(seed);
    while (true) {
        Tree tree = Maker(random, has_effects).make(5);
        const int loops = count_nodes(tree, Kind::sequence, Kind::while_loop);
        const bool has_enough_effects = !has_effects || count_nodes(tree, Kind::store, Kind::accumulate) >= 3;
        if (loops >= 2 && loops <= 5 && count_nodes(tree, Kind::if_less, Kind::twins) >= 2 && has_enough_effects &&
            count_nodes(tree, Kind::variable, Kind::index) <= 70) {
            return tree;
        }
    }
}

std::vector<unsigned> words(std::int64_t n, std::int64_t first) {
    return tabulate(n, [first](std::int64_t i) { return scrambled(first + i) % 1000; });
}

/// A tail alone, whole vectors with a tail, and enough to share between threads.
std::vector<std::int64_t> lengths() {
    return is_simulated() ? std::vector<std::int64_t>{19} : std::vector<std::int64_t>{7, 53, 2101};
}

/// Each program takes a second or two to build, and the portable profile differs only in how it reaches memory.
unsigned seeds() { return seed_count(is_simulated() ? 16 : profile_name() == "portable" ? 1 : 4); }

} // namespace

TEST_CASE("random functions with loops agree with their plain run", "[random_programs][kernels]") {
    const PlainMachine plain{words(table_size, 100)};
    const TracedMachine traced{CLArray<unsigned>(plain.table)};
    const auto is_odd = [](auto y) { return y % 2 != 0; };

    for (unsigned seed = 0; seed < seeds(); ++seed) {
        const Tree tree = random_tree(seed, false);
        const auto function = [&](Word x) { return evaluate(tree, std::vector<Word>{x / 8, x}, traced); };
        for (const std::int64_t n : lengths()) {
            CAPTURE(seed, n);
            const auto input = words(n, 0);
            const auto expected =
                mapped(input, [&](unsigned x) { return evaluate(tree, std::vector{x / 8, x}, plain); });
            const CLView<unsigned> actual = CLArray<unsigned>(input).map(function);
            if (seed % 4 == 1) {
                CHECK_RESULT(actual.filter(is_odd), filtered(expected, is_odd));
            } else if (seed % 4 == 2) {
                CHECK_RESULT(actual.sum(), std::accumulate(expected.begin(), expected.end(), std::uint64_t{0}));
            } else {
                CHECK_RESULT(actual, expected);
            }
            CHECK(function(input[0]).get() == expected[0]);
        }
    }
}

TEST_CASE("random bodies with stores agree with their plain run", "[random_programs][kernels]") {
    PlainMachine plain{words(table_size, 100)};
    const TracedMachine shared{CLArray<unsigned>(plain.table)};

    for (unsigned seed = 0; seed < seeds(); ++seed) {
        const Tree tree = random_tree(seed, true);
        for (const std::int64_t n : lengths()) {
            CAPTURE(seed, n);
            auto values = words(n, 0);
            auto cells = words(cell_count * n, 5000);
            auto totals = words(bin_count, 200);
            auto peaks = words(bin_count, 300);
            CLArray<unsigned> device_values(values), device_cells(cells), device_totals(totals), device_peaks(peaks);
            parallel_for(n, [&](auto i) {
                const TracedMachine traced{shared.table,  shared.odd_entries, shared.hashes, i, n,
                                           &device_cells, &device_totals,     &device_peaks};
                const Word x = device_values[i];
                device_values[i] = evaluate(tree, std::vector<Word>{cast<unsigned>(i), x}, traced);
            });

            plain = {plain.table, 0, n, cells.data(), totals.data(), peaks.data()};
            for (unsigned& x : values) {
                x = evaluate(tree, std::vector{static_cast<unsigned>(plain.item), x}, plain);
                ++plain.item;
            }
            CHECK_RESULT(device_values, values);
            CHECK_RESULT(device_cells, cells);
            CHECK_RESULT(device_totals, totals);
            CHECK_RESULT(device_peaks, peaks);
        }
    }
}
