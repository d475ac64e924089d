#include "compiled/pairs.hpp"
#include "rows/formulas.hpp"

#include <clcoll/clcoll.hpp>

#include <cmath>
#include <stdexcept>
#include <vector>

namespace bench {

using namespace clcoll;

CLCOLL_STRUCT(Point, x, y, z);
CLCOLL_STRUCT(Body, x, y, z, mass);

namespace {

/// Each gives a view of floats, which is stored.
template <class Traced, class Typed>
void race_views(Pairs& pairs, const char* name, const Traced& traced, const Typed& typed, float tolerance = 1e-3F) {
    CLArray<float> expected;
    CLArray<float> actual;
    pairs.race(
        name, [&] { (expected = traced()).wait(); }, [&] { (actual = typed()).wait(); },
        [&] { return (abs(actual - expected) <= tolerance * (1 + abs(expected))).all().get(); });
}

void race_maps(Pairs& pairs, std::uint32_t n) {
    const CLArray<float> b = iota(0U, n).map([](auto i) { return cast<float>(i % 1000); });
    race_views(
        pairs, "map", [&] { return b.map([](auto x) { return x * 2 + 1; }); },
        [&] { return b.map([](float x) { return x * 2 + 1; }); });
    const CLArray<int> numbers = iota(0, static_cast<int>(std::min(n, 10'000'000U)));
    race_views(
        pairs, "cos", [&] { return numbers.map([](auto i) { return cos(i / 100.0F); }); },
        [&] { return numbers.map([](float x) { return std::cos(x / 100); }); });
}

void race_streams(Pairs& pairs, std::uint32_t n) {
    std::uint64_t expected = 0;
    std::uint64_t actual = 0;
    pairs.race(
        "stream",
        [&] {
            expected =
                iota(0U, n).map([](auto i) { return mix(i); }).filter([](auto x) { return x % 3 == 0; }).sum().get();
        },
        [&] {
            actual = iota(0U, n)
                         .map([](unsigned i) { return mix(i); })
                         .filter([](unsigned x) { return x % 3 == 0; })
                         .sum()
                         .get();
        },
        [&] { return actual == expected; });
}

void race_images(Pairs& pairs, int side) {
    const Image image{side, side, -2, -1.25F, 2.5F / static_cast<float>(side), 1024};
    const auto traced = [&](auto row, auto column) {
        const auto c_real = pixel_position(cast<float>(column), image.pixel, image.left);
        const auto c_imaginary = pixel_position(cast<float>(row), image.pixel, image.bottom);
        const auto last = while_loop(
            std::tuple(0.0F, 0.0F, 0),
            [&](auto x, auto y, auto count) { return count < image.most_iterations && is_bounded(x, y); },
            [&](auto x, auto y, auto count) {
                return std::tuple(next_real(x, y, c_real), next_imaginary(x, y, c_imaginary), count + 1);
            });
        return cast<float>(std::get<2>(last));
    };
    const auto typed = [&](int row, int column) { return static_cast<float>(escape_count(image, row, column)); };
    race_views(
        pairs, "mandelbrot", [&] { return generate({side, side}, traced).flatten(); },
        [&] { return generate({side, side}, typed).flatten(); });
}

void race_bodies(Pairs& pairs, std::uint32_t n) {
    constexpr float softening = 0.01F;
    std::vector<Body> on_host(n);
    for (std::uint32_t i = 0; i < n; ++i)
        on_host[i] = {random_fraction(i, 0), random_fraction(i, 1), random_fraction(i, 2), 1e-3F};
    const CLArray<Body> bodies(on_host);
    const auto traced = [&](auto a) {
        const auto pull = [&](auto b) {
            const auto strength = attraction(b.mass, b.x - a.x, b.y - a.y, b.z - a.z, softening);
            return make<Point>(strength * (b.x - a.x), strength * (b.y - a.y), strength * (b.z - a.z));
        };
        const auto total = loop(bodies).map(pull).sum();
        return total.x + total.y + total.z;
    };
    const auto typed = [&](const Body& a) {
        Point total{};
        for (const Body& b : on_host) {
            const float strength = attraction(b.mass, b.x - a.x, b.y - a.y, b.z - a.z, softening);
            total = {total.x + strength * (b.x - a.x), total.y + strength * (b.y - a.y),
                     total.z + strength * (b.z - a.z)};
        }
        return total.x + total.y + total.z;
    };
    // The traced sums carry their rounding errors and the typed ones do not, so the typed ones are also held to the
    // host's.
    race_views(pairs, "nbody", [&] { return bodies.map(traced); }, [&] { return bodies.map(typed); }, 0.02F);
    const std::vector<float> pulls = bodies.map(typed).to_vector();
    for (std::uint32_t i = 0; i < n; i += 97) {
        if (pulls[i] != typed(on_host[i])) throw std::runtime_error("the typed nbody differs from the host's");
    }
}

void race_warm_calls(Pairs& pairs) {
    const CLArray<float> a{1, 2, 3};
    const float gain = a[1].get();
    const float offset = a[2].get();
    CLView<float> expected;
    CLView<float> actual;
    pairs.race(
        "a warm call of map", [&] { expected = a.map([&](auto x) { return sqrt(x * gain + offset); }); },
        [&] { actual = a.map([&](float x) { return std::sqrt(x * gain + offset); }); },
        [&] { return equal(actual, expected).get(); }, 100);
}

} // namespace

void race_twins(Pairs& pairs) {
    const ScopedContext use(Context::best({.require_device = true}));
    const bool is_gpu = Context::current().devices().front().is_gpu();
    const auto size = [&](std::uint32_t on_gpu, std::uint32_t on_cpu) {
        return pairs.only_checks ? 100 : is_gpu ? on_gpu : on_cpu;
    };
    race_maps(pairs, size(1U << 28U, 1U << 25U));
    race_streams(pairs, size(1U << 30U, 1U << 25U));
    race_images(pairs, static_cast<int>(size(4096, 512)));
    race_bodies(pairs, size(64'000, 16'384));
    race_warm_calls(pairs);
}

} // namespace bench
