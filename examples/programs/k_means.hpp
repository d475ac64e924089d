#pragma once
// k-means: each step adds every point to its nearest centre's total, with atomics. The host waits only at the end.

#include <clcoll/clcoll.hpp>

#include <cmath>
#include <cstddef>
#include <iostream>
#include <random>
#include <vector>

namespace k_means {

using namespace clcoll;

struct Point {
    float x, y;
};
CLCOLL_STRUCT(Point, x, y);

inline CLArray<Point> cluster(const CLArray<Point>& points, const CLArray<Point>& guesses, int steps) {
    return iterate(guesses, steps, [&](const CLArray<Point>& centres, auto /*step*/) {
        CLArray<Point> totals(centres.size());
        CLArray<int> counts(centres.size());
        parallel_for(points.size(), [&](auto i) {
            const auto& p = points[i];
            const auto squared_distance = [&](auto c) { return (c.x - p.x) * (c.x - p.x) + (c.y - p.y) * (c.y - p.y); };
            const auto nearest = loop(centres).map(squared_distance).argmin();
            atomic_add(totals, nearest, p);
            atomic_add(counts, nearest, 1);
        });
        return zip(centres, totals, counts).map([](auto centre, auto total, auto count) {
            return count == 0 ? centre : make<Point>(total.x / count, total.y / count);
        });
    });
}

inline bool run() {
    // Squares of points that lie well apart, so the answer is each square's mean.
    const std::vector<Point> corners{{0, 0}, {6, 1}, {2, 7}};
    const int per_square = 2000;
    std::mt19937 generator(1);
    std::uniform_real_distribution<float> offset(0, 2);
    std::vector<Point> points, means;
    for (const Point& corner : corners) {
        Point& mean = means.emplace_back();
        for (int i = 0; i < per_square; ++i) {
            points.push_back({corner.x + offset(generator), corner.y + offset(generator)});
            mean.x += points.back().x / per_square;
            mean.y += points.back().y / per_square;
        }
    }

    const std::vector<Point> centres = cluster(points, {{0, 0}, {2, 0}, {1, 2}}, 10).to_vector();

    bool correct = true;
    for (std::size_t k = 0; k < means.size(); ++k) {
        std::cout << "centre " << k << ": (" << centres.at(k).x << ", " << centres.at(k).y << ")\n";
        correct &= std::hypot(centres[k].x - means[k].x, centres[k].y - means[k].y) < 1e-3f;
    }
    return correct;
}

} // namespace k_means
