// The whole programs, spread over all cores by TBB.

#include "libraries/native/programs.hpp"

#include <tbb/blocked_range.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

#include <functional>
#include <vector>

namespace bench::native {
namespace {

using IntRange = tbb::blocked_range<int>;

void kmeans(Points<const float> points, Points<const float> centres, Points<float> moved) {
    constexpr std::size_t grain = 4096;
    std::vector<Cluster> clusters(static_cast<std::size_t>(centres.size));
    tbb::enumerable_thread_specific<std::vector<Cluster>> per_thread(clusters);
    tbb::parallel_for(IntRange(0, points.size, grain), [&](const IntRange& piece) {
        add_to_clusters(points, centres, per_thread.local().data(), piece.begin(), piece.end());
    });
    for (const std::vector<Cluster>& part : per_thread) {
        for (std::size_t c = 0; c < clusters.size(); ++c) clusters[c] += part[c];
    }
    move_centres(centres, clusters.data(), moved);
}

void nbody(Bodies bodies, float softening, Points<float> accelerations) {
    tbb::parallel_for(IntRange(0, accelerations.size), [&](const IntRange& piece) {
        accelerate(bodies, softening, accelerations, piece.begin(), piece.end());
    });
}

void mandelbrot(Image image, std::int32_t* counts) {
    tbb::parallel_for(IntRange(0, image.rows),
                      [&](const IntRange& piece) { count_escapes(image, counts, piece.begin(), piece.end()); });
}

float monte_carlo(CallOption option, int paths) {
    const auto add_piece = [&](const IntRange& piece, double total) {
        return total + sum_payoffs(option, piece.begin(), piece.end());
    };
    return static_cast<float>(tbb::parallel_reduce(IntRange(0, paths), 0.0, add_piece, std::plus<>()) / paths);
}

} // namespace

constinit const Programs tbb_programs{kmeans, nbody, mandelbrot, monte_carlo};

} // namespace bench::native
