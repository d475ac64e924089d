// Chains of folds along an axis, broadcasts and maps inside `fuse`.

#include "support/checks.hpp"
#include "support/host_grid.hpp"

#include <algorithm>

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;
using Word = std::uint32_t;

/// The total of the line that each position lies on.
template <class T, class R, class F>
Grid<R> spread(const Grid<T>& grid, Long axis, const R& init, const F& op) {
    const Grid<R> totals = folded(grid, axis, init, op);
    return grid_of(grid.extents, [&](Index i) {
        std::shift_left(i.begin() + axis, i.end(), 1);
        return totals[i];
    });
}

constexpr auto larger = [](auto a, auto b) { return max(a, b); };

struct Case {
    Extents extents;
    Long axis;
};

/// Lines that one work-item, a warp or a group holds, that none does, and that are no whole number of packets.
std::vector<Case> cases() {
    std::vector<Case> all{{{5, 3, 10}, 2}, {{2, 7, 128}, 2}, {{3, 1, 1001}, 2}, {{2, 37, 5}, 1}};
    if (!is_simulated())
        all.insert(all.end(), {{{3, 100, 4096}, 2}, {{1, 300, 40'001}, 2}, {{700, 2, 35}, 0}, {{4, 2, 1}, 1}});
    return all;
}

template <class F>
Long launches_of(const F& f) {
    const Meter meter;
    fuse(f).wait();
    return meter(&Stats::launches);
}

} // namespace

TEST_CASE("folds that depend on each other give what plain loops do", "[row_kernels][kernels]") {
    for (const auto& [extents, own_axis] : cases()) {
        const Long axis = own_axis;
        CAPTURE(extents, axis);
        const Grid<Word> host = random_grid<Word>(extents);
        const CLArray<Word, 3> x = host.upload<3>();
        const auto weights = generate({extents[0], extents[1], extents[2]},
                                      [](auto i, auto j, auto k) { return cast<Word>(i + 3 * j + 5 * k); });
        const auto [result, totals] = fuse([&] {
            const CLArray<Word, 3> gaps = x.max_axis(axis, keep_axis) - x;
            const CLArray<Word, 3> total = cast<Word>((gaps * weights).sum_axis(axis, keep_axis)) * 3U;
            return std::pair((gaps ^ total).eval(), total);
        });
        const Grid<Word> largest = spread(host, axis, Word{0}, larger);
        const Grid<Word> terms = grid_of(extents, [&](const Index& i) {
            return 3U * (largest[i] - host[i]) * static_cast<Word>(i[0] + 3 * i[1] + 5 * i[2]);
        });
        const Grid<Word> sums = spread(terms, axis, Word{0}, std::plus());
        CHECK_GRID(result, grid_of(extents, [&](const Index& i) { return (largest[i] - host[i]) ^ sums[i]; }));
        CHECK_RESULT(totals, folded(terms, axis, Word{0}, std::plus()).values);
    }
}

TEST_CASE("a row kernel keeps the order of a fold that does not commute", "[row_kernels][kernels]") {
    using Affine = std::pair<Word, Word>;
    const auto to_affine = [](auto x) { return std::pair(x | 1U, x); };
    for (const Long n : {Long{6}, Long{200}, affordable(40'000)}) {
        CAPTURE(n);
        const Grid<Word> host = random_grid<Word>({is_simulated() ? 3 : 300, n});
        const CLArray<Word, 2> x = host.upload<2>();
        const auto result = fuse(
            [&] { return (x + x.map(to_affine).reduce_axis(1, Affine{1, 0}, compose, keep_axis).get<1>()).eval(); });
        const Grid<Affine> totals =
            spread(Grid<Affine>{host.extents, mapped(host.values, to_affine)}, 1, Affine{1, 0}, compose);
        CHECK_GRID(result, grid_of(host.extents, [&](const Index& i) { return host[i] + totals[i].second; }));
    }
}

TEST_CASE("softmax is right, also where a row holds NaN or infinity", "[row_kernels][kernels]") {
    for (const Long n : {3, 50, 1000}) {
        CAPTURE(n);
        Grid<float> host = random_grid<float>({5, n}, 30);
        host.values[1] = not_a_number;
        host.values[static_cast<std::size_t>(n)] = -infinity;
        const CLArray<float, 2> x = host.upload<2>() + 1000;
        const std::vector<float> result = fuse([&] {
                                              const auto e = exp(x - x.max_axis(1, keep_axis));
                                              return (e / e.sum_axis(1, keep_axis)).eval();
                                          }).to_vector();
        const Grid<double> sums =
            spread(host, 1, 0.0, [](double total, float v) { return total + std::exp(double{v}); });
        std::size_t wrong = 0;
        for (std::size_t i = 0; i < result.size(); ++i) {
            const double expected = std::exp(double{host.values[i]}) / sums.values[i];
            wrong += (std::isnan(expected) ? std::isnan(result[i]) : is_close(result[i], expected, 1e-5)) ? 0 : 1;
        }
        CHECK(wrong == 0);
    }
}

TEST_CASE("any chain over rows is one pass", "[row_kernels]") {
    const CLArray<float, 2> x = random_grid<float>({6, 64}, 9).upload<2>();
    const CLArray<float, 2> y = x.slice_axis(1, -1, -65, -1) + 1;
    const CLArray<float> gain = iota(64.0F);
    CHECK_ON_ONE_DEVICE(launches_of([&] {
                            const auto largest = x.max_axis(1, keep_axis);
                            return (largest + log(exp(x - largest).sum_axis(1, keep_axis))).eval();
                        }) == 1);
    CHECK_ON_ONE_DEVICE(
        launches_of([&] { return (x / sqrt((x * x).mean_axis(1, keep_axis)) * gain.new_axis(0)).eval(); }) == 1);
    CHECK_ON_ONE_DEVICE(launches_of([&] {
                            return ((x * y).sum_axis(1) / sqrt((x * x).sum_axis(1) * (y * y).sum_axis(1))).eval();
                        }) == 1);
    CHECK_ON_ONE_DEVICE(launches_of([&] {
                            return ((x - x.mean_axis(1, keep_axis)) / sqrt(x.variance_axis(1, keep_axis))).eval();
                        }) == 1);
    CHECK_RESULT(fuse([&] { return (x * gain.new_axis(0) - x.min_axis(1, keep_axis)).eval(); }),
                 (x * gain.replicate(0, 6) - x.min_axis(1).replicate(1, 64)).to_vector());
}

TEST_CASE("totals that are read across their lines are stored first", "[row_kernels]") {
    const CLArray<int, 2> m({3, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 10});
    CHECK_RESULT(fuse([&] { return (m - m.max_axis(1).new_axis(0)).eval(); }), {-2, -4, -7, 1, -1, -4, 4, 2, 0});
    CHECK_RESULT(fuse([&] { return (m - m.max_axis(1).reverse().new_axis(1)).eval(); }),
                 {-9, -8, -7, -2, -1, 0, 4, 5, 7});
    CHECK_RESULT(fuse([&] {
                     const auto largest = m.max_axis(1, keep_axis);
                     return (m - largest + largest.sum()).eval();
                 }),
                 {17, 18, 19, 17, 18, 19, 16, 17, 19});
}

TEST_CASE("a failure in a row kernel reaches only what depends on it", "[row_kernels]") {
    const CLArray<int, 2> m({2, 2}, {4, 6, 1, -1});
    const auto [sums, shares, next] = fuse([&] {
        const auto total = m.sum_axis(1, keep_axis);
        const auto share = (m / total).eval();
        return std::tuple(total, share, share.max_axis(1));
    });
    CHECK_RESULT(sums, {10, 0});
    CHECK_ERROR(EvaluationError, "zero", shares.wait());
    CHECK_ERROR(EvaluationError, "zero", next.wait());
}
