#pragma once
// A square matrix on the device, whose product is one kernel.

#include <clcoll/clcoll.hpp>

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <vector>

namespace matrix {

using namespace clcoll;

template <int N>
class Matrix {
public:
    Matrix() = default;
    explicit Matrix(const std::vector<float>& row_by_row) : elements_(row_by_row) {
        if (elements_.size() != size) throw std::invalid_argument("Matrix<N> takes N * N elements");
    }

    std::vector<float> to_vector() const { return elements_.to_vector(); }

    friend Matrix operator*(const Matrix& a, const Matrix& b) {
        Matrix c;
        parallel_for({N, N}, [&](auto i, auto j) {
            c.elements_[i * N + j] =
                loop(N).map([&](auto k) { return a.elements_[i * N + k] * b.elements_[k * N + j]; }).sum();
        });
        return c;
    }

private:
    static constexpr std::int64_t size = std::int64_t{N} * N;
    CLArray<float> elements_ = CLArray<float>(size);
};

inline std::vector<float> plain_product(const std::vector<float>& a, const std::vector<float>& b, std::size_t n) {
    std::vector<float> c(n * n);
    for (std::size_t i = 0; i < n; ++i)
        for (std::size_t j = 0; j < n; ++j)
            for (std::size_t k = 0; k < n; ++k) c[i * n + j] += a[i * n + k] * b[k * n + j];
    return c;
}

inline bool run() {
    constexpr std::size_t n = 50;
    // Small whole numbers, so that the sums are exact in any order.
    std::vector<float> a(n * n), b(n * n);
    for (std::size_t i = 0; i < n * n; ++i) {
        a[i] = static_cast<float>(i % 7);
        b[i] = static_cast<float>(i % 11) - 5;
    }

    const Matrix<n> A(a), B(b);
    const std::vector<float> product = (A * B * A).to_vector();

    std::cout << "A * B * A, " << n << " by " << n << ": " << product[0] << ", " << product[1] << ", ..., "
              << product.back() << '\n';
    return product == plain_product(plain_product(a, b, n), a, n);
}

} // namespace matrix
