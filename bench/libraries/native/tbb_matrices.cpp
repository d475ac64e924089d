// Axes, stencils and sparse matrices, spread over all cores by TBB.

#include "libraries/native/matrices.hpp"

#include <tbb/blocked_range.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>
#include <functional>
#include <type_traits>
#include <vector>

namespace bench::native {
namespace {

using Rows = tbb::blocked_range<std::size_t>;

/// In pieces of some thousands of elements at least.
Rows rows_of(std::size_t count, std::size_t row_length = 1) { return {0, count, 4096 / row_length + 1}; }

/// Runs `piece(arguments..., from, to)` over all rows, and sums what it returns, if anything.
template <class Piece, class... Arguments>
auto spread(const Rows& rows, Piece piece, Arguments... arguments) {
    const auto run = [&](const Rows& part) { return piece(arguments..., part.begin(), part.end()); };
    if constexpr (std::is_void_v<decltype(run(rows))>) {
        tbb::parallel_for(rows, run);
    } else {
        const auto add = [&](const Rows& part, double total) { return total + run(part); };
        return tbb::parallel_reduce(rows, 0.0, add, std::plus<>());
    }
}

/// Each thread reads whole rows, in the order of memory, into sums of its own.
void sum_columns(Matrix matrix, float* sums) {
    tbb::enumerable_thread_specific<std::vector<float>> per_thread(matrix.columns);
    spread(rows_of(matrix.rows, matrix.columns),
           [&](std::size_t from, std::size_t to) { add_rows(matrix, per_thread.local().data(), from, to); });
    std::fill_n(sums, matrix.columns, 0.0F);
    for (const std::vector<float>& part : per_thread) add_rows({part.data(), 1, part.size()}, sums, 0, 1);
}

void sum_rows(Matrix matrix, float* sums) { spread(rows_of(matrix.rows, matrix.columns), sum_each_row, matrix, sums); }

void convolve(const float* x, std::size_t n, const float* weights, float* y) {
    spread(rows_of(n), convolve_piece, x, n, weights, y);
}

void laplacian(Matrix matrix, float* out) {
    spread(rows_of(matrix.rows, matrix.columns), laplacian_of_rows, matrix, out);
}

void spmv(Csr a, const double* x, double* y) { spread(rows_of(a.rows, a.nonzeros / a.rows), multiply_rows, a, x, y); }

void cg(Csr a, const double* b, int iterations, CgVectors vectors) {
    iterate_cg(a, b, iterations, vectors,
               [&](auto piece, auto... arguments) { return spread(rows_of(a.rows), piece, arguments...); });
}

} // namespace

constinit const MatrixLoops tbb_matrix_loops{sum_columns, sum_rows, convolve, laplacian, spmv, cg};

} // namespace bench::native
