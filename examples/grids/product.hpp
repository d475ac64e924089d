#pragma once
// A matrix product from its definition: all terms a(i, k) * b(k, j), added along k. The terms are never stored.

#include <clcoll/clcoll.hpp>

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <vector>

namespace product {

using namespace clcoll;

inline CLArray<float, 2> multiply(const CLView<float, 2>& a, const CLView<float, 2>& b) {
    const CLView<float, 3> left = a.replicate(2, b.shape()[1]);  // (i, k, j) is a(i, k).
    const CLView<float, 3> right = b.replicate(0, a.shape()[0]); // (i, k, j) is b(k, j).
    return (left * right).sum_axis(1);
}

constexpr std::size_t rows = 150, depth = 301, columns = 203;

inline std::vector<float> plain_multiply(const std::vector<float>& a, const std::vector<float>& b) {
    std::vector<float> c(rows * columns);
    for (std::size_t i = 0; i < rows; ++i)
        for (std::size_t k = 0; k < depth; ++k)
            for (std::size_t j = 0; j < columns; ++j) c[i * columns + j] += a[i * depth + k] * b[k * columns + j];
    return c;
}

inline bool run() {
    // Small whole numbers, so that the sums are exact in any order.
    std::vector<float> a(rows * depth), b(depth * columns);
    for (std::size_t i = 0; i < a.size(); ++i) a[i] = static_cast<float>(i % 13);
    for (std::size_t i = 0; i < b.size(); ++i) b[i] = static_cast<float>(i % 11) - 5;

    const CLArray<float, 2> c = multiply(CLArray<float, 2>({rows, depth}, a), CLArray<float, 2>({depth, columns}, b));
    const bool is_equal = c.to_vector() == plain_multiply(a, b);

    const std::int64_t peak_bytes = c.context().stats().peak_bytes;
    constexpr std::int64_t bytes_of_terms = rows * depth * columns * sizeof(float);
    std::cout << "a product of shape " << c.shape() << " held at most " << peak_bytes << " bytes; its terms would take "
              << bytes_of_terms << '\n';
    return is_equal && peak_bytes < bytes_of_terms / 10;
}

} // namespace product
