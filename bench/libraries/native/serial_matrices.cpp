// Axes, stencils and sparse matrices on one core.

#include "libraries/native/matrices.hpp"

#include <algorithm>

namespace bench::native {
namespace {

double row_times(Csr a, std::size_t row, const double* x) {
    double sum = 0;
    for (std::int32_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k) sum += a.values[k] * x[a.columns[k]];
    return sum;
}

/// By halves, which vectorises without a loop's set-up for each row.
float sum_of_short_row(const float* row) {
    static_assert(short_axis == 16);
    float quarters[4];
#pragma omp simd
    for (std::size_t j = 0; j < 4; ++j) quarters[j] = (row[j] + row[j + 4]) + (row[j + 8] + row[j + 12]);
    return (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
}

} // namespace

void add_rows(Matrix matrix, float* __restrict column_sums, std::size_t from, std::size_t to) {
    for (std::size_t i = from; i < to; ++i) {
        const float* row = matrix.data + i * matrix.columns;
        for (std::size_t j = 0; j < matrix.columns; ++j) column_sums[j] += row[j];
    }
}

void sum_each_row(Matrix matrix, float* __restrict sums, std::size_t from, std::size_t to) {
    if (matrix.columns == short_axis) {
        for (std::size_t i = from; i < to; ++i) sums[i] = sum_of_short_row(matrix.data + i * short_axis);
        return;
    }
    for (std::size_t i = from; i < to; ++i) {
        const float* row = matrix.data + i * matrix.columns;
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (std::size_t j = 0; j < matrix.columns; ++j) sum += row[j];
        sums[i] = sum;
    }
}

void convolve_piece(const float* x, std::size_t n, const float* weights, float* __restrict y, std::size_t from,
                    std::size_t to) {
    const auto near_edge = [&](std::size_t i) {
        float sum = 0;
        for (std::size_t k = 0; k < stencil_taps; ++k) {
            sum += weights[k] * x[std::clamp(i + k, stencil_radius, n - 1 + stencil_radius) - stencil_radius];
        }
        return sum;
    };
    const std::size_t inner_from = std::clamp(stencil_radius, from, to);
    const std::size_t inner_to = std::clamp(n - stencil_radius, inner_from, to);
    for (std::size_t i = from; i < inner_from; ++i) y[i] = near_edge(i);
    for (std::size_t i = inner_from; i < inner_to; ++i) {
        float sum = 0;
        // Unrolled, so that the outer loop is the one vectorised.
#pragma GCC unroll 32
        for (std::size_t k = 0; k < stencil_taps; ++k) sum += weights[k] * x[i + k - stencil_radius];
        y[i] = sum;
    }
    for (std::size_t i = inner_to; i < to; ++i) y[i] = near_edge(i);
}

void laplacian_of_rows(Matrix matrix, float* __restrict out, std::size_t from, std::size_t to) {
    const std::size_t last = matrix.columns - 1;
    for (std::size_t i = from; i < to; ++i) {
        const float* row = matrix.data + i * matrix.columns;
        const float* above = i == 0 ? row : row - matrix.columns;
        const float* below = i + 1 == matrix.rows ? row : row + matrix.columns;
        float* result = out + i * matrix.columns;
        result[0] = above[0] + below[0] + row[1] - 3 * row[0];
        for (std::size_t j = 1; j < last; ++j) result[j] = above[j] + below[j] + row[j - 1] + row[j + 1] - 4 * row[j];
        result[last] = above[last] + below[last] + row[last - 1] - 3 * row[last];
    }
}

void multiply_rows(Csr a, const double* x, double* __restrict y, std::size_t from, std::size_t to) {
    for (std::size_t i = from; i < to; ++i) y[i] = row_times(a, i, x);
}

double cg_start(const double* b, CgVectors vectors, std::size_t from, std::size_t to) {
    double rr = 0;
#pragma omp simd reduction(+ : rr)
    for (std::size_t i = from; i < to; ++i) {
        vectors.x[i] = 0;
        vectors.r[i] = vectors.p[i] = b[i];
        rr += b[i] * b[i];
    }
    return rr;
}

double cg_multiply(Csr a, CgVectors vectors, std::size_t from, std::size_t to) {
    double pq = 0;
    for (std::size_t i = from; i < to; ++i) {
        vectors.q[i] = row_times(a, i, vectors.p);
        pq += vectors.p[i] * vectors.q[i];
    }
    return pq;
}

double cg_step(double alpha, CgVectors vectors, std::size_t from, std::size_t to) {
    double rr = 0;
#pragma omp simd reduction(+ : rr)
    for (std::size_t i = from; i < to; ++i) {
        vectors.x[i] += alpha * vectors.p[i];
        vectors.r[i] -= alpha * vectors.q[i];
        rr += vectors.r[i] * vectors.r[i];
    }
    return rr;
}

void cg_turn(double beta, CgVectors vectors, std::size_t from, std::size_t to) {
    for (std::size_t i = from; i < to; ++i) vectors.p[i] = vectors.r[i] + beta * vectors.p[i];
}

constinit const MatrixLoops serial_matrix_loops{
    .sum_columns =
        [](Matrix matrix, float* sums) {
            std::fill_n(sums, matrix.columns, 0.0F);
            add_rows(matrix, sums, 0, matrix.rows);
        },
    .sum_rows = [](Matrix matrix, float* sums) { sum_each_row(matrix, sums, 0, matrix.rows); },
    .convolve = [](const float* x, std::size_t n, const float* weights,
                   float* y) { convolve_piece(x, n, weights, y, 0, n); },
    .laplacian = [](Matrix matrix, float* out) { laplacian_of_rows(matrix, out, 0, matrix.rows); },
    .spmv = [](Csr a, const double* x, double* y) { multiply_rows(a, x, y, 0, a.rows); },
    .cg =
        [](Csr a, const double* b, int iterations, CgVectors vectors) {
            iterate_cg(a, b, iterations, vectors,
                       [&](auto piece, auto... arguments) { return piece(arguments..., 0, a.rows); });
        },
};

} // namespace bench::native
