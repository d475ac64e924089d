#pragma once
// A sparse matrix on the host, in compressed rows.

#include <cstdint>
#include <vector>

namespace csr {

struct Matrix {
    std::int64_t rows = 0;
    std::int64_t cols = 0;
    std::vector<int> row_offsets{0};
    std::vector<int> columns = {};
    std::vector<double> values = {};
};

inline std::vector<double> multiply(const Matrix& matrix, const std::vector<double>& x) {
    std::vector<double> y(matrix.rows);
    for (int row = 0; row < matrix.rows; ++row)
        for (int k = matrix.row_offsets[row]; k < matrix.row_offsets[row + 1]; ++k)
            y[row] += matrix.values[k] * x[matrix.columns[k]];
    return y;
}

/// The five-point Laplacian of a square grid, with zeros beyond its edges.
inline Matrix poisson(int side) {
    const int n = side * side;
    Matrix matrix{n, n};
    const auto add = [&](int column, double value) {
        matrix.columns.push_back(column);
        matrix.values.push_back(value);
    };
    for (int i = 0; i < n; ++i) {
        if (i >= side) add(i - side, -1);
        if (i % side > 0) add(i - 1, -1);
        add(i, 4);
        if (i % side < side - 1) add(i + 1, -1);
        if (i < n - side) add(i + side, -1);
        matrix.row_offsets.push_back(static_cast<int>(matrix.columns.size()));
    }
    return matrix;
}

} // namespace csr
