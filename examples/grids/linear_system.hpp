#pragma once
// Solves A u = f where f is A times ones, so that the answer is known, and checks it with plain C++.

#include "conjugate_gradients.hpp"
#include "csr.hpp"

#include <clcoll/clcoll.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace linear_system {

using namespace clcoll;

/// NaN if any difference is.
inline double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
    double largest = 0;
    for (std::size_t i = 0; i < a.size() && !std::isnan(largest); ++i)
        largest = std::max(std::abs(a[i] - b[i]), largest);
    return largest;
}

inline bool run(const csr::Matrix& matrix) {
    const std::int64_t n = matrix.rows;
    if (matrix.cols != n || n == 0)
        throw std::runtime_error("the matrix must be square and not empty, but is " + std::to_string(n) + " by " +
                                 std::to_string(matrix.cols));
    const std::vector<double> ones(n, 1.0);
    const std::vector<double> right_side = csr::multiply(matrix, ones);
    const double scale = largest_difference(right_side, std::vector<double>(n));
    if (scale == 0) throw std::runtime_error("the matrix is singular: each of its rows adds up to zero");
    // Tighter for a matrix of tiny entries, which u = 0 would otherwise satisfy.
    const conjugate_gradients::Settings settings{.tolerance = std::min(1e-8, 1e-10 * scale), .max_iterations = 50 * n};

    const SparseMatrix<double> A(n, n, matrix.row_offsets, matrix.columns, matrix.values);
    const CLArray<double> f = right_side;
    CLArray<double> u(n);
    const std::int64_t waits_before = A.context().stats().host_waits;
    const std::int64_t iterations = conjugate_gradients::solve(A, f, u, settings);
    const std::int64_t waits = A.context().stats().host_waits - waits_before;

    const std::vector<double> solution = u.to_vector();
    const double residual = largest_difference(csr::multiply(matrix, solution), right_side);
    std::cout << "unknowns: " << n << "\nentries: " << A.nonzeros() << "\niterations: " << iterations
              << "\nhost waits: " << waits << "\nmax |f - A u|: " << residual
              << "\nmax |u - 1|: " << largest_difference(solution, ones) << '\n';
    // Rounding parts the true residual from the one that the solver updates.
    return residual < 1e-9 * scale && waits == iterations / settings.iterations_per_test + 1;
}

} // namespace linear_system
