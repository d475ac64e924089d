// The rows of sparse products and of conjugate gradients.

#include "rows/rows.hpp"
#include "rows/workloads.hpp"

#include <algorithm>
#include <numeric>

namespace bench {
namespace {

using HostDoubles = HostArray<double>;

/// From -1 to 1, with every bit of the significand random. Draws on `column` and the next.
double random_double(std::uint32_t index, std::uint32_t column) {
    return random_bits(index, column) * 0x1p-31 + random_bits(index, column + 1) * 0x1p-63 - 1;
}

HostDoubles random_doubles(std::size_t n) {
    return {n, [](std::uint32_t i) { return random_double(i, 0); }};
}

class HostCsr {
public:
    /// `visit_row(row, visit)` calls `visit(column)` for each entry. `value_at` takes its position, row and column.
    template <class VisitRow, class ValueAt>
    HostCsr(std::uint32_t rows, const VisitRow& visit_row, const ValueAt& value_at)
        : rows_(rows), offsets_(offsets_of(rows, visit_row)), columns_(nonzeros()), values_(nonzeros()) {
        for_each_index(rows, [&](std::uint32_t row) {
            auto k = static_cast<std::uint32_t>(offsets_[row]);
            visit_row(row, [&](std::uint32_t column) {
                columns_.data()[k] = static_cast<std::int32_t>(column);
                values_.data()[k] = value_at(k, row, column);
                ++k;
            });
        });
    }

    operator Csr() const { return {rows_, nonzeros(), offsets_.data(), columns_.data(), values_.data()}; }

private:
    template <class VisitRow>
    static HostArray<std::int32_t> offsets_of(std::size_t rows, const VisitRow& visit_row) {
        HostArray<std::int32_t> offsets(rows + 1);
        std::int32_t* const ends = offsets.data() + 1;
        for_each_index(rows,
                       [&](std::uint32_t row) { visit_row(row, [&](std::uint32_t /*column*/) { ++ends[row]; }); });
        std::partial_sum(ends, ends + rows, ends);
        return offsets;
    }

    std::size_t nonzeros() const { return static_cast<std::size_t>(offsets_[rows_]); }

    std::size_t rows_;
    HostArray<std::int32_t> offsets_, columns_;
    HostDoubles values_;
};

/// The largest cubic grid of at most so many points.
class Cube {
public:
    explicit Cube(std::uint32_t points) : side_(static_cast<std::uint32_t>(std::cbrt(points + 0.5))) {}

    std::uint32_t side() const { return side_; }
    std::uint32_t points() const { return side_ * side_ * side_; }

