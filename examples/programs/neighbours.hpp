#pragma once
// Neighbour search: particles are sorted into square cells as wide as the radius, so each looks into only nine.

#include <clcoll/clcoll.hpp>

#include <cstdint>
#include <iostream>
#include <random>
#include <utility>
#include <vector>

namespace neighbours {

using namespace clcoll;

struct Particle {
    float x, y;
    int id;
};
CLCOLL_STRUCT(Particle, x, y, id);

/// How many others lie within the radius, and the sum of their ids.
using Neighbours = std::pair<std::int64_t, std::int64_t>;

constexpr float radius = 0.5f;
constexpr int cells_per_side = 32;

inline constexpr auto cell_at = [](auto coordinate) { return cast<int>(coordinate / radius); };
inline constexpr auto cell_of = [](auto p) { return cell_at(p.y) * cells_per_side + cell_at(p.x); };
inline constexpr auto are_neighbours = [](auto p, auto q) {
    return p.id != q.id && (p.x - q.x) * (p.x - q.x) + (p.y - q.y) * (p.y - q.y) <= radius * radius;
};

inline CLArray<Neighbours> search(const CLArray<Particle>& particles) {
    const CLArray<Particle> binned = particles.sort_by(cell_of);
    // One more bin than cells, so that the last cell has an end.
    const CLArray<std::int64_t> starts =
        particles.map(cell_of).histogram(cells_per_side * cells_per_side + 1).exclusive_scan(0);

    return particles.map([&](auto p) {
        const auto around = [](auto cell) { return std::pair(max(cell - 1, 0), min(cell + 2, cells_per_side)); };
        const auto rows = around(cell_at(p.y)), columns = around(cell_at(p.x));
        // The three cells of a row lie side by side.
        const auto in_row = [&](auto row) {
            return loop(starts[row * cells_per_side + columns.first], starts[row * cells_per_side + columns.second])
                .filter([&](auto k) { return are_neighbours(p, binned[k]); })
                .map([&](auto k) { return std::pair(1, binned[k].id); })
                .sum();
        };
        return loop(rows.first, rows.second).map(in_row).sum();
    });
}

inline std::vector<Neighbours> brute_force(const std::vector<Particle>& particles) {
    std::vector<Neighbours> all;
    for (const Particle& p : particles) {
        auto& [count, id_sum] = all.emplace_back();
        for (const Particle& q : particles) {
            if (!are_neighbours(p, q)) continue;
            ++count;
            id_sum += q.id;
        }
    }
    return all;
}

inline bool run() {
    // Coordinates are multiples of a power of two, so that no distance is rounded and the two answers can be equal.
    const int n = 5000, steps_per_cell = 64;
    std::mt19937 generator(1);
    std::uniform_int_distribution step(0, cells_per_side * steps_per_cell - 1);
    const auto coordinate = [&] { return static_cast<float>(step(generator)) * radius / steps_per_cell; };
    std::vector<Particle> particles(n);
    for (int id = 0; id < n; ++id) particles[id] = {coordinate(), coordinate(), id};

    const std::vector<Neighbours> found = search(particles).to_vector();
    std::int64_t total = 0;
    for (const Neighbours& each : found) total += each.first;
    std::cout << total / 2 << " pairs of " << n << " particles lie within " << radius << " of each other\n";
    return found == brute_force(particles);
}

} // namespace neighbours
