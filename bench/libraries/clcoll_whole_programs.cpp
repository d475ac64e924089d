// clcoll's side of the rows that ask for several results at once.

#include "libraries/clcoll_library.hpp"

namespace bench {

using namespace clcoll;

namespace {

/// The arrays are finished, and the numbers have been read.
struct Results {
    CLArray<float> y;
    CLArray<float> z;
    std::vector<float> numbers;
};

void summarise(const CLArray<float>& x, Results& out) {
    const auto [total, least, largest, squares, above] = fuse(
        [&] { return std::tuple(x.sum(), x.min(), x.max(), (x * x).sum(), x.count([](auto v) { return v > 0.5F; })); });
    out.numbers = {total.get(), least.get(), largest.get(), squares.get(), static_cast<float>(above.get())};
}

void standardize(const CLArray<float>& x, Results& out) {
    fuse([&] { out.y = (x - x.mean()) / sqrt(x.variance()); });
    out.y.wait();
}

void store_and_norm(const CLArray<float>& x, Results& out) {
    const CLScalar<float> norm = fuse([&] {
        out.y = x * 0.5F + 1;
        return dot(out.y, out.y);
    });
    out.numbers = {norm.get()};
}

void two_outputs(const CLArray<float>& x, Results& out) {
    fuse([&] {
        out.y = sin(x) * x;
        out.z = cos(x) * x;
    });
    out.y.wait();
    out.z.wait();
}

void drawdown(const CLArray<float>& x, Results& out) {
    const auto larger = [](auto a, auto b) { return max(a, b); };
    out.numbers = {fuse([&] { return (x.inclusive_scan(larger) - x).max(); }).get()};
}

} // namespace

Contender<float> Clcoll::whole_program(WholeProgram program, Input<float> input) {
    constexpr std::array programs{summarise, standardize, store_and_norm, two_outputs, drawdown};
    const auto results = std::make_shared<Results>();
    return {[run = programs.at(static_cast<std::size_t>(program)), x = upload(input), results] { run(x, *results); },
            [results](float* out, std::size_t capacity) {
                const auto ys = static_cast<std::size_t>(results->y.size());
                const auto zs = static_cast<std::size_t>(results->z.size());
                if (ys + zs + results->numbers.size() <= capacity) {
                    results->y.copy_to(std::span(out, ys));
                    results->z.copy_to(std::span(out + ys, zs));
                    std::ranges::copy(results->numbers, out + ys + zs);
                }
                return ys + zs + results->numbers.size();
            }};
}

} // namespace bench
