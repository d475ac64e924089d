#pragma once
// Conjugate gradients, as on paper. An iteration takes three passes, the scalars stay on the device, and the host looks
// only now and then.

#include <clcoll/clcoll.hpp>

#include <cmath>
#include <cstdint>
#include <sstream>
#include <stdexcept>

namespace conjugate_gradients {

struct Settings {
    /// For the largest element of the residual.
    double tolerance;
    std::int64_t max_iterations;
    /// Each test of convergence is one wait for the device.
    std::int64_t iterations_per_test = 20;
};

/// Improves `u` until A u = f, for a symmetric positive definite A, and gives the number of iterations.
template <class Matrix, class Vector>
std::int64_t solve(const Matrix& A, const Vector& f, Vector& u, const Settings& settings) {
    using Scalar = clcoll::CLScalar<typename Vector::value_type>;

    Vector r = f - A * u;
    Vector p = r;
    Scalar rho = dot(r, r);
    // The residual may vanish between two tests. The steps after that must change nothing, not divide by zero.
    const auto ratio = [&](const Scalar& a, const Scalar& b) -> Scalar {
        return select(sqrt(rho) < settings.tolerance, 0, a / b);
    };

    for (std::int64_t iteration = 0;; ++iteration) {
        if (iteration % settings.iterations_per_test == 0 || iteration == settings.max_iterations) {
            const double residual = max(abs(r)).get();
            if (residual < settings.tolerance) return iteration;
            if (!std::isfinite(residual) || iteration == settings.max_iterations) {
                std::ostringstream message;
                message << "no convergence: the residual is " << residual << " after " << iteration
                        << " iterations; the matrix must be symmetric, positive definite and not too ill-conditioned";
                throw std::runtime_error(message.str());
            }
        }
        clcoll::fuse([&] {
            const Vector q = A * p;
            const Scalar alpha = ratio(rho, dot(p, q));
            u += alpha * p;
            r -= alpha * q;
            const Scalar next_rho = dot(r, r);
            const Scalar beta = ratio(next_rho, rho);
            p = r + beta * p;
            rho = next_rho;
        });
    }
}

} // namespace conjugate_gradients
