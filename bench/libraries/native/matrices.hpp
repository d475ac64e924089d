#pragma once
// The rows of axes, stencils and sparse matrices, under the rules in loops.hpp.

#include "rows/matrices.hpp"

namespace bench::native {

/// The iterate of conjugate gradients, its residual, the direction, and the matrix times the direction.
struct CgVectors {
    double* x;
    double* r;
    double* p;
    double* q;
};

struct MatrixLoops {
    void (*sum_columns)(Matrix matrix, float* sums);
    void (*sum_rows)(Matrix matrix, float* sums);
    void (*convolve)(const float* x, std::size_t n, const float* weights, float* y);
    void (*laplacian)(Matrix matrix, float* out);
    void (*spmv)(Csr a, const double* x, double* y);
    void (*cg)(Csr a, const double* b, int iterations, CgVectors vectors);
};

extern const MatrixLoops serial_matrix_loops;
extern const MatrixLoops tbb_matrix_loops;

// The serial loops in pieces, for TBB to spread. Each does the rows or elements in `[from, to)`.

void add_rows(Matrix matrix, float* column_sums, std::size_t from, std::size_t to);
void sum_each_row(Matrix matrix, float* sums, std::size_t from, std::size_t to);
void convolve_piece(const float* x, std::size_t n, const float* weights, float* y, std::size_t from, std::size_t to);
void laplacian_of_rows(Matrix matrix, float* out, std::size_t from, std::size_t to);
void multiply_rows(Csr a, const double* x, double* y, std::size_t from, std::size_t to);

/// Returns its share of `dot(r, r)`.
double cg_start(const double* b, CgVectors vectors, std::size_t from, std::size_t to);
/// Returns its share of `dot(p, q)`.
double cg_multiply(Csr a, CgVectors vectors, std::size_t from, std::size_t to);
/// Returns its share of `dot(r, r)`.
double cg_step(double alpha, CgVectors vectors, std::size_t from, std::size_t to);
void cg_turn(double beta, CgVectors vectors, std::size_t from, std::size_t to);

/// Three passes to an iteration. `over_rows(piece, arguments...)` runs a piece on all rows, and sums what it returns.
template <class OverRows>
void iterate_cg(Csr a, const double* b, int iterations, CgVectors vectors, const OverRows& over_rows) {
    double rr = over_rows(cg_start, b, vectors);
    for (int iteration = 0; iteration < iterations; ++iteration) {
        const double alpha = rr / over_rows(cg_multiply, a, vectors);
        const double next = over_rows(cg_step, alpha, vectors);
        over_rows(cg_turn, next / rr, vectors);
        rr = next;
    }
}

} // namespace bench::native
