// Stencils, against the same functions run by plain loops.

#include "support/algorithm_inputs.hpp"
#include "support/checks.hpp"
#include "support/host_grid.hpp"
#include "support/structs.hpp"

using namespace clcoll;
using namespace test;

namespace {

using Long = std::int64_t;

constexpr std::array boundaries{Boundary::clamp, Boundary::wrap, Boundary::mirror, Boundary::zero};

/// Walks back into 0..n - 1.
Long within(Long x, Long n, Boundary boundary) {
    while (x < 0 || x >= n) {
        if (boundary == Boundary::wrap) {
            x += x < 0 ? n : -n;
        } else if (boundary == Boundary::mirror && n > 1) {
            x = x < 0 ? -x : 2 * (n - 1) - x;
        } else {
            x = x < 0 ? 0 : n - 1;
        }
    }
    return x;
}

template <class T>
struct HostNeighbours {
    const Grid<T>& grid;
    Boundary boundary;
    Index position;

    template <class... Offset>
    T operator()(Offset... offsets) const {
        Index source{offsets...};
        for (std::size_t axis = 0; axis < sizeof...(Offset); ++axis) {
            const Long plain = position[axis] + source[axis];
            source[axis] = within(plain, grid.extents[axis], boundary);
            if (boundary == Boundary::zero && source[axis] != plain) return T{};
        }
        return grid[source];
    }

