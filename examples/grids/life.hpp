#pragma once
// Conway's game of life on a torus: one stencil for each generation.

#include <clcoll/clcoll.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <random>
#include <utility>
#include <vector>

namespace life {

using namespace clcoll;

using Board = CLArray<std::uint8_t, 2>;

inline Board evolve(const Board& first, int generations) {
    const auto lives = [](auto at) {
        const auto neighbours =
            at(-1, -1) + at(-1, 0) + at(-1, 1) + at(0, -1) + at(0, 1) + at(1, -1) + at(1, 0) + at(1, 1);
        return cast<std::uint8_t>(neighbours == 3 || (neighbours == 2 && at(0, 0) == 1));
    };
    return iterate(first, generations,
                   [&](const Board& board, auto /*step*/) { return board.stencil(1, Boundary::wrap, lives); });
}

inline std::vector<std::uint8_t> plain_evolve(std::vector<std::uint8_t> cells, int rows, int columns, int generations) {
    for (int generation = 0; generation < generations; ++generation) {
        std::vector<std::uint8_t> next(cells.size());
        for (int i = 0; i < rows * columns; ++i) {
            int in_block = 0;
            for (int y = i / columns - 1; y <= i / columns + 1; ++y)
                for (int x = i % columns - 1; x <= i % columns + 1; ++x)
                    in_block += cells[(y + rows) % rows * columns + (x + columns) % columns];
            next[i] = in_block == 3 || (in_block == 4 && cells[i] == 1);
        }
        cells = std::move(next);
    }
    return cells;
}

/// A glider moves one cell down and right in four generations.
inline bool glider_returns() {
    constexpr int side = 8;
    std::vector<std::uint8_t> cells(std::size_t{side} * side);
    for (const auto& [y, x] : {std::pair(0, 1), {1, 2}, {2, 0}, {2, 1}, {2, 2}}) cells[y * side + x] = 1;

    const Board halfway = evolve(Board({side, side}, cells), 2 * side);
    std::cout << "a glider, halfway round:\n" << halfway << '\n';
    return halfway.to_vector() != cells && evolve(halfway, 2 * side).to_vector() == cells;
}

inline bool equals_plain_loop() {
    constexpr int rows = 67, columns = 131, generations = 50;
    std::mt19937 random(1);
    std::vector<std::uint8_t> cells(std::size_t{rows} * columns);
    for (std::uint8_t& cell : cells) cell = random() % 3 == 0;

    const std::vector<std::uint8_t> last = evolve(Board({rows, columns}, cells), generations).to_vector();
    const auto alive = std::ranges::count(last, 1);
    std::cout << alive << " cells of a random board live after " << generations << " generations\n";
    return alive > 0 && last == plain_evolve(cells, rows, columns, generations);
}

inline bool run() { return glider_returns() && equals_plain_loop(); }

} // namespace life
