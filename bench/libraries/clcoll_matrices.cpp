// clcoll's side of the rows of axes, stencils and matrices.

#include "libraries/clcoll_library.hpp"

namespace bench {

using namespace clcoll;

namespace {

CLArray<float, 2> upload_matrix(Matrix matrix) {
    return CLArray<float>(std::span(matrix.data, matrix.rows * matrix.columns)).reshape({matrix.rows, matrix.columns});
}

SparseMatrix<double> upload_csr(Csr a) {
    const auto n = static_cast<std::int64_t>(a.rows);
    return {n, n, std::span(a.offsets, a.rows + 1), std::span(a.columns, a.nonzeros), std::span(a.values, a.nonzeros)};
}

void conjugate_gradients(const SparseMatrix<double>& a, const CLArray<double>& b, int iterations, CLArray<double>& x) {
    x = 0.0;
    CLArray<double> r = b;
    CLArray<double> p = r;
    CLScalar<double> rr = dot(r, r);
    for (int iteration = 0; iteration < iterations; ++iteration) {
        fuse([&] {
            const CLArray<double> q = a * p;
            const CLScalar<double> alpha = rr / dot(p, q);
            x += alpha * p;
            r -= alpha * q;
            const CLScalar<double> next = dot(r, r);
            p = r + next / rr * p;
            rr = next;
        });
    }
}

} // namespace

Contender<float> Clcoll::sum_axis(Matrix matrix, int axis) {
    return array_contender(CLArray<float>(),
                           [m = upload_matrix(matrix), axis](CLArray<float>& sums) { sums = m.sum_axis(axis); });
}

Contender<float> Clcoll::transpose(Matrix matrix) {
    return array_contender(CLArray<float, 2>(),
                           [m = upload_matrix(matrix)](CLArray<float, 2>& out) { out = m.transpose(); });
}

Contender<float> Clcoll::convolve(Input<float> input, Input<float> weights) {
    const Stencil<float> stencil(std::span(weights.data, weights.size), stencil_radius);
    return array_contender(zeros<float>(input.size),
                           [x = upload(input), stencil](CLArray<float>& y) { y = x * stencil; });
}

Contender<float> Clcoll::laplacian(Matrix matrix) {
    return array_contender(CLArray<float, 2>(), [m = upload_matrix(matrix)](CLArray<float, 2>& out) {
        out = m.stencil(1, Boundary::clamp,
                        [](auto at) { return at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0); });
    });
}

Contender<float> Clcoll::matmul(Matrix a, Matrix b) {
    return array_contender(CLArray<float, 2>(), [a = upload_matrix(a), b = upload_matrix(b)](CLArray<float, 2>& c) {
        c = clcoll::matmul(a, b);
    });
}

Contender<double> Clcoll::spmv(Csr a, Input<double> x) {
    return array_contender(zeros<double>(a.rows),
                           [a = upload_csr(a), x = upload(x)](CLArray<double>& y) { y = a * x; });
}

Contender<double> Clcoll::cg(Csr a, Input<double> b, int iterations) {
    return array_contender(zeros<double>(a.rows), [a = upload_csr(a), b = upload(b), iterations](CLArray<double>& x) {
        conjugate_gradients(a, b, iterations, x);
    });
}

} // namespace bench
