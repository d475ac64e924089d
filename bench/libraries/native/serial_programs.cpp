// The whole programs on one core.

#include "libraries/native/programs.hpp"

#include <algorithm>
#include <limits>
#include <vector>

namespace bench::native {
namespace {

Point point_at(Points<const float> points, int i) { return {points.x[i], points.y[i], points.z[i]}; }

void store(Points<float> points, int i, Point point) {
    points.x[i] = point.x;
    points.y[i] = point.y;
    points.z[i] = point.z;
}

float path_payoff(const CallOption& option, int path) {
    // The bits are drawn in a loop of their own, which is vectorised; one that calls `log` and `cos` is not.
    constexpr int batch = 64;
    float log_return = 0;
    for (int first = 0; first < option.steps; first += batch) {
        const int size = std::min(batch, option.steps - first);
        PhiloxWords words[batch];
        for (int i = 0; i < size; ++i) words[i] = step_bits(option, path, first + i);
        for (int i = 0; i < size; ++i) log_return += step_gain(option, normal_of<float>(words[i]));
    }
    return discounted_payoff(option, log_return);
}

void kmeans(Points<const float> points, Points<const float> centres, Points<float> moved) {
    std::vector<Cluster> clusters(static_cast<std::size_t>(centres.size));
    add_to_clusters(points, centres, clusters.data(), 0, points.size);
    move_centres(centres, clusters.data(), moved);
}

void nbody(Bodies bodies, float softening, Points<float> accelerations) {
    accelerate(bodies, softening, accelerations, 0, accelerations.size);
}

void mandelbrot(Image image, std::int32_t* counts) { count_escapes(image, counts, 0, image.rows); }

float monte_carlo(CallOption option, int paths) { return static_cast<float>(sum_payoffs(option, 0, paths) / paths); }

} // namespace

void add_to_clusters(Points<const float> points, Points<const float> centres, Cluster* clusters, int from, int to) {
    // The compiler does not vectorise a search for the nearest centre, but does one centre against many points.
    constexpr int batch = 256;
    for (int first = from; first < to; first += batch) {
        const int size = std::min(batch, to - first);
        float least[batch];
        int nearest[batch] = {};
        std::fill_n(least, batch, std::numeric_limits<float>::infinity());
        for (int c = 0; c < centres.size; ++c) {
            const Point centre = point_at(centres, c);
            for (int i = 0; i < size; ++i) {
                const float distance = squared_distance(point_at(points, first + i), centre);
                // A maximum, since `c` ascends: a conditional store would compile to an unpredictable branch.
                nearest[i] = std::max(nearest[i], distance < least[i] ? c : 0);
                least[i] = std::min(least[i], distance);
            }
        }
        for (int i = 0; i < size; ++i) clusters[nearest[i]] += {point_at(points, first + i), 1};
    }
}

void move_centres(Points<const float> centres, const Cluster* clusters, Points<float> moved) {
    for (int c = 0; c < centres.size; ++c) {
        const Point sum = clusters[c].sum;
        const auto count = static_cast<float>(clusters[c].count);
        store(moved, c, count == 0 ? point_at(centres, c) : Point{sum.x / count, sum.y / count, sum.z / count});
    }
}

void accelerate(Bodies bodies, float softening, Points<float> accelerations, int from, int to) {
    const Points<const float> at = bodies.positions;
    for (int i = from; i < to; ++i) {
        float x = 0;
        float y = 0;
        float z = 0;
#pragma omp simd reduction(+ : x, y, z)
        for (int j = 0; j < at.size; ++j) {
            const float dx = at.x[j] - at.x[i];
            const float dy = at.y[j] - at.y[i];
            const float dz = at.z[j] - at.z[i];
            const float strength = attraction(bodies.mass[j], dx, dy, dz, softening);
            x += strength * dx;
            y += strength * dy;
            z += strength * dz;
        }
        store(accelerations, i, {x, y, z});
    }
}

void count_escapes(Image image, std::int32_t* counts, int from, int to) {
    for (int row = from; row < to; ++row) {
        for (int column = 0; column < image.columns; ++column) {
            counts[row * image.columns + column] = escape_count(image, row, column);
        }
    }
}

double sum_payoffs(CallOption option, int from, int to) {
    double total = 0;
    for (int path = from; path < to; ++path) total += path_payoff(option, path);
    return total;
}

constinit const Programs serial_programs{kmeans, nbody, mandelbrot, monte_carlo};

} // namespace bench::native