    /// Visits a point and its neighbours along each axis, ascending.
    template <class Visit>
    void operator()(std::uint32_t point, const Visit& visit) const {
        const std::uint32_t plane = side_ * side_;
        const std::uint32_t z = point / plane;
        const std::uint32_t y = point / side_ % side_;
        const std::uint32_t x = point % side_;
        if (z > 0) visit(point - plane);
        if (y > 0) visit(point - side_);
        if (x > 0) visit(point - 1);
        visit(point);
        if (x + 1 < side_) visit(point + 1);
        if (y + 1 < side_) visit(point + side_);
        if (z + 1 < side_) visit(point + plane);
    }

private:
    std::uint32_t side_;
};

template <class VisitRow>
std::vector<Measurement> race_spmv_of(const Race& race, std::uint32_t rows, const VisitRow& visit_row) {
    const HostCsr matrix(rows, visit_row, [](std::uint32_t k, std::uint32_t /*row*/, std::uint32_t /*column*/) {
        return random_double(k, 2);
    });
    const Csr a = matrix;
    const HostDoubles x = random_doubles(rows);
    const HostDoubles y(rows, [&](std::uint32_t row) {
        double sum = 0;
        for (std::int32_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k) sum += a.values[k] * x.data()[a.columns[k]];
        return sum;
    });
    // No term exceeds 1, so two orders of a sum differ by no more than this.
    const auto rounding = [&](std::uint32_t row) {
        const double length = a.offsets[row + 1] - a.offsets[row];
        return length * length * std::numeric_limits<double>::epsilon();
    };
    return run_race(
        race, [&](Library& library) { return library.spmv(a, x); },
        Expected{rows, [&](std::uint32_t row, std::int64_t /*runs*/) { return y[row]; }, rounding});
}

double poisson_entry(std::uint32_t row, std::uint32_t column) { return row == column ? 6 : -1; }

/// Works on the grid itself, so it shares no matrix with the libraries.
HostDoubles poisson_iterate(const Cube& cube, const HostDoubles& b, int iterations) {
    const std::size_t n = cube.points();
    const auto b_at = [&](std::uint32_t i) { return b[i]; };
    HostDoubles x(n), q(n), r(n, b_at), p(n, b_at);
    auto rr = sum_over_indices<double>(n, [&](std::uint32_t i) { return r[i] * r[i]; });
    for (int iteration = 0; iteration < iterations; ++iteration) {
        const double alpha = rr / sum_over_indices<double>(n, [&](std::uint32_t i) {
                                 double sum = 0;
                                 cube(i, [&](std::uint32_t j) { sum += poisson_entry(i, j) * p[j]; });
                                 q.data()[i] = sum;
                                 return p[i] * sum;
                             });
        const auto next = sum_over_indices<double>(n, [&](std::uint32_t i) {
            x.data()[i] += alpha * p[i];
            r.data()[i] -= alpha * q[i];
            return r[i] * r[i];
        });
        const double beta = next / std::exchange(rr, next);
        for_each_index(n, [&](std::uint32_t i) { p.data()[i] = r[i] + beta * p[i]; });
    }
    return x;
}

/// The matrix has the grid's points in order, or else shuffled, so that it has no band.
std::vector<Measurement> race_cg(const Race& race, std::uint32_t most_iterations, bool shuffles) {
    const Cube cube(race.size);
    const std::uint32_t n = cube.points();
    // A grid shrunk by `--scale` would converge early, and then the check could not see a missing iteration.
    const auto iterations = static_cast<int>(std::min(most_iterations, cube.side()));
    HostArray<std::uint32_t> point_of(n, std::identity());
    for (std::uint32_t row = 1; shuffles && row < n; ++row)
        std::swap(point_of.data()[row], point_of.data()[mix(row) % (row + 1)]);
    HostArray<std::uint32_t> row_of(n);
    for_each_index(n, [&](std::uint32_t row) { row_of.data()[point_of[row]] = row; });
    const auto visit_row = [&](std::uint32_t row, const auto& visit) {
        std::vector<std::uint32_t> columns;
        cube(point_of[row], [&](std::uint32_t point) { columns.push_back(row_of[point]); });
        std::ranges::sort(columns);
        std::ranges::for_each(columns, visit);
    };
    const HostCsr a(n, visit_row, [](std::uint32_t /*k*/, std::uint32_t row, std::uint32_t column) {
        return poisson_entry(row, column);
    });
    const HostDoubles on_grid = random_doubles(n);
    const HostDoubles b(n, [&](std::uint32_t row) { return on_grid[point_of[row]]; });
    const HostDoubles x = poisson_iterate(cube, on_grid, iterations);
    // Far above what the order of the sums changes, and far below what one iteration does.
    constexpr double tolerance = 1e-8;
    return run_race(
        race, [&](Library& library) { return library.cg(a, b, iterations); },
        expect_array(n, [&](std::uint32_t row, std::int64_t /*runs*/) { return x[point_of[row]]; }, tolerance));
}

} // namespace

std::vector<Measurement> race_spmv(const Race& race) {
    const Cube cube(race.size);
    return race_spmv_of(race, cube.points(), cube);
}

std::vector<Measurement> race_spmv_skewed(const Race& race) {
    const std::uint64_t n = race.size;
    return race_spmv_of(race, race.size, [n](std::uint32_t row, const auto& visit) {
        // Pareto, of shape 1.5: the mean is 16, the median 8, and the variance has no bound.
        const double quantile = (random_bits(row, 4) + 1.0) * 0x1p-32;
        const std::uint64_t length = std::min(n, static_cast<std::uint64_t>(5.5 * std::pow(quantile, -1 / 1.5)));
        // One column from each of `length` equal stretches, so that they are distinct and ascend.
        for (std::uint32_t k = 0; k < length; ++k) {
            const std::uint64_t from = n * k / length;
            const std::uint64_t to = n * (k + 1) / length;
            visit(static_cast<std::uint32_t>(from + mix(random_bits(row, 5) + k) % (to - from)));
        }
    });
}

std::vector<Measurement> race_cg_100(const Race& race) { return race_cg(race, 100, false); }

std::vector<Measurement> race_cg_10(const Race& race) { return race_cg(race, 10, false); }

std::vector<Measurement> race_shuffled_cg(const Race& race) { return race_cg(race, 10, true); }

} // namespace bench
