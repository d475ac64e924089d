// Checks the kernels against plain loops. With --time it times them instead, at the sizes that peer.py has too.

#include "kernels.hpp"
#include "plain_loops.hpp"

#include <chrono>
#include <iostream>
#include <string_view>

namespace npbench {
namespace {

/// From -0.5 to 0.5, and different at each call.
template <int Rank>
CLArray<float, Rank> noise(const Shape<Rank>& shape) {
    static std::uint64_t seed = 0;
    std::int64_t n = 1;
    for (const std::int64_t extent : shape) n *= extent;
    return (random_uniform<float>(n, ++seed) - 0.5F).reshape(shape);
}

Layer layer(std::int64_t inputs, std::int64_t outputs) { return {noise<2>({inputs, outputs}), noise<1>({outputs})}; }

template <int Rank>
bool agrees(const char* name, const CLArray<float, Rank>& result, const plain::Numbers& expected) {
    const auto is_close = [](float a, float b) { return std::abs(a - b) <= 1e-5F + 1e-4F * std::abs(b); };
    const bool is_right = std::ranges::equal(result.to_vector(), expected, is_close);
    std::cout << name << (is_right ? " agrees with" : " DIFFERS from") << " the plain loops\n";
    return is_right;
}

bool check() {
    const auto scores = noise<4>({2, 3, 5, 40});
    const Matrix a = noise<2>({30, 30});
    const Matrix b = noise<2>({30, 30});
    const Volume field = noise<3>({14, 14, 6});
    const Volume coefficient = noise<3>({10, 10, 6});
    const std::array layers{layer(30, 50), layer(50, 20), layer(20, 12)};
    plain::Numbers activations = a.to_vector();
    for (const Layer& each : layers) {
        const float least = &each == &layers.back() ? -HUGE_VALF : 0;
        activations = plain::dense(activations, each.weights.to_vector(), each.bias.to_vector(), least);
    }
    const Vector data = noise<1>({3000});
    const Vector radius = noise<1>({3000}) + 0.5F;
    const std::array results{
        agrees("softmax", softmax<4>(scores), plain::softmax(scores.to_vector(), 40)),
        agrees("jacobi_2d", jacobi_2d(a, b, 3), plain::jacobi_2d(a.to_vector(), b.to_vector(), 30, 3)),
        agrees("hdiff", hdiff(field, coefficient), plain::hdiff(field.to_vector(), coefficient.to_vector(), 10, 6)),
        agrees("mlp", mlp(a, layers[0], layers[1], layers[2]), plain::softmax(activations, 12)),
        agrees("covariance", covariance(a), plain::covariance(a.to_vector(), 30)),
        agrees("azimint_naive", azimint_naive(data, radius, 8),
               plain::azimint_naive(data.to_vector(), radius.to_vector(), 8))};
    return std::ranges::count(results, false) == 0;
}

/// The median of the runs after the first.
template <class Kernel>
void time(const char* name, const Kernel& kernel) {
    std::array<double, 8> runs{};
    for (double& microseconds : runs) {
        Context::current().finish();
        const auto start = std::chrono::steady_clock::now();
        kernel().wait();
        microseconds = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    }
    std::sort(runs.begin() + 1, runs.end());
    std::cout << name << ' ' << std::lround(runs[4]) << " us\n";
}

void time_all() {
    std::cout << Context::current() << '\n';
    time("softmax", [x = noise<4>({64, 16, 448, 448})] { return softmax<4>(x); });
    time("jacobi_2d", [a = noise<2>({2800, 2800}), b = noise<2>({2800, 2800})] { return jacobi_2d(a, b, 100); });
    time("hdiff", [field = noise<3>({388, 388, 160}), coefficient = noise<3>({384, 384, 160})] {
        return hdiff(field, coefficient);
    });
    const std::array layers{layer(512, 4096), layer(4096, 4096), layer(4096, 1000)};
    time("mlp", [&, x = noise<2>({1024, 512})] { return mlp(x, layers[0], layers[1], layers[2]); });
    time("covariance", [samples = noise<2>({4000, 3200})] { return covariance(samples); });
    time("azimint_naive", [data = noise<1>({1'000'000}), radius = Vector(noise<1>({1'000'000}) + 0.5F)] {
        return azimint_naive(data, radius, 1000);
    });
}

} // namespace
} // namespace npbench

int main(int argc, char** argv) try {
    if (argc == 1) return npbench::check() ? 0 : 1;
    if (argc > 2 || std::string_view(argv[1]) != "--time") {
        std::cerr << "usage: clcoll_npbench [--time]\n";
        return 2;
    }
    npbench::time_all();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