    Long index(std::size_t axis) const { return position[axis]; }
};

template <class T, class F>
auto on_host(const Grid<T>& grid, Boundary boundary, const F& f) {
    return grid_of(grid.extents, [&](const Index& i) { return f(HostNeighbours<T>{grid, boundary, i}); });
}

template <int Rank, class T = Word, class F>
void check_stencil(const std::vector<Extents>& shapes, Long radius, Boundary boundary, const F& f) {
    for (const Extents& extents : shapes) {
        if (!is_affordable(extents)) continue;
        INFO(text_of(extents) << " with boundary " << static_cast<int>(boundary));
        const Grid<T> grid = random_grid<T>(extents);
        CHECK_GRID(grid.template upload<Rank>().stencil(radius, boundary, f), on_host(grid, boundary, f));
    }
}

// Lopsided, so that no two offsets can be mistaken for each other.
constexpr auto line = [](auto at) { return at(-5) + 3U * at(-1) + 5U * at(0) + 7U * at(2) + 11U * at(5); };
constexpr auto plane = [](auto at) { return at(-2, 1) + 3U * at(0, -2) + 5U * at(0, 0) + 7U * at(1, 2); };
constexpr auto space = [](auto at) { return at(-1, 0, 1) + 3U * at(0, 1, -1) + 5U * at(1, -1, 0); };

template <int Radius>
constexpr auto square = [](auto at) {
    auto mixed = at(0, 0) + 0U;
    for (int dy = -Radius; dy <= Radius; ++dy) {
        for (int dx = -Radius; dx <= Radius; ++dx) mixed = mixed * 3U + at(dy, dx);
    }
    return mixed;
};

constexpr auto cube = [](auto at) {
    auto mixed = at(0, 0, 0) + 0U;
    for (int k = 0; k < 27; ++k) mixed = mixed * 3U + at(k / 9 - 1, k / 3 % 3 - 1, k % 3 - 1);
    return mixed;
};

/// A loop that reaches both ends of each axis.
template <int Rank, int Radius>
constexpr auto walk = [](auto at) {
    constexpr int side = 2 * Radius + 1;
    const auto step = [&](auto mixed, auto k) {
        const auto [a, b, c] = std::tuple(k % side - Radius, Radius - k * 2 % side, k / 2 % side - Radius);
        if constexpr (Rank == 2) {
            return mixed * 3U + at(a, b);
        } else {
            return mixed * 3U + at(a, b, c);
        }
    };
    if constexpr (std::same_as<decltype(step(0U, 0)), Word>) {
        Word mixed = 0;
        for (int k = 0; k < 2 * side; ++k) mixed = step(mixed, k);
        return mixed;
    } else {
        return loop(2 * side).fold(0U, step);
    }
};

/// On a GPU these must read local memory.
template <int Rank, class T = Word, class F>
void check_wide(const std::vector<Extents>& shapes, Long radius, Boundary boundary, const F& f) {
    check_stencil<Rank, T>(shapes, radius, boundary, f);
    const auto view = random_grid<T>(shapes[0]).template upload<Rank>().stencil(radius, boundary, f);
    for (const char* const sign : {"uses local memory", "env->cached0["})
        CHECK_ON_ONE_DEVICE(contains(view.explain(), sign) == profile_device().is_gpu());
}

// Each list ends in shapes that have a GPU's whole tiles away from the edges, with rows of whole packets and without.
std::vector<Extents> lines() { return {{6}, {67}, {3100}, {70'001}}; }
std::vector<Extents> planes() { return {{3, 3}, {9, 20}, {7, 37}, {51, 392}, {50, 391}}; }
std::vector<Extents> spaces() { return {{2, 2, 2}, {5, 3, 8}, {9, 4, 7}, {3, 35, 264}, {3, 34, 263}}; }

template <class T>
std::vector<T> convolved(const std::vector<T>& x, const std::vector<T>& weights, Long center) {
    const auto weigh = [&](const auto& at) {
        T sum = 0;
        for (Long offset = -center; const T weight : weights) sum += weight * at(offset++);
        return sum;
    };
    return on_host(Grid<T>{{std::ssize(x)}, x}, Boundary::clamp, weigh).values;
}

} // namespace

TEST_CASE("a stencil's tiles agree at the edges and away from them", "[stencils][kernels][algorithms]") {
    check_stencil<1>(lines(), 5, Boundary::mirror, line);
    check_stencil<2>(planes(), 2, Boundary::zero, plane);
    // Small groups make small tiles, so the simulator reaches the inner ones too.
    const FreshContext context({.max_group_size = 12});
    check_stencil<3>({{3, 7, 72}, {4, 3, 5}, {11, 2, 4}}, 1, Boundary::wrap, space);
}

TEST_CASE("wide stencils agree at the edges and away from them", "[stencils][kernels][skeletons]") {
    check_wide<2>({{9, 35}}, 2, Boundary::wrap, walk<2, 2>);
    check_wide<3>({{9, 8, 32}}, 1, Boundary::zero, cube);
    // Small groups make small blocks, so the simulator reaches the inner ones too.
    const FreshContext context({.max_group_size = 12});
    check_wide<2>({{19, 43}}, 2, Boundary::mirror, walk<2, 2>);
}

TEST_CASE("wide stencils take every boundary and any element", "[stencils][slow]") {
    for (const Boundary boundary : boundaries) {
        // A CPU runs these as it does narrow stencils, and is slow to compile them.
        if (!profile_device().is_gpu() && boundary != Boundary::mirror) continue;
        check_wide<2>({{32, 32}, {150, 131}}, 5, boundary, square<5>);
        check_wide<2>({{17, 33}, {70, 100}}, 20, boundary, walk<2, 20>);
        check_wide<3>({{8, 8, 32}, {19, 30, 101}}, 2, boundary, walk<3, 2>);
    }
    check_wide<3>({{19, 30, 101}}, 1, Boundary::wrap, cube);
    check_wide<2, std::uint8_t>({{150, 131}}, 5, Boundary::clamp, square<5>);

    const Grid<Particle> particles = grid_of(
        {150, 131}, [](const Index& i) { return Particle{static_cast<float>(i[0]), static_cast<float>(i[1]), 1}; });
    // Its paths read different fields at the same places in the code.
    const auto either = [](auto at) {
        const auto word_of = [&](auto dy, auto dx) {
            if (at.index(1) % 3 == 0) return cast<Word>(at(dy, dx).x);
            return cast<Word>(at(dx, dy).v);
        };
        return walk<2, 4>(word_of);
    };
    CHECK_GRID(particles.upload<2>().stencil(4, Boundary::zero, either), on_host(particles, Boundary::zero, either));
}

TEST_CASE("a stencil uses no local memory where that would not pay", "[stencils]") {
    const auto is_tiled = [](const auto& view) { return contains(view.explain(), "uses local memory"); };
    const CLArray<Word, 2> m = random_grid<Word>({64, 64}).upload<2>();
    CHECK_FALSE(is_tiled(m.stencil(2, Boundary::clamp, square<2>)));
    CHECK_FALSE(is_tiled(m.reshape({256, 16}).stencil(2, Boundary::clamp, walk<2, 2>)));
    CHECK_FALSE(is_tiled(m.stencil(1000, Boundary::clamp, walk<2, 2>)));
}

TEST_CASE("wide stencils fuse with each other and with their neighbours", "[stencils][slow]") {
    const Grid<Word> grid = random_grid<Word>({150, 131});
    const CLArray<Word, 2> m = grid.upload<2>();
    const Grid<Word> first =
        on_host(grid_of(grid.extents, [&](const Index& i) { return grid[i] + 1; }), Boundary::zero, square<5>);
    const Grid<Word> second = on_host(grid, Boundary::wrap, walk<2, 5>);
    const Grid<Word> third = on_host(grid, Boundary::clamp, walk<2, 3>);
    const auto view = (m + 1U).stencil(5, Boundary::zero, square<5>) - m + m.stencil(5, Boundary::wrap, walk<2, 5>) +
                      m.stencil(3, Boundary::clamp, walk<2, 3>);
    const Grid<Word> right =
        grid_of(grid.extents, [&](const Index& i) { return first[i] - grid[i] + second[i] + third[i]; });
    CHECK_GRID(view, right);
    CHECK_GRID(view.sum_axis(0), folded(right, 0, std::uint64_t{0}, std::plus()));
}

TEST_CASE("a wide stencil checks its offsets, and no element that it does not read", "[stencils]") {
    const OneDevice does_not_store_the_input;
    const auto ones = generate({64, 64}, [](auto /*y*/, auto /*x*/) { return 1U; }).eval();
    CHECK_ERROR(EvaluationError, "offset radius 4", ones.stencil(4, Boundary::clamp, walk<2, 5>).to_vector());
    const auto fails_at_odd_columns = generate({64, 64}, [](auto /*y*/, auto x) { return 1 / (1 - x % 2); });
    const auto even_only = [](auto at) {
        return loop(-20, 20).map([&](auto k) { return at(k, at.index(1) % 2); }).sum();
    };
    CHECK_RESULT(fails_at_odd_columns.stencil(20, Boundary::wrap, even_only).flatten(), std::vector<Long>(4096, 40));
}

TEST_CASE("every boundary is right in one, two and three dimensions", "[stencils]") {
    for (const Boundary boundary : boundaries) {
        check_stencil<1>(lines(), 5, boundary, line);
        check_stencil<2>(planes(), 2, boundary, plane);
        check_stencil<3>(spaces(), 1, boundary, space);
    }
}

TEST_CASE("the radius may be wider than the array", "[stencils]") {
    for (const Boundary boundary : boundaries) {
        check_stencil<1>({{0}, {1}, {2}, {3}, {5}}, 5, boundary, line);
        check_stencil<2>({{0, 4}, {1, 40}, {2, 3}}, 2, boundary, plane);
    }
    const auto far = [](auto at) { return at(-4) + 10 * at(4); };
    CHECK_RESULT(CLArray{1, 2, 3}.stencil(4, Boundary::wrap, far), {23, 31, 12});
    CHECK_RESULT(CLArray{1, 2, 3}.stencil(4, Boundary::clamp, far), {31, 31, 31});
}

TEST_CASE("offsets may depend on the position and on the elements", "[stencils]") {
    const auto wander = [](auto at) { return at(at.index(1) % 5 - 2, (at(0, 0) & 3U) - Long{2}) + at.index(0); };
    for (const Boundary boundary : {Boundary::wrap, Boundary::mirror})
        check_stencil<2>({{3, 5}, {51, 392}}, 2, boundary, wander);
}

TEST_CASE("an offset beyond the radius is an error", "[stencils]") {
    const CLArray<int, 2> m({2, 2}, {0, 1, -3, 0});
    CHECK_ERROR(UsageError, "offset -2 axis 1 radius",
                m.stencil(1, Boundary::clamp, [](auto at) { return at(0, -2); }));
    const auto follow = [](auto at) { return at(at(0, 0), 0); };
    CHECK_RESULT(m.stencil(3, Boundary::zero, follow), {0, 0, 0, 0});
    const auto too_far = m.stencil(2, Boundary::zero, follow);
    CHECK_ERROR(EvaluationError, "offset -3 axis 0 radius 2", too_far.to_vector());
    CHECK_ERROR(UsageError, "radius -1", m.stencil(-1, Boundary::zero, follow));
    CHECK_ERROR(UsageError, "three axes (1, 1, 2, 2)",
                m.reshape({1, 1, 2, 2}).stencil(1, Boundary::zero, [](auto at) { return at(0, 0, 0, 1); }));
    CHECK_ERROR(UsageError, "axis (2, 2)", m.stencil(1, Boundary::zero, [](auto at) { return at.index(2); }));
}

TEST_CASE("stencils take bytes, doubles and structs", "[stencils]") {
    const auto slope = [](auto at) { return at(-1, -1) + at(0, 1) - at(1, 0); };
    check_stencil<2, std::uint8_t>({{5, 33}, {35, 1072}}, 1, Boundary::clamp, slope);
    check_stencil<2, double>({{5, 33}, {51, 200}}, 1, Boundary::wrap, slope);

    const Grid<Particle> particles = grid_of(
        {35, 264}, [](const Index& i) { return Particle{static_cast<float>(i[0]), static_cast<float>(i[1]), 1}; });
    const auto shift = [](auto at) { return at(1, -1); };
    CHECK_GRID(particles.upload<2>().stencil(1, Boundary::zero, shift), on_host(particles, Boundary::zero, shift));
}

TEST_CASE("a stencil fuses with what comes before and after it", "[stencils]") {
    const FreshContext context;
    const Grid<Word> grid = random_grid<Word>({51, 392});
    const CLArray<Word, 2> m = grid.upload<2>();
    const Meter meter;
    const CLArray<Word, 2> result = (m + 1U).stencil(2, Boundary::zero, plane) - m;
    CHECK_ON_ONE_DEVICE(meter(&Stats::launches) == 1);
    CHECK_ON_ONE_DEVICE(meter(&Stats::peak_bytes) < 6 * m.size());
    const Grid<Word> inner =
        on_host(grid_of(grid.extents, [&](const Index& i) { return grid[i] + 1; }), Boundary::zero, plane);
    CHECK_GRID(result, grid_of(grid.extents, [&](const Index& i) { return inner[i] - grid[i]; }));
    CHECK_GRID((m + 1U).stencil(2, Boundary::zero, plane).sum_axis(0), folded(inner, 0, std::uint64_t{0}, std::plus()));
}

TEST_CASE("a stencil reads the old elements of the array it is assigned to", "[stencils]") {
    const Grid<Word> grid = random_grid<Word>({51, 392});
    CLArray<Word, 2> m = grid.upload<2>();
    m = m.stencil(2, Boundary::wrap, plane);
    CHECK_GRID(m, on_host(grid, Boundary::wrap, plane));
}

TEST_CASE("a stencil's neighbours are those that a filter kept", "[stencils]") {
    const Grid<Word> grid = random_grid<Word>({3100});
    CHECK_GRID(as_filtered(grid.values).stencil(5, Boundary::wrap, line), on_host(grid, Boundary::wrap, line));
}

TEST_CASE("stencils of stencils do not repeat their work", "[stencils]") {
    const Meter meter;
    CLView<Long> x = CLArray<Long>{0};
    for (int k = 0; k < 20; ++k)
        x = (x + 1).stencil(1, Boundary::clamp, [](auto at) { return at(-1) + at(0) + at(1); });
    CHECK_RESULT(x, {5'230'176'600});
    CHECK_ON_ONE_DEVICE(meter(&Stats::launches) <= 20);
    CHECK(meter.new_kernels() <= 3);
}

TEST_CASE("a Stencil is a clamped convolution", "[stencils]") {
    for (const auto& [length, center] : {std::pair(3, 0), std::pair(65, 7), std::pair(200, 199)}) {
        const Words weights = random_words(length);
        const Stencil<Word> stencil(weights, center);
        for (const Long n : {1, 2500}) {
            INFO(length << " weights over " << n << " elements");
            const Words x = random_words(n);
            CHECK_RESULT(WordArray(x) * stencil, convolved(x, weights, center));
        }
    }
    CHECK_RESULT(Stencil<float>({0.25f, 0.5f, 0.25f}, 1) * CLArray{4, 8, 16}, {5, 9, 14});
    CHECK_ERROR(UsageError, "center 2 weights", Stencil<int>({1, 1}, 2));
    CHECK_ERROR(UsageError, "center -1", Stencil<int>({1, 1}, -1));
}
