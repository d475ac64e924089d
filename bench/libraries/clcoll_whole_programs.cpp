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

CLArray<float, 2> as_square(const CLArray<float>& x) {
    const auto side = std::llround(std::sqrt(x.size()));
    return x.reshape({side, side});
}

const auto diffuse = [](const auto& grid, const auto& /*step*/) {
    return grid.stencil(1, Boundary::wrap,
                        [](auto at) { return 0.2F * (at(0, 0) + at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1)); });
};

template <WholeProgram Program>
void heat(const CLArray<float>& x, Results& out) {
    if constexpr (Program == WholeProgram::heat_from_host) {
        out.y = iterate(as_square(x), steps_of(Program), diffuse).flatten();
    } else {
        out.y = iterate_on_device(as_square(x), steps_of(Program), diffuse).flatten();
    }
    out.y.wait();
}

void conjugate_gradients(const CLArray<float>& x, Results& out) {
    const auto step = [](const auto& u, const auto& r, const auto& p, const auto& rho, const auto& /*step*/) {
        const CLArray<float> q = p.stencil(1, Boundary::zero, [](auto at) { return 2.001F * at(0) - at(-1) - at(1); });
        const CLScalar<float> alpha = rho / dot(p, q);
        const CLArray<float> next_r = r - alpha * q;
        const CLScalar<float> next_rho = dot(next_r, next_r);
        return std::tuple(u + alpha * p, next_r, next_r + next_rho / rho * p, next_rho);
    };
    const std::tuple first(CLArray<float>(x.size()), x, x, dot(x, x));
    out.y = std::get<0>(iterate_on_device(first, steps_of(WholeProgram::cg_200_steps), step));
    out.y.wait();
}

} // namespace

Contender<float> Clcoll::whole_program(WholeProgram program, Input<float> input) {
    using Program = void (*)(const CLArray<float>&, Results&);
    constexpr std::array<Program, 9> programs{summarise,
                                              standardize,
                                              store_and_norm,
                                              two_outputs,
                                              drawdown,
                                              heat<WholeProgram::heat_2000_steps>,
                                              heat<WholeProgram::heat_200_steps>,
                                              heat<WholeProgram::heat_from_host>,
                                              conjugate_gradients};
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
