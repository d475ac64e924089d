// clcoll's side of the rows that are whole programs.

#include "libraries/clcoll_library.hpp"

#include <tuple>

namespace bench {

CLCOLL_STRUCT(Point, x, y, z);
CLCOLL_STRUCT(Body, x, y, z, mass);

using namespace clcoll;

namespace {

CLView<Point> lloyd_step(const CLArray<Point>& points, const CLArray<Point>& centres) {
    CLArray<Point> sums(centres.size());
    CLArray<int> counts(centres.size());
    parallel_for(points.size(), [&](auto i) {
        const auto& point = points[i];
        const auto nearest = loop(centres).map([&](auto centre) { return squared_distance(point, centre); }).argmin();
        atomic_add(sums, nearest, point);
        atomic_add(counts, nearest, 1);
    });
    return zip(centres, sums, counts).map([](auto centre, auto sum, auto count) {
        return count == 0 ? centre : make<Point>(sum.x / count, sum.y / count, sum.z / count);
    });
}

CLView<Point> accelerations(const CLArray<Body>& bodies, float softening) {
    return bodies.map([&](auto a) {
        const auto pull = [&](auto b) {
            const auto dx = b.x - a.x;
            const auto dy = b.y - a.y;
            const auto dz = b.z - a.z;
            const auto strength = attraction(b.mass, dx, dy, dz, softening);
            return make<Point>(strength * dx, strength * dy, strength * dz);
        };
        return loop(bodies).map(pull).sum();
    });
}

void count_escapes(const Image& image, CLArray<std::int32_t>& counts) {
    parallel_for({image.rows, image.columns}, [&](auto row, auto column) {
        const auto c_real = pixel_position(cast<float>(column), image.pixel, image.left);
        const auto c_imaginary = pixel_position(cast<float>(row), image.pixel, image.bottom);
        const auto last = while_loop(
            std::tuple(0.0F, 0.0F, 0),
            [&](auto x, auto y, auto count) { return count < image.most_iterations && is_bounded(x, y); },
            [&](auto x, auto y, auto count) {
                return std::tuple(next_real(x, y, c_real), next_imaginary(x, y, c_imaginary), count + 1);
            });
        counts[row * image.columns + column] = std::get<2>(last);
    });
}

float price(const CallOption& option, std::uint32_t paths) {
    const auto payoff = [&](auto path) {
        const auto gain = [&](auto step) { return step_gain(option, normal_at<float>(option.seed, path, step)); };
        return discounted_payoff(option, loop(option.steps).map(gain).sum());
    };
    return iota(0U, paths).map(payoff).mean().get();
}

} // namespace

Contender<Point> Clcoll::kmeans(Input<Point> points, Input<Point> centres) {
    return array_contender(zeros<Point>(centres.size),
                           [points = upload(points), centres = upload(centres)](CLArray<Point>& moved) {
                               moved = lloyd_step(points, centres);
                           });
}

Contender<Point> Clcoll::nbody(Input<Body> bodies, float softening) {
    return array_contender(zeros<Point>(bodies.size), [bodies = upload(bodies), softening](CLArray<Point>& out) {
        out = accelerations(bodies, softening);
    });
}

Contender<std::int32_t> Clcoll::mandelbrot(const Image& image) {
    return array_contender(zeros<std::int32_t>(pixels_of(image)),
                           [image](CLArray<std::int32_t>& counts) { count_escapes(image, counts); });
}

Contender<float> Clcoll::monte_carlo(const CallOption& option, std::uint32_t paths) {
    return scalar_contender<float>([option, paths] { return price(option, paths); });
}

} // namespace bench
