#pragma once
// The rows that are whole programs, under the rules in loops.hpp.

#include "rows/formulas.hpp"

#include <cstdint>

namespace bench::native {

/// Points stored field by field.
template <class Float>
struct Points {
    Float* x;
    Float* y;
    Float* z;
    int size;
};

struct Bodies {
    Points<const float> positions;
    const float* mass;
};

struct Programs {
    void (*kmeans)(Points<const float> points, Points<const float> centres, Points<float> moved);
    void (*nbody)(Bodies bodies, float softening, Points<float> accelerations);
    void (*mandelbrot)(Image image, std::int32_t* counts);
    float (*monte_carlo)(CallOption option, int paths);
};

extern const Programs serial_programs;
extern const Programs tbb_programs;

// The serial programs in pieces, for TBB to spread. Each does the points, bodies, rows or paths in `[from, to)`.

struct Cluster {
    Point sum;
    int count;

    void operator+=(const Cluster& other) {
        sum = {sum.x + other.sum.x, sum.y + other.sum.y, sum.z + other.sum.z};
        count += other.count;
    }
};

void add_to_clusters(Points<const float> points, Points<const float> centres, Cluster* clusters, int from, int to);
void move_centres(Points<const float> centres, const Cluster* clusters, Points<float> moved);
void accelerate(Bodies bodies, float softening, Points<float> accelerations, int from, int to);
void count_escapes(Image image, std::int32_t* counts, int from, int to);
double sum_payoffs(CallOption option, int from, int to);

} // namespace bench::native
